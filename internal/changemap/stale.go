package changemap

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

// leftBehind gives, by the id of a function's screen, the candidates which say
// that it is still used under its old name or signature. No search for the
// function as it is now finds those uses.
func leftBehind(change *collect.Change, candidates []packets.Candidate) map[string][]packets.Candidate {
	breaks, files := map[string][]packets.Candidate{}, map[string]collect.File{}
	for _, c := range candidates {
		if c.Cause != nil && !c.Cause.Deleted && (c.Check == "stale-use" || c.Check == "changed-signature") {
			breaks[c.Cause.Path] = append(breaks[c.Cause.Path], c)
		}
	}
	for _, f := range change.Files {
		files[f.Path] = f
	}
	tied := map[string][]packets.Candidate{}
	for _, screen := range candidates {
		for _, c := range breaks[screen.Path] {
			if screen.Kind == packets.Screen && screen.Qualified != "" && screen.Scope.Contains(c.Cause.Line) &&
				(c.Check != "stale-use" || namedAt(files[screen.Path], c.Cause.Line, screen.Symbol)) {
				tied[screen.ID] = append(tied[screen.ID], c)
			}
		}
	}
	return tied
}

// withLeftBehind adds those uses to the audiences, before the others.
func withLeftBehind(change *collect.Change, candidates []packets.Candidate, audiences []xref.Audience) []xref.Audience {
	tied, audiences := leftBehind(change, candidates), slices.Clone(audiences)
	for _, screen := range candidates {
		for _, c := range tied[screen.ID] {
			if i := slices.IndexFunc(audiences, func(a xref.Audience) bool { return a.Path == screen.Path && screen.Scope.Contains(a.Line) }); i >= 0 {
				a, callers := &audiences[i], slices.DeleteFunc(usesOf(c), func(at packets.Place) bool { return lang.IsTest(at.Path) })
				a.Callers, a.Tested = append(callers, a.Callers...), a.Tested || len(callers) < len(usesOf(c))
			}
		}
	}
	return audiences
}

// usesOf lists the places of a candidate from [leftBehind], its own first.
func usesOf(c packets.Candidate) []packets.Place {
	own := packets.Place{Path: c.Path, Line: c.Range.Start}
	return append([]packets.Place{own}, slices.DeleteFunc(slices.Clone(c.Related), func(at packets.Place) bool { return at == own })...)
}

// namedAt reports whether the edit at a line brings in name. The neighbour of a
// removed function is not its successor.
func namedAt(f collect.File, line int, name string) bool {
	holds := func(text string, r collect.Range) bool {
		n := 0
		for line := range strings.Lines(text) {
			if n++; r.Contains(n) && xref.HasWord(line, name) {
				return true
			}
		}
		return false
	}
	return slices.ContainsFunc(f.Hunks, func(h collect.Hunk) bool {
		return h.After.Contains(line) && holds(f.After, h.After) && !holds(f.Before, h.Before)
	})
}
