package viewer

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/reasoning"
)

// logged holds the fields that a page shows of a review's payloads. It reads
// the stored format, so that the reasoning packages need not import the pipeline.
type logged struct {
	ID, Kind, Check, Path, Symbol, Quote, Hypothesis string
	Verification, Removed, Detail, EvidenceDigest    string
	Range                                            span
	StartLine, EndLine, Line                         int
	Role                                             string
	Rank                                             float64
	Related, Cites                                   []struct {
		Path, Code string
		Line       int
	}
	Fix *struct {
		Range span
		Text  string
	}
	Edits []Edit

	Status, Basis, Impact, Model, MissingEvidence string
	Preexisting, Dismissed, Hint                  bool
	Probability, CalibratedProbability            *float64
	Raw                                           struct {
		Assessment struct{ Probabilities map[string]float64 }
	}
}

type span struct{ Start, End int }

const (
	supported    = "supported"
	notSupported = "not_supported"
)

// In a review, what is supported is a defect, so it has statuses of its own.
const (
	defect  = "defect"
	cleared = "cleared"
)

func describeReview(n *Node, v *reasoning.Vertex, trace string, outcomes []Outcome) {
	p := payload[logged](v)
	switch open := n.Status == string(reasoning.Open); {
	case n.Status == string(reasoning.Supported), open && v.Stance == reasoning.Supports:
		n.Status = defect
	case n.Status == string(reasoning.Refuted), open && v.Stance == reasoning.Refutes:
		n.Status = cleared
	}
	switch {
	case v.Kind == "excerpt":
		n.Type, n.Label = cmp.Or(p.Role, n.Type), place(p.Path, p.StartLine)
		n.Text, n.Brief = cmp.Or(p.Symbol, path.Base(p.Path)), true
		n.Code = &Code{Path: p.Path, Line: p.StartLine, Text: v.Text, From: p.Line, To: p.Line}
		return
	case v.Kind == "claim":
		n.Label = place(p.Path, p.Range.Start)
		n.fact("check", p.Check)
		n.Code = site(v, p)
		return
	case v.Kind == "decision":
		describeDecision(n, v, p, trace, outcomes)
	case v.Role == reasoning.Outcome:
		n.Type, n.Label = "outcome", words(v.Kind)
		n.fact("from", string(v.Author))
	case v.Role == reasoning.Judgment:
		n.Label = cmp.Or(p.Model, string(v.Author))
	}
	// Only a verdict or a status is ours to reword. Other text can hold code's names.
	if first, rest, more := strings.Cut(v.Text, "\n"); v.Kind == "verdict" || v.Kind == "provisional" || v.Kind == "status" {
		if n.Text = words(first); more {
			n.Text += "\n" + rest
		}
	}
	if p.Impact != "unknown" && p.Status != notSupported && (n.Finding == nil || n.Finding.Badge != p.Impact) {
		n.fact("impact", p.Impact)
	}
	if p.MissingEvidence != "none" && p.MissingEvidence != "unspecified" {
		n.fact("missing", p.MissingEvidence)
	}
	for name, value := range p.Raw.Assessment.Probabilities {
		n.Probabilities = append(n.Probabilities, Probability{name, value})
	}
	slices.SortFunc(n.Probabilities, func(a, b Probability) int {
		return cmp.Or(cmp.Compare(b.Value, a.Value), cmp.Compare(a.Name, b.Name))
	})
	if p.CalibratedProbability != nil {
		n.Probabilities = append(n.Probabilities, Probability{"calibrated", *p.CalibratedProbability})
	}
}

// site returns the excerpt that holds a claim's lines, or else its quote.
func site(claim *reasoning.Vertex, p logged) *Code {
	code := &Code{Path: p.Path, Line: p.Range.Start, Text: p.Quote, From: p.Range.Start, To: p.Range.End}
	for _, l := range claim.Out {
		if l.Vertex.Kind != "excerpt" {
			continue
		}
		if e := payload[logged](l.Vertex); e.Path == p.Path && e.Role != "baseline" && e.StartLine <= code.From && code.From <= e.EndLine {
			code.Line, code.Text = e.StartLine, l.Vertex.Text
			break
		}
	}
	if code.Text == "" {
		return nil
	}
	return code
}

func place(file string, line int) string { return fmt.Sprintf("%s:%d", path.Base(file), line) }

func words(name string) string { return strings.ReplaceAll(name, "_", " ") }
