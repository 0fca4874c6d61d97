package packets

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
)

// Role says what an excerpt is to the claim that it accompanies.
type Role string

// The roles of evidence.
const (
	Implementation  Role = "implementation"
	Contract        Role = "contract"
	Caller          Role = "caller"
	Test            Role = "test"
	Counterevidence Role = "counterevidence"
	Dependency      Role = "dependency" // a callee, type or constant
	Baseline        Role = "baseline"   // the code before the change, with its old line numbers
)

// Link says how sure the connection between an excerpt and its symbol is.
type Link string

// The kinds of link.
const (
	Resolved Link = "resolved" // by scope, import or receiver type
	ByName   Link = "name"     // only the name matches
)

// Evidence is a run of whole lines from one file.
type Evidence struct {
	ID        string `json:"id"`
	Path      string `json:"path"`
	StartLine int    `json:"startLine"`
	Content   string `json:"content"` // no final newline
	Role      Role   `json:"role"`

	// Symbol names the function or type that the excerpt shows.
	Symbol string `json:"symbol,omitempty"`
	Link   Link   `json:"link,omitempty"`
	// Line is where a caller or test uses the symbol under review.
	Line int `json:"line,omitempty"`
	// Changed holds the lines that the change added or, in a baseline, removed.
	Changed []collect.Range `json:"changed,omitempty"`
	// Removed holds what the change took from among these lines, in order.
	Removed []Removal `json:"removed,omitempty"`
	Tier    Tier      `json:"-"`
}

// Removal is a run of lines that a change removed.
type Removal struct {
	// Above is the current line that they stood above.
	Above int `json:"above"`
	// StartLine is where they started in the baseline.
	StartLine int    `json:"startLine"`
	Content   string `json:"content"`
}

// Tier says whether an excerpt is sent, and whether a dismissal lapses when it
// changes.
type Tier uint8

// The tiers.
const (
	Core  Tier = iota // sent, and a dismissal rests on it
	Named             // sent because the changed lines or the claim name it
	Aside             // a dismissal rests on it, but it is too remote to send unasked
)

// Range is the span of lines that the excerpt holds.
func (e Evidence) Range() collect.Range {
	return collect.Range{Start: e.StartLine, End: e.StartLine + strings.Count(e.Content, "\n")}
}

// Added reports whether the change added that line of e.
func (e Evidence) Added(line int) bool {
	return slices.ContainsFunc(e.Changed, func(r collect.Range) bool { return r.Contains(line) })
}

// Crop returns the part of e that lies in r, which must overlap it.
func (e Evidence) Crop(r collect.Range) Evidence {
	r = clip(r, e.Range())
	e.Content = strings.Join(strings.Split(e.Content, "\n")[r.Start-e.StartLine:r.End-e.StartLine+1], "\n")
	e.StartLine, e.Changed = r.Start, within(e.Changed, r)
	e.Removed = slices.DeleteFunc(slices.Clone(e.Removed), func(m Removal) bool { return m.Above < r.Start || m.Above > r.End+1 })
	return e
}

// Listing shows e to a model as a diff. Each line starts with its number, a +
// if it was added, and a bar; a removed line has a - and no number. The bar
// keeps a line of source from passing for a label.
func (e Evidence) Listing() string {
	out, removed := make([]byte, 0, len(e.Content)*5/4), e.Removed
	writeRemoved := func(above int) {
		for ; len(removed) > 0 && removed[0].Above <= above; removed = removed[1:] {
			for line := range strings.SplitSeq(removed[0].Content, "\n") {
				out = append(append(append(out, "-| "...), line...), '\n')
			}
		}
	}
	number := e.StartLine
	for line := range strings.SplitSeq(e.Content, "\n") {
		writeRemoved(number)
		if out = strconv.AppendInt(out, int64(number), 10); e.Added(number) {
			out = append(out, '+')
		}
		out = append(append(append(out, "| "...), line...), '\n')
		number++
	}
	writeRemoved(number)
	return string(out[:len(out)-1])
}
