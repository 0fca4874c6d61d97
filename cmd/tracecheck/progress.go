package main

import (
	"fmt"
	"io"
	"os"
	"sync"

	"golang.org/x/term"

	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/review"
)

// progress shows a review's steps: on a terminal in one line that is erased at
// the end, elsewhere a line each.
type progress struct {
	mu    sync.Mutex
	out   io.Writer
	width int // 0 when out is no terminal
}

func newProgress(out io.Writer, quiet bool) *progress {
	if quiet {
		return &progress{out: io.Discard}
	}
	p := &progress{out: out}
	if file, ok := out.(*os.File); ok {
		p.width, _, _ = term.GetSize(int(file.Fd()))
	}
	return p
}

func (p *progress) show(step review.Progress) {
	p.mu.Lock()
	defer p.mu.Unlock()
	line := "Tracecheck progress: " + render.Line(step.Message)
	if p.width > 0 && step.Lasting {
		fmt.Fprintf(p.out, "\r%-*s\n", p.width-1, "Tracecheck is "+render.Line(step.Message))
	} else if p.width > 0 {
		fmt.Fprintf(p.out, "\r%-*.*s", p.width-1, p.width-1, line)
	} else {
		fmt.Fprintln(p.out, line)
	}
}

func (p *progress) clear() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.width > 0 {
		fmt.Fprintf(p.out, "\r%*s\r", p.width-1, "")
	}
}
