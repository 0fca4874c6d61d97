package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/mechanism"
	"github.com/tracecheck/tracecheck/packets"
)

// maxSpots is the most options that every judge takes.
const maxSpots = 24

// spot is a place that the judge can pick: one line, or a run of lines when a
// change has too many to offer singly.
type spot struct {
	in      *excerpt
	lines   collect.Range
	changed bool
}

func (s spot) text() string {
	return strings.Join(s.in.lines[s.lines.Start-s.in.StartLine:s.lines.End-s.in.StartLine+1], "\n")
}

func (s spot) describe() string {
	if s.changed {
		return "Changed: " + oneLine(s.text())
	}
	return "Unchanged: " + oneLine(s.text())
}

// findSpots offers the changed lines of a screen, then the unchanged ones
// nearest to an edit, since removing a guard breaks a line that stays.
func (q *inquiry) findSpots() []spot {
	var all []spot
	var edits []int // indexes in all
	scope, last := q.scope(), 0
	for _, x := range q.home() {
		for line := max(scope.Start, x.StartLine, last+1); line <= scope.End && x.holds(line); line++ {
			last = line
			i := line - x.StartLine
			if x.changed[i] || slices.ContainsFunc(x.Removed, func(r packets.Removal) bool { return r.Above == line }) {
				edits = append(edits, len(all))
			}
			if strings.ContainsFunc(x.lines[i], func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }) {
				all = append(all, spot{x, collect.Range{Start: line, End: line}, x.changed[i]})
			}
		}
	}
	if len(edits) == 0 {
		return merge(all)
	}
	var spots []spot
	var others []int
	for i, s := range all {
		if s.changed {
			spots = append(spots, s)
		} else {
			others = append(others, i)
		}
	}
	distance := func(i int) int {
		at, _ := slices.BinarySearch(edits, i)
		after, before := edits[min(at, len(edits)-1)]-i, i-edits[max(at-1, 0)]
		return min(max(after, -after), max(before, -before))
	}
	slices.SortStableFunc(others, func(a, b int) int { return distance(a) - distance(b) })
	others = others[:min(len(others), max(maxSpots-len(spots), 0))]
	slices.Sort(others)
	for _, i := range others {
		spots = append(spots, all[i])
	}
	return merge(spots)
}

// merge joins neighbours, as few as it can, until the spots can all be offered.
// A run never spans two excerpts.
func merge(spots []spot) []spot {
	for size := max((len(spots)+maxSpots-1)/maxSpots, 1); ; size++ {
		var runs []spot
		held := 0
		for _, s := range spots {
			if n := len(runs); n > 0 && held < size && runs[n-1].in == s.in {
				runs[n-1].lines.End = s.lines.End
				held++
				continue
			}
			runs, held = append(runs, s), 1
		}
		if len(runs) <= maxSpots || size >= len(spots) {
			return runs[:min(len(runs), maxSpots)]
		}
	}
}

// located narrows a screen to the spot with that label, or else to its first.
func (q *inquiry) located(label string) packets.Candidate {
	c := q.Candidate
	c.Scope = q.scope()
	if len(q.spots) > 0 {
		i := slices.IndexFunc(q.spots, func(at spot) bool { return numbering(asInFile).name(at.lines) == label })
		at := q.spots[max(i, 0)]
		text := at.text()
		c.Range, c.Quote, c.Ordinal = at.lines, strings.TrimSpace(text), 0
		c.Column = strings.Index(text, c.Quote) + 1
		for _, x := range q.home() {
			for line := max(q.scope().Start, x.StartLine); line < at.lines.Start && x.holds(line); line++ {
				if strings.TrimSpace(x.lines[line-x.StartLine]) == c.Quote {
					c.Ordinal++
				}
			}
		}
	}
	return c
}

// escalate turns a located screen into a claim of its own.
func escalate(c packets.Candidate, label string) packets.Candidate {
	m := mechanism.Named(label)
	name := "the changed code"
	if symbol := cmp.Or(c.Qualified, c.Symbol); symbol != "" && !strings.HasPrefix(symbol, "<") {
		name = "`" + symbol + "`"
	}
	c.Detail = m.Label
	c.Hypothesis, c.Verification = fmt.Sprintf(m.Hypothesis, name), fmt.Sprintf(m.Reproduce, name)
	return c.Identified()
}
