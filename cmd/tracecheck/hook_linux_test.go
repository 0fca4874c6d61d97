package main

import (
	"bytes"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

// cost is time on the clock, and on the processors for this process and its children.
type cost struct{ wall, cpu time.Duration }

func (c *cost) add(work func()) {
	used := func() (total time.Duration) {
		for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
			var usage syscall.Rusage
			_ = syscall.Getrusage(who, &usage) // both are valid
			total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
		return total
	}
	began, before := time.Now(), used()
	work()
	c.wall, c.cpu = c.wall+time.Since(began), c.cpu+used()-before
}

// BenchmarkHook runs the hook on five edited files of 10,000. Beside each run it
// takes the floor: Git lists the change, then searches every file for one name.
func BenchmarkHook(b *testing.B) {
	for _, language := range []string{"go", "py"} {
		b.Run(language, func(b *testing.B) {
			dir := repositoryShape{files: 10_000, changed: 5, functions: 12}.make(b, language)
			floor := func() {
				runIn(b, dir, "git", "diff", "HEAD")
				runIn(b, dir, "git", "grep", "-lF", "ate1(", "--", "*."+language)
			}
			turn := func(fresh bool) func(*testing.B) {
				return func(b *testing.B) {
					var hook, least cost
					for b.Loop() {
						if fresh {
							_ = os.RemoveAll(filepath.Join(dir, ".git", "tracecheck")) // it may not exist
						}
						hook.add(func() { runIn(b, dir, "tracecheck", "hook", "claude") })
						least.add(floor)
					}
					b.ReportMetric(float64(hook.wall)/float64(b.N), "ns/op")
					b.ReportMetric(float64(least.wall)/float64(b.N), "floor-ns/op")
					b.ReportMetric(float64(hook.wall)/float64(least.wall), "x-floor")
					b.ReportMetric(float64(hook.cpu.Milliseconds())/float64(b.N), "cpu-ms/op")
					b.ReportMetric(float64(hook.cpu)/float64(least.cpu), "cpu-x-floor")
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
