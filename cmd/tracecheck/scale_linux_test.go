package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// BenchmarkPreview runs the binary on repositories that it makes from a seed, each
// shape at one size and at ten times that. docs/performance.md has its figures.
func BenchmarkPreview(b *testing.B) {
	for _, shape := range []repositoryShape{
		{files: 10_000, changed: 10, functions: 12},
		{files: 100_000, changed: 10, functions: 12},
		{files: 10_000, changed: 100, functions: 12},
		{files: 10_000, changed: 1000, functions: 12},
		{files: 1, changed: 1, functions: 1000},
		{files: 1, changed: 1, functions: 10_000},
	} {
		for _, language := range []string{"go", "py"} {
			if shape.files > 10_000 && language != "go" {
				continue // listing and scanning do not depend on the language
			}
			b.Run(fmt.Sprintf("%s/%d_of_%d_files/%d_functions", language, shape.changed, shape.files, shape.functions), func(b *testing.B) {
				measure(b, shape.make(b, language), 0, "preview", "--json")
			})
		}
	}
}

// BenchmarkRewrite previews one file of short lines, all of which change: just
// under the limit on changed lines, and far past it.
func BenchmarkRewrite(b *testing.B) {
	for _, shape := range []struct{ file, opening, line, closing string }{
		{"huge.go", "package p\nfunc F(v int) {\n", "v++\n", "}\n"},
		{"huge.py", "def f():\n", " v\n", ""},
		{"top.js", "", "v()\n", ""},
		{"list.json", "[\n", "\"v\",\n", "0]\n"},
		{"plain.md", "", "v\n", ""},
	} {
		for _, lines := range []int{24_000, 500_000} {
			b.Run(fmt.Sprint(shape.file, "/", lines), func(b *testing.B) {
				dir, text := b.TempDir(), shape.opening+strings.Repeat(shape.line, lines)+shape.closing
				plant(b, dir, shape.file, text)
				commitAll(b, dir)
				plant(b, dir, shape.file, strings.ReplaceAll(text, "v", "w"))
				measure(b, dir, 0, "preview", "--json")
			})
		}
	}
}

// BenchmarkBadInput gives commands a list of empty objects, each several errors:
// just under the limit on items, and far past it.
func BenchmarkBadInput(b *testing.B) {
	for _, input := range []struct{ name, file, form, command string }{
		{"verify", "in.json", `{"evidence":[%s]}`, "verify --input in.json"},
		{"assess", "in.json", `{"files":[%s]}`, "assess --input in.json"},
		{"report", "in.json", `{"schemaVersion":1,"decisions":[%s]}`, "merge in.json"},
		{"claims", "in.json", `{"runs":[{"tool":{"driver":{"name":"x"}},"results":[%s]}]}`, "preview --claims in.json"},
		{"dismissals", ".tracecheck/dismissed.json", `{"version":1,"dismissed":[%s]}`, "preview"},
	} {
		for _, items := range []int{249_000, 1_000_000} {
			b.Run(fmt.Sprint(input.name, "/", items), func(b *testing.B) {
				dir := b.TempDir()
				plant(b, dir, input.file, fmt.Sprintf(input.form, strings.Repeat("{},", items)+"{}"))
				commitAll(b, dir)
				measure(b, dir, 2, strings.Fields(input.command)...)
			})
		}
	}
}

func plant(b *testing.B, dir, name, text string) {
	path := filepath.Join(dir, name)
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
		b.Fatal(err)
	}
}

func commitAll(b *testing.B, dir string) {
	runIn(b, dir, "git", "init", "-q")
	// The threshold sends every file straight into one pack.
	runIn(b, dir, "git", "-c", "core.bigFileThreshold=1", "add", "-A")
	runIn(b, dir, "git", "-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "gc.auto=0", "commit", "-qm", "baseline")
}

// measure reports the processor time, with Git's, and the peak memory of a command
// that must end with that exit code.
func measure(b *testing.B, dir string, exit int, args ...string) {
	var cpu time.Duration
	var peakKB int64
	for b.Loop() {
		state := runExiting(b, dir, exit, "tracecheck", args...)
		cpu += state.UserTime() + state.SystemTime()
		peakKB = max(peakKB, state.SysUsage().(*syscall.Rusage).Maxrss)
	}
	b.ReportMetric(float64(cpu.Milliseconds())/float64(b.N), "cpu-ms/op")
	b.ReportMetric(float64(peakKB)/1024, "peak-MB")
}

func runIn(b *testing.B, dir, program string, args ...string) *os.ProcessState {
	return runExiting(b, dir, 0, program, args...)
}

func runExiting(b *testing.B, dir string, exit int, program string, args ...string) *os.ProcessState {
	var stderr strings.Builder
	cmd := exec.CommandContext(b.Context(), program, args...)
	cmd.Dir, cmd.Stderr = dir, &stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
	if err := cmd.Run(); cmd.ProcessState.ExitCode() != exit {
		b.Fatalf("%s %v: %v\n%s", program, args, err, &stderr)
	}
	return cmd.ProcessState
}

// repositoryShape counts files, those of them that change, and the functions in each.
type repositoryShape struct{ files, changed, functions int }

// sourceForms give a file's opening, a function with its own number and that of
// its callee, and the guard that a change drops. A function is about 200 bytes.
var sourceForms = map[string]struct{ opening, function, guard string }{
	"go": {
		"package p\n",
		"\n// Rate%[1]d shares out the hits.\nfunc Rate%[1]d(hits []int, total int) int {\n%[3]s\tsum := 0\n" +
			"\tfor _, n := range hits {\n\t\tsum += n\n\t}\n\treturn Rate%[2]d(hits, sum/total)\n}\n",
		"\tif total == 0 {\n\t\treturn 0\n\t}\n",
	},
	"py": {
		"import math\n",
		"\ndef rate%[1]d(hits, total):\n    \"\"\"Share out the hits.\"\"\"\n%[3]s    size = 0\n" +
			"    for n in hits:\n        size += math.floor(n)\n    return rate%[2]d(hits, size / total)\n",
		"    if total == 0:\n        return 0\n",
	},
}

// make commits the files, a hundred to a folder, and then drops a guard from one
// function in twelve of the changed ones.
func (s repositoryShape) make(b *testing.B, language string) string {
	dir, form := b.TempDir(), sourceForms[language]
	write := func(file int, changed bool) {
		random := rand.New(rand.NewPCG(1, uint64(file)))
		text := []byte(form.opening)
		for i := range s.functions {
			guard := form.guard
			if changed && i%12 == 0 {
				guard = ""
			}
			text = fmt.Appendf(text, form.function, file*s.functions+i, file*s.functions+random.IntN(s.functions), guard)
		}
		path := filepath.Join(dir, fmt.Sprint("p", file/100), fmt.Sprintf("f%d.%s", file, language))
		// Git reads a file again for as long as it is no older than the index.
		past := time.Now().Add(-time.Minute)
		for _, err := range []error{os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, text, 0o644), os.Chtimes(path, past, past)} {
			if err != nil {
				b.Fatal(err)
			}
		}
	}
	for file := range s.files {
		write(file, false)
	}
	commitAll(b, dir)
	for i := range s.changed {
		write(i*(s.files/s.changed), true)
	}
	return dir
}
