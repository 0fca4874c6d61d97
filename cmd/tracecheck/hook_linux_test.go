package main

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
	"time"
)

// BenchmarkHook runs the hook on five edited files of 10,000. Beside each run it
// takes the floor: Git lists the change and the files, and each is read once.
func BenchmarkHook(b *testing.B) {
	for _, language := range []string{"go", "py"} {
		b.Run(language, func(b *testing.B) {
			dir := repositoryShape{files: 10_000, changed: 5, functions: 12}.make(b, language)
			sources, _ := filepath.Glob(filepath.Join(dir, "p*", "*")) // the pattern is valid
			floor := func() {
				runIn(b, dir, "git", "diff-index", "--raw", "HEAD")
				runIn(b, dir, "git", "ls-files", "--cached", "--others", "--exclude-standard")
				for _, path := range sources {
					if _, err := os.ReadFile(path); err != nil {
						b.Fatal(err)
					}
				}
			}
			turn := func(fresh bool) func(*testing.B) {
				return func(b *testing.B) {
					var hook, least time.Duration
					for b.Loop() {
						if fresh {
							_ = os.RemoveAll(filepath.Join(dir, ".git", "tracecheck")) // it may not exist
						}
						began := time.Now()
						runIn(b, dir, "tracecheck", "hook", "claude")
						between := time.Now()
						floor()
						hook, least = hook+between.Sub(began), least+time.Since(between)
					}
					b.ReportMetric(float64(hook)/float64(b.N), "ns/op")
					b.ReportMetric(float64(least)/float64(b.N), "floor-ns/op")
					b.ReportMetric(float64(hook)/float64(least), "x-floor")
				}
			}
			b.Run("edited", turn(true))
			b.Run("unchanged", turn(false))

			// Renaming a function makes the proofs search for what still uses it.
			first := filepath.Join(dir, "p0", "f0."+language)
			text, err := os.ReadFile(first)
			if err == nil {
				err = os.WriteFile(first, bytes.Replace(text, []byte("ate1("), []byte("atio("), 2), 0o644)
			}
			if err != nil {
				b.Fatal(err)
			}
			b.Run("renamed", turn(true))
		})
	}
}
