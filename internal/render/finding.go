package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// How much people are shown. JSON has everything.
const (
	shownLeads   = 10
	shownLines   = 6
	shownCallers = 2
	shownCites   = 3
	shownRelated = 8
	shownRemoved = 3
	shownWidth   = 160
)

// group is decisions that are shown together.
type group struct {
	title     string // empty for the findings
	decisions []verify.Decision
	hidden    int
}

// groups orders what people should see of a report, most pressing first.
func groups(r *report.Report) []group {
	order := []verify.Impact{verify.High, verify.Medium, verify.UnknownImpact, verify.Low}
	place := func(d verify.Decision) int {
		if d.Basis == verify.Static {
			return -1
		}
		return slices.Index(order, d.Impact)
	}
	sureness := func(d verify.Decision) float64 { return *cmp.Or(d.Probability, new(1.0)) }
	findings := r.Findings()
	slices.SortStableFunc(findings, func(a, b verify.Decision) int {
		return cmp.Or(place(a)-place(b), cmp.Compare(sureness(b), sureness(a)))
	})
	best := func(title string, ds []verify.Decision) group {
		slices.SortStableFunc(ds, func(a, b verify.Decision) int { return cmp.Compare(b.Rank, a.Rank) })
		return group{title, ds[:min(len(ds), shownLeads)], max(0, len(ds)-shownLeads)}
	}
	all := []group{
		{decisions: findings},
		best("Undecided by the judge", r.Undecided()),
		best("Leads that no judge has seen", leads(r)),
		best("There before this change", preexisting(r)),
	}
	return slices.DeleteFunc(all, func(g group) bool { return len(g.decisions) == 0 })
}

// leads lists the unjudged leads that are for people.
func leads(r *report.Report) []verify.Decision {
	return slices.DeleteFunc(r.Unjudged(), verify.Decision.Hidden)
}

func preexisting(r *report.Report) []verify.Decision {
	return r.Where(func(d verify.Decision) bool { return d.Preexisting && !d.Dismissed && d.Status == verify.Supported })
}

func dismissed(r *report.Report) []verify.Decision {
	return r.Where(func(d verify.Decision) bool { return d.Dismissed && d.Status != verify.NotSupported && !d.Hidden() })
}

// ShortID is the prefix of a decision's id that people type.
func ShortID(id string) string { return id[:min(len(id), 8)] }

// grade is the word beside a decision's location.
func grade(d verify.Decision) string {
	switch {
	case d.Basis == verify.Static:
		return "proven"
	case d.Blocking:
		return "blocking"
	case d.Basis == verify.Unjudged:
		return "lead"
	case d.Status != verify.Supported:
		return "undecided"
	case d.Impact == verify.UnknownImpact:
		return "supported"
	}
	return string(d.Impact)
}

// judgment is what the judge said, in brackets, or empty when none was asked.
func judgment(d verify.Decision) string {
	if d.Probability == nil {
		return ""
	}
	text := fmt.Sprintf("%s, %.2f", strings.ReplaceAll(string(d.Status), "_", " "), *d.Probability)
	if d.Status == verify.Uncertain && d.Raw != nil {
		text = fmt.Sprintf("uncertain: leans %s, %.2f", strings.ReplaceAll(d.Raw.Assessment.Choice, "_", " "), *d.Probability)
	}
	if d.CalibratedProbability != nil {
		text += fmt.Sprintf("; %.2f likely to be real, going by earlier outcomes", *d.CalibratedProbability)
	}
	return " (" + text + ")"
}

// fact is one line beneath a decision. All its parts are raw text.
type fact struct {
	label string
	place string // path:line
	code  string
	text  string
	block []string // lines of code
}

