package viewer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tracecheck/tracecheck/internal/question"
	"github.com/tracecheck/tracecheck/reasoning"
)

// The groups of the list of findings, in their order.
var groups = []string{"finding", "undecided", "lead", "preexisting", "dismissed", "refused", "hint"}

// A Finding is what the list and the panel say about a decision.
type Finding struct {
	ID    string `json:"id"`
	Group string `json:"group"`
	// Badge is the impact, or else how far the claim got.
	Badge   string `json:"badge"`
	Place   string `json:"place"`
	Check   string `json:"check"`
	Verdict string `json:"verdict"`
	Proof   bool   `json:"proof,omitempty"`
	// Edits are the parts of the change that the claim is about.
	Edits     []Edit   `json:"edits,omitempty"`
	Fix       *Edit    `json:"fix,omitempty"`
	Evidence  []Code   `json:"evidence,omitempty"`
	Related   []string `json:"related,omitempty"`
	Reproduce string   `json:"reproduce,omitempty"`

	impact      int
	probability float64
}

// An Edit is a piece of a diff.
type Edit struct {
	Path         string     `json:"path"`
	PreviousPath string     `json:"previousPath,omitempty"`
	Change       string     `json:"change,omitempty"`
	Lines        []EditLine `json:"lines,omitempty"`
}

// An EditLine is marked "-", "+" or not at all.
type EditLine struct {
	Mark   string `json:"mark,omitempty"`
	Number int    `json:"number,omitempty"`
	Text   string `json:"text"`
}

// An Outcome is what someone found out about a decision, as the log stores it.
type Outcome struct {
	ID, Trace, EvidenceDigest string
	Status                    string // the decision's, at the time
	Outcome, Source, Reason   string
	RecordedAt                time.Time
}

func isDecision(v *reasoning.Vertex) bool {
	return v.Vocabulary == reasoning.Review && v.Kind == "decision"
}

// describeDecision fills in a decision, whose outcomes are among all.
func describeDecision(n *Node, v *reasoning.Vertex, p logged, trace string, all []Outcome) {
	n.Text, n.Label, n.Removed = p.Hypothesis, place(p.Path, p.Range.Start), p.Removed
	if p.Basis == "unjudged" {
		n.Text = question.Of(n.Text)
	}
	f := &Finding{
		ID: p.ID, Place: fmt.Sprintf("%s:%d", p.Path, p.Range.Start), Check: p.Check, Verdict: verdict(p), Proof: p.Basis == "static",
		Edits: p.Edits, Reproduce: p.Verification, impact: slices.Index([]string{"low", "medium", "high"}, p.Impact), probability: p.Rank,
	}
	if n.Finding = f; p.Kind == "proposed" && p.Detail != "" {
		f.Check += " · " + words(p.Detail)
	}
	if v.Confidence != nil {
		f.probability = *v.Confidence
	}
	if f.Proof { // it is certain, and no judge weighed it
		f.impact = 2
	}
	if i := slices.IndexFunc(v.Out, func(l reasoning.Link) bool { return l.Vertex.Role == reasoning.Claim }); i >= 0 {
		n.Code = site(v.Out[i].Vertex, p)
		f.Evidence = evidence(v.Out[i].Vertex, p, n.Code)
	}
	for _, at := range p.Related {
		if name := fmt.Sprintf("%s:%d", at.Path, at.Line); name != f.Place {
			f.Related = append(f.Related, name)
		}
	}
	f.Fix = fix(p, n.Code)

	// Approving agrees with the verdict or, where there is none, with the claim.
	n.Vote = &Vote{Approve: "Real bug", Reject: "Not a bug"}
	if p.Status == notSupported {
		n.Vote.Approve, n.Vote.Reject = n.Vote.Reject, n.Vote.Approve
	}
	var told []string
	for _, o := range all {
		if o.ID != p.ID {
			continue
		}
		told = append(told, o.describe(trace))
		if o.Source != string(reasoning.ByPerson) || o.EvidenceDigest != p.EvidenceDigest || (o.Status == notSupported) != (p.Status == notSupported) {
			continue
		}
		n.Vote.Earlier, n.Vote.Reason = approved, o.Reason
		if (o.Outcome == "false") != (p.Status == notSupported) {
			n.Vote.Earlier = rejected
		}
		if o.Trace == trace || o.RecordedAt.UnixMilli() >= v.Time { // the review took in the earlier ones
			p.Dismissed = o.Outcome != "real"
		}
	}
	n.Outcome = strings.Join(told, "\n")
	f.Group, f.Badge = standing(p)
	// Only a finding that stands may be confirmed unread.
	n.Vote.Alone = f.Group != "finding"
	n.Status = cmp.Or(map[string]string{"finding": defect, "preexisting": defect, "dismissed": "dismissed", "refused": cleared}[f.Group], string(reasoning.Open))
}

