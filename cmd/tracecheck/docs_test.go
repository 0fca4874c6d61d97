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

// TestREADMECommands runs the README's commands in the demo repository, with
// this binary standing in for "go run".
func TestREADMECommands(t *testing.T) {
	readme, dir := readDoc(t, "../../README.md"), t.TempDir()
	if err := demo.Write(dir); err != nil {
		t.Fatal(err)
	}
	commands := regexp.MustCompile("(?m)(?:^go run ./cmd/|`)tracecheck ([^`\n]+)").FindAllStringSubmatch(readme, -1)
	if len(commands) < 5 || commands[0][1] != "demo" {
		t.Fatalf("the README's commands are %q", commands)
	}
	for _, command := range commands {
		args := regexp.MustCompile(`"[^"]*"|\S+`).FindAllString(command[1], -1)
		for i := range args {
			args[i] = strings.Trim(args[i], `"`)
		}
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
		sample := regexp.MustCompile("(?s)```text\n(.*?)```").FindStringSubmatch(readme)[1]
		for line := range strings.Lines(sample) {
			if !strings.Contains(string(out), line) {
				t.Errorf("the demo does not print the README's line %q:\n%s", line, out)
			}
		}
	}
}

func TestDocsLinkToWhatExists(t *testing.T) {
	pages, err := filepath.Glob("../../docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	link := regexp.MustCompile(`\]\(([^):#\s]*)(?:#([^)]+))?\)`)
	heading, punctuation := regexp.MustCompile(`(?m)^#+ (.*)`), regexp.MustCompile(`[^a-z0-9 _-]`)
	for _, page := range append(pages, "../../README.md") {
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