func facts(d verify.Decision, logged bool) []fact {
	var out []fact
	for _, line := range removedLines(d) {
		out = append(out, fact{label: "this change removed", code: line})
	}
	for i, place := range d.Related {
		if i == shownRelated {
			out = append(out, fact{label: "see", text: fmt.Sprintf("and %d more, in --json", len(d.Related)-i)})
			break
		}
		if place.Path != d.Path || place.Line != d.Range.Start {
			out = append(out, placeFact("see", d, place))
		}
	}
	for _, c := range d.Cites[:min(len(d.Cites), shownCites)] {
		out = append(out, fact{label: "evidence", place: fmt.Sprintf("%s:%d", c.Path, c.Line), code: shorten(c.Code)})
	}
	callers := 0
	for _, e := range d.Evidence {
		if e.Role == packets.Caller && e.Tier == packets.Core && e.Line > 0 && len(d.Related) == 0 && callers < shownCallers {
			label := "called from"
			if callers++; e.Link == packets.ByName {
				label = "maybe called from"
			}
			out = append(out, placeFact(label, d, packets.Place{Path: e.Path, Line: e.Line}))
		}
	}
	if m := d.MissingEvidence; !d.Status.Decided() && m != "" && m != verify.MissingNone && m != verify.MissingUnspecified {
		out = append(out, fact{label: "missing evidence", text: string(m)})
	}
	if d.Fix != nil && d.Status == verify.Supported {
		out = append(out, fixFact(d))
	}
	if d.Status == verify.Supported && d.Basis == verify.Judged && logged {
		return append(out, fact{label: "next", code: "tracecheck prove " + ShortID(d.ID) + " -- <a test that should fail>"})
	}
	if d.Verification != "" {
		out = append(out, fact{label: "next", text: d.Verification})
	}
	return out
}

// fixFact shows replacement lines.
func fixFact(d verify.Decision) fact {
	f := fact{label: "fix", block: strings.Split(d.Fix.Text, "\n")}
	if r := d.Fix.Range; r != d.Range {
		f.label = fmt.Sprintf("fix, lines %d-%d", r.Start, r.End)
	}
	return f
}

func placeFact(label string, d verify.Decision, p packets.Place) fact {
	code, _ := sourceLine(d, p)
	return fact{label: label, place: fmt.Sprintf("%s:%d", p.Path, p.Line), code: shorten(strings.TrimSpace(code))}
}

// removedLines is the removal that raised the candidate or, failing that, all
// that its function lost, if that is little.
func removedLines(d verify.Decision) []string {
	raw := strings.Split(d.Removed, "\n")
	for _, e := range d.Evidence {
		for _, r := range e.Removed {
			// A proposed claim says why itself, so only a removal at its line adds to it.
			near := d.Kind != packets.Proposed || max(r.Above-d.Range.Start, d.Range.Start-r.Above) <= shownRemoved
			if d.Removed == "" && d.Kind != packets.Proven && e.Path == d.Path && near {
				raw = append(raw, strings.Split(r.Content, "\n")...)
			}
		}
	}
	var lines []string
	for _, line := range raw {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	if len(lines) == 0 || d.Removed == "" && len(lines) > shownRemoved {
		return nil
	}
	return []string{shorten(strings.Join(lines, " "))}
}

func sourceLine(d verify.Decision, p packets.Place) (string, bool) {
	for _, e := range d.Evidence {
		if e.Path == p.Path && e.Range().Contains(p.Line) {
			return strings.Split(e.Content, "\n")[p.Line-e.StartLine], true
		}
	}
	return "", false
}

// siteLines is the first few whole lines of a decision's range. A saved report
// has no evidence, so there it is the line that it kept, or the quote.
func siteLines(d verify.Decision) []string {
	var lines []string
	for n := d.Range.Start; n <= d.Range.End && len(lines) < shownLines; n++ {
		line, ok := sourceLine(d, packets.Place{Path: d.Path, Line: n})
		if !ok {
			break
		}
		lines = append(lines, line)
	}
	if lines == nil {
		lines = strings.Split(cmp.Or(d.LineText, d.Quote), "\n")
	}
	return lines[:min(len(lines), shownLines)]
}

func shorten(line string) string { return clip.Text(line, shownWidth) }