func (o Outcome) describe(trace string) string {
	text := fmt.Sprintf("%s (%s)", words(o.Outcome), o.Source)
	if o.Trace != trace {
		text = fmt.Sprintf("%s (%s, on another run)", words(o.Outcome), o.Source)
	}
	if o.Reason != "" {
		text += ": " + o.Reason
	}
	return text
}

func standing(p logged) (group, badge string) {
	switch {
	case p.Status == notSupported:
		return "refused", "refused"
	case p.Dismissed:
		return "dismissed", "dismissed"
	case p.Preexisting:
		return "preexisting", "older"
	case p.Basis == "unjudged" && p.Hint:
		return "hint", "hint"
	case p.Basis == "unjudged":
		return "lead", "lead"
	case p.Status != supported:
		return "undecided", "undecided"
	case p.Basis == "static":
		return "finding", "proven"
	case p.Impact == "" || p.Impact == "unknown":
		return "finding", "found"
	}
	return "finding", p.Impact
}

func verdict(p logged) string {
	switch p.Basis {
	case "static":
		return "Proven from syntax and cross-references."
	case "unjudged":
		return "No judge was asked, so this is only a lead."
	}
	said := map[string]string{supported: "supports this", notSupported: "does not support this", "needs_context": "needs more evidence"}[p.Status]
	text := cmp.Or(p.Model, "The judge") + " " + cmp.Or(said, "is not sure")
	if p.Probability != nil && said != "" {
		text += fmt.Sprintf(" (%.2f)", *p.Probability)
	}
	if p.Preexisting {
		text += ", and finds that it was there before the change"
	}
	return text + "."
}

// evidence lists the current code, beyond its own, that a claim was decided on.
func evidence(claim *reasoning.Vertex, p logged, own *Code) (found []Code) {
	seen := slices.Clone(claim.Out)
	for _, l := range claim.In {
		if l.Vertex.Role == reasoning.Judgment && l.Vertex.Vocabulary == reasoning.Review {
			seen = append(seen, l.Vertex.Out...)
		}
	}
	for _, l := range seen {
		if l.Vertex.Kind != "excerpt" {
			continue
		}
		e := payload[logged](l.Vertex)
		code := Code{Path: e.Path, Line: e.StartLine, Text: l.Vertex.Text, From: e.Line, To: e.Line, Role: e.Role}
		isOwn := own != nil && own.Path == code.Path && own.Line == code.Line
		if (e.Role != "baseline" && !isOwn || e.Role == "baseline" && len(p.Edits) == 0) && !slices.Contains(found, code) {
			found = append(found, code)
		}
	}
	for _, c := range p.Cites {
		if !slices.ContainsFunc(found, func(e Code) bool { return e.Path == c.Path && e.line(c.Line) != nil }) {
			found = append(found, Code{Path: c.Path, Line: c.Line, Text: c.Code, Role: "cited"})
		}
	}
	return found
}

// line returns the text of line n, or nil if the excerpt lacks it.
func (c *Code) line(n int) *string {
	if c == nil {
		return nil
	}
	if lines := strings.Split(c.Text, "\n"); n >= c.Line && n < c.Line+len(lines) {
		return &lines[n-c.Line]
	}
	return nil
}

// fix shows a suggested fix against the lines that it replaces.
func fix(p logged, own *Code) *Edit {
	if p.Fix == nil {
		return nil
	}
	edit := &Edit{Path: p.Path}
	for n := p.Fix.Range.Start; n <= p.Fix.Range.End && own.line(n) != nil; n++ {
		edit.Lines = append(edit.Lines, EditLine{"-", n, *own.line(n)})
	}
	for i, text := range slices.Collect(strings.Lines(p.Fix.Text)) {
		edit.Lines = append(edit.Lines, EditLine{"+", p.Fix.Range.Start + i, strings.TrimSuffix(text, "\n")})
	}
	return edit
}

// ranked returns the ids of the decisions among nodes, the most pressing first.
func ranked(nodes []Node) (ids []string) {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(n Node) bool { return n.Finding == nil })
	slices.SortStableFunc(nodes, func(m, n Node) int {
		a, b := m.Finding, n.Finding
		return cmp.Or(slices.Index(groups, a.Group)-slices.Index(groups, b.Group), b.impact-a.impact, cmp.Compare(b.probability, a.probability))
	})
	for _, n := range nodes {
		ids = append(ids, n.ID)
	}
	return ids
}
