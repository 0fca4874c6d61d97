package checks

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Screens puts all changed code to the judge, since many defects fit no pattern.
var Screens = &Check{
	ID:      "screen",
	Kind:    packets.Screen,
	Summary: "Changed code that no pattern describes is put to the judge.",
	Doc: `There is one screen for each changed function, and one for each run of up to 60
changed lines outside any function, in any text file. A removal gets a screen on
the lines around the gap. A change of white space alone gets none, unless it
alters a string, a return, the nesting of Python or YAML, or the commands of a
script or a Makefile. In a parsed file, nor does a change of comments or imports
alone, or of the names of a function's variables. A comment that a compiler
obeys counts as code, and so does an import that takes a name from a new source
or is there for its effects.

A proposer reads every screen. With only a judge, a screen becomes a finding only
if the judge suspects it, locates the defect and then supports that claim. With
neither, screens are only counted. A comment cannot suppress one.`,
	AnyText: true,
	Tests:   true,
	Run:     screenAll,
}

const (
	windowLines = 60
	windowGap   = 3 // unchanged or blank lines that one window may bridge
)

func screenAll(p *Pass) {
	renames := renamedFunctions(p.Files)
	for _, file := range p.Files {
		if file.Kind == collect.Deleted {
			continue
		}
		screened := map[*syntax.Function]bool{}
		for _, e := range file.edits() {
			if f := e.Function; f != nil {
				if screened[e.Twin] = e.Twin != nil; e.inert(renames) {
					continue
				}
				p.Report(file, Finding{
					Range:      collect.Range{Start: f.Start, End: f.End},
					Hypothesis: fmt.Sprintf("The change makes %s do something other than what its name, its documentation or the task calls for.", e.Name()),
					Reproduce:  fmt.Sprintf("Run %s on input that reaches the changed lines.", e.Name()),
					Rank:       file.screenRank(f.Start, e.Twin != nil),
					function:   f,
				})
			}
		}
		for _, window := range file.windows(screened) {
			window.Hypothesis = "The change to these lines breaks something that the task or the surrounding text calls for."
			window.Reproduce = "Exercise whatever depends on these lines."
			window.Rank = file.screenRank(window.Range.Start, false) / 2
			p.Report(file, window)
		}
	}
}

// screenRank puts edited code before new code, and both before tests and prose.
func (f *File) screenRank(line int, edited bool) float64 {
	switch {
	case f.InTest(line), f.Language.Has(lang.Prose):
		return 0.04
	case edited:
		return 0.2
	}
	return 0.16
}

// windows covers the changes that no function's screen does. The screened
// functions are the baseline's.
func (f *File) windows(screened map[*syntax.Function]bool) (windows []Finding) {
	add := func(r, removed collect.Range) {
		if n := len(windows); n > 0 {
			last := &windows[n-1]
			if r.Start-last.Range.End-1 <= windowGap && r.End-last.Range.Start < windowLines && !f.holdsFunction(last.Range.End+1, r.Start-1) {
				last.Range.End = max(last.Range.End, r.End)
				return
			}
		}
		windows = append(windows, Finding{Range: r, removedLines: removed})
	}
	for _, hunk := range f.Hunks {
		inFunction, remarks, outside := false, false, []int(nil)
		for line := hunk.After.Start; line <= hunk.After.End; line++ {
			switch {
			case f.New.blank(line):
			case f.New.unitAt(line) != nil:
				inFunction = true
			case f.quiet(f.New, line):
				remarks = true
			default:
				outside = append(outside, line)
			}
		}
		// The brace that closes a new class needs no screen of its own.
		if inFunction {
			outside = slices.DeleteFunc(outside, func(line int) bool { return len(lang.Names(f.New.Line(line))) == 0 })
		}
		for _, line := range outside {
			add(collect.Range{Start: line, End: line}, collect.Range{})
		}
		if len(outside) > 0 {
			continue
		}
		// What is left is a removal that no screen shows, or blank lines in a string.
		unseen := !inFunction && !remarks && hunk.Before.Len() == 0
		for line := hunk.Before.Start; line <= hunk.Before.End && !unseen; line++ {
			twin := f.Old.unitAt(line)
			unseen = !screened[twin] && (!inFunction || twin == nil && len(lang.Names(f.Old.Line(line))) > 0)
			unseen = unseen && (!f.quiet(f.Old, line) || !remarks && strings.TrimSpace(f.Old.Text(hunk.Before)) == "")
		}
		if unseen {
			add(f.around(collect.Range{Start: hunk.After.Start, End: hunk.After.Start - 1}), hunk.Before)
		}
	}
	return windows
}

func (f *File) holdsFunction(start, end int) bool {
	for line := start; line <= end; line++ {
		if f.New.unitAt(line) != nil {
			return true
		}
	}
	return false
}
