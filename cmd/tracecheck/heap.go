package main

import (
	"runtime"
	"runtime/debug"
)

// postponeCollection lets the heap reach 192 MB, instead of 4, before the first
// garbage collection. Most of what a review allocates stays in use, so the early
// collections free little. Later ones come at twice the usual pace, which keeps
// a large change's peak near what it needs.
func (a *app) postponeCollection() {
	if a.getenv("GOGC") != "" {
		return
	}
	debug.SetGCPercent(4800)
	runtime.AddCleanup(new([32]byte), func(percent int) { debug.SetGCPercent(percent) }, 50)
}
