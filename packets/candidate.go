package packets

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/digest"
)

// Kind says how a candidate gets decided.
type Kind string

// The kinds of candidate.
const (
	Proven   Kind = "proven"   // certain from syntax and cross-references; never sent
	Proposed Kind = "proposed" // a model's claim, whose quote has been checked
	Lead     Kind = "lead"     // a pattern and one falsifiable hypothesis
	Screen   Kind = "screen"   // changed code that no pattern describes
)

// Precedence orders kinds by how much a finding of each tells its reader, best first.
func (k Kind) Precedence() int { return slices.Index([]Kind{Proven, Proposed, Lead, Screen}, k) }

// Place is one line of a file.
type Place struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}

// Citation is a line that a claim rests on.
type Citation struct {
	Place
	Code string `json:"code"`
}

// Cause is the edit that broke code which the change did not touch.
type Cause struct {
	Place
	// Deleted says that the change deleted the file, so Line is the baseline's.
	Deleted bool `json:"deleted,omitempty"`
}

// Fix replaces whole lines of a candidate's file. The file parses afterwards;
// nothing more is known of it.
type Fix struct {
	Range collect.Range `json:"range"`
	Text  string        `json:"text"` // no final newline
}

// Candidate is a place in a change that may hold a defect. Its text has had
// secrets redacted.
type Candidate struct {
	ID     string        `json:"id"`
	Kind   Kind          `json:"kind,omitempty"`
	Check  string        `json:"check"`
	Path   string        `json:"path"`
	Symbol string        `json:"symbol"`
	Range  collect.Range `json:"range"`
	// Quote is the site's own text, which may be part of a line.
	Quote      string `json:"quote"`
	Hypothesis string `json:"hypothesis"`
	// Verification says how to reproduce the defect.
	Verification string `json:"verification"`

	PreviousPath string `json:"previousPath,omitempty"`
	// Fingerprint is [Candidate.FingerprintAt] the file's baseline path.
	Fingerprint string `json:"fingerprint,omitempty"`
	// Qualified is Symbol with its enclosing types, such as "Server.Close".
	Qualified string `json:"qualifiedSymbol,omitempty"`
	// Ordinal counts the earlier sites in the function with this check and quote.
	Ordinal int `json:"ordinal,omitempty"`
	// Detail tells claims about one site apart: a verification's hypothesis, or
	// the mechanism of a screen or a proposed claim.
	Detail string `json:"detail,omitempty"`

	// Scope is the enclosing function with its doc comment, or else the
	// top-level statement or the hunk.
	Scope collect.Range `json:"scope,omitzero"`
	// Column is where Quote starts in the first line of Range, in bytes from 1.
	Column int `json:"column,omitempty"`
	// LineText is the whole line, redacted, when Quote is only part of it. It is
	// empty for a long line, and in a file that may not be sent.
	LineText string `json:"lineText,omitempty"`
	// Removed is the baseline text whose removal raised the candidate.
	Removed string `json:"removed,omitempty"`
	// Related lists other places that the candidate concerns.
	Related []Place `json:"related,omitempty"`
	// Cause is set when the site is outside the change.
	Cause *Cause `json:"cause,omitempty"`
	// Merged says that only the merge with the base branch has the defect. Range
	// and Related are then lines of that merge.
	Merged bool `json:"merged,omitempty"`
	// Blocking marks a lead that the team has chosen to fail on. No judge is asked.
	Blocking bool `json:"blocking,omitempty"`
	// Hint marks a lead that is wrong too often to show to people before a model
	// has read it. A proposer only takes it as a pointer.
	Hint bool `json:"hint,omitempty"`
	// Cites shows the code outside Scope that the claim names.
	Cites []Citation `json:"cites,omitempty"`
	Fix   *Fix       `json:"fix,omitempty"`
	// Rank orders candidates from 0 to 1, likeliest first. It is no probability.
	Rank float64 `json:"rank,omitempty"`
}

// BasePath is the path that the candidate's file has in the baseline.
func (c Candidate) BasePath() string { return cmp.Or(c.PreviousPath, c.Path) }

// FingerprintAt identifies the candidate as if its file were at path. It does
// not depend on line numbers or on white space, and starts with its version.
func (c Candidate) FingerprintAt(path string) string {
	quote := strings.Join(strings.Fields(c.Quote), " ")
	return "v1:" + digest.Of([]any{c.Check, path, cmp.Or(c.Qualified, c.Symbol), quote, c.Ordinal, c.Detail})[:32]
}

// Identified returns c with the id and fingerprint that follow from its site
// and its Detail, whatever its wording.
func (c Candidate) Identified() Candidate {
	c.ID = digest.Of(c.FingerprintAt(c.Path))[:24]
	c.Fingerprint = c.FingerprintAt(c.BasePath())
	return c
}

// Repeats reports whether c would only tell a reader again what other does. Two
// claims of one kind at one place differ if their checks or details do.
func (c Candidate) Repeats(other Candidate) bool {
	// A long range, such as a whole function, points only at its first line.
	spot := func(r collect.Range) collect.Range {
		if r.Len() > 8 {
			r.End = r.Start
		}
		return r
	}
	switch {
	case c.Blocking || c.Path != other.Path || !spot(c.Range).Overlaps(spot(other.Range)):
		return false
	case c.Kind == Screen:
		return true
	case c.Kind == Proposed && other.Kind == Proposed:
		return c.Detail == other.Detail
	}
	// The checks have merged their own candidates already.
	return (c.Kind == Proposed || other.Kind == Proposed) && other.Kind.Precedence() < c.Kind.Precedence()
}
