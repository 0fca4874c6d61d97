package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/internal/demo"
)

func readDoc(t *testing.T, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// manualPages lists the Markdown files that users read.
func manualPages(t *testing.T) (pages []string) {
	t.Helper()
	for _, pattern := range []string{"*.md", "docs/*.md", "evals/*.md"} {
		matches, err := filepath.Glob("../../" + pattern)
		if err != nil || len(matches) == 0 {
			t.Fatalf("no page matches %s: %v", pattern, err)
		}
		pages = append(pages, matches...)
	}
	return pages
}

// documentedCommand captures the arguments of a command that starts a line or a
// code span, up to any comment.
var documentedCommand = regexp.MustCompile("(?m)(?:^go run ./cmd/|^|`)tracecheck ([^`#\n]*[^`#\\s])")

func shellWords(line string) []string {
	words := regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(line, -1)
	for i := range words {
		words[i] = strings.Trim(words[i], `"`)
	}
	return words
}

// TestREADMECommands runs the README's commands in the demo repository, with
// this binary standing in for "go run".
func TestREADMECommands(t *testing.T) {
	readme, dir := readDoc(t, "../../README.md"), t.TempDir()
	if err := demo.Write(dir); err != nil {
		t.Fatal(err)
	}
	commands := documentedCommand.FindAllStringSubmatch(readme, -1)
	if len(commands) < 5 || !slices.ContainsFunc(commands, func(m []string) bool { return m[1] == "demo" }) {
		t.Fatalf("the README's commands are %q", commands)
	}
	for _, command := range commands {
		args := shellWords(command[1])
		if command[1] == "trace view" {
			continue // it waits for a person; TestReviewIsDecidedOnItsPage plays one
		}
		if slices.Contains(args, "--proposer") {
			args[0] = "preview" // takes the same names, and calls no model
		}
		cmd := exec.Command("tracecheck", args...)
		cmd.Dir, cmd.Env = dir, append(isolatedEnv(t.TempDir()), "TMPDIR="+t.TempDir())
		out, _ := cmd.CombinedOutput() // findings make the exit code 1 or 3
		if strings.Contains(string(out), " proposer needs ") {
			continue // the name is known, and its key or program is absent
		}
		if code := cmd.ProcessState.ExitCode(); code != 0 && code != exitFindings && code != exitInconclusive {
			t.Errorf("tracecheck %s: exit code %d: %s", command[1], code, out)
		}
		if args[0] != "demo" {
			continue
		}
		walk, _, _ := strings.Cut(readDoc(t, "../../docs/first-review.md"), "## Add a model")
		samples := regexp.MustCompile("(?s)```text\n(.*?)```").FindAllStringSubmatch(walk, -1)
		if len(samples) == 0 {
			t.Error("first-review.md shows nothing of the demo")
		}
		for _, sample := range samples {
			for line := range strings.Lines(sample[1]) {
				if !strings.Contains(string(out), line) {
					t.Errorf("the demo does not print the documented line %q:\n%s", line, out)
				}
			}
		}
	}
}

func TestDocumentedCommandsAndFlagsExist(t *testing.T) {
	for _, page := range manualPages(t) {
		for _, command := range documentedCommand.FindAllStringSubmatch(readDoc(t, page), -1) {
			args := shellWords(command[1])
			if slices.Contains(args, "--help") {
				continue // these have placeholders, such as COMMAND
			}
			cmd, rest, err := newRootCommand(&app{getenv: func(string) string { return "" }}).Find(args)
			if err == nil {
				err = cmd.ParseFlags(rest)
			}
			// A sentence may name a flag without its value.
			if err != nil && !strings.Contains(err.Error(), "flag needs an argument") {
				t.Errorf("%s: tracecheck %s: %v", page, command[1], err)
			}
		}
	}
}

func TestDocsLinkToWhatExists(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)]+))?\)`)
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^a-z0-9 _-]`)
	for _, page := range manualPages(t) {
		for _, m := range link.FindAllStringSubmatch(readDoc(t, page), -1) {
			target := page
			if m[1] != "" {
				target = filepath.Join(filepath.Dir(page), m[1])
			}
			_, err := os.Stat(target)
			found := err == nil && m[2] == ""
			if err == nil && !found {
				for _, h := range heading.FindAllStringSubmatch(readDoc(t, target), -1) {
					found = found || m[2] == strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(h[1]), ""), " ", "-")
				}
			}
			if !found {
				t.Errorf("%s has a dead link %s", page, m[0])
			}
		}
	}
}
