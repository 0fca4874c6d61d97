package verify

import (
	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/question"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
)

// Status is the verdict on a claim.
type Status string

// The statuses.
const (
	Supported    Status = "supported"
	NotSupported Status = "not_supported"
	NeedsContext Status = "needs_context" // the judge says that evidence is missing
	Uncertain    Status = "uncertain"     // no answer passed its gate, or nobody was asked
)

// Decided reports whether s settles the claim either way.
func (s Status) Decided() bool { return s == Supported || s == NotSupported }

// Basis says what a status rests on.
type Basis string

// The bases.
const (
	Static   Basis = "static"
	Judged   Basis = "judge"
	Unjudged Basis = "unjudged"
)

// Impact is how much harm a defect would do if it is real.
type Impact string

// The impacts.
const (
	High          Impact = "high"
	Medium        Impact = "medium"
	Low           Impact = "low"
	UnknownImpact Impact = "unknown"
)

// Missing is the kind of absent evidence that would help most.
type Missing string

// The kinds of missing evidence.
const (
	MissingContract    Missing = "contract"
	MissingCaller      Missing = "caller"
	MissingHandling    Missing = "handling"
	MissingTest        Missing = "test"
	MissingNone        Missing = "none"
	MissingUnspecified Missing = "unspecified"
)

// Raw holds the judge's answers on one claim, before any gate.
type Raw struct {
	Assessment      judge.Answer  `json:"assessment"`
	Impact          judge.Answer  `json:"impact"`
	MissingEvidence *judge.Answer `json:"missingEvidence,omitempty"`
	// Introduced is asked only in a review, and only of code that has a past.
	Introduced *judge.Answer `json:"introduced,omitempty"`
	// Truncated says that the judge did not read all that was sent.
	Truncated bool `json:"truncated,omitempty"`
}

// Verdict is what a set of gates makes of [Raw] answers. The numbers are nil
// unless a judge gave them.
type Verdict struct {
	Status     Status   `json:"status"`
	Confidence *float64 `json:"confidence,omitempty"`
	// Probability is that of the option that the judge chose.
	Probability      *float64 `json:"probability,omitempty"`
	Impact           Impact   `json:"impact"`
	ImpactConfidence *float64 `json:"impactConfidence,omitempty"`
	MissingEvidence  Missing  `json:"missingEvidence,omitempty"`
	// Preexisting says that the baseline had the defect too.
	Preexisting bool `json:"preexisting,omitempty"`
}

// Decision is a candidate and the verdict of its last round.
type Decision struct {
	packets.Candidate
	Verdict
	Basis Basis  `json:"basis,omitempty"`
	Raw   *Raw   `json:"raw,omitempty"`
	Model string `json:"model,omitempty"`
	// Cached says that every round was answered from the cache.
	Cached bool `json:"cached,omitempty"`
	// Screening holds the answers that turned a screen into this claim.
	Screening *Screening `json:"screening,omitempty"`
	Rounds    []Round    `json:"rounds,omitempty"`

	// Evidence is what the last round saw or, with no round, what the claim had.
	Evidence []packets.Evidence `json:"-"`
	// EvidenceDigest identifies the current code in Evidence. Paths, line
	// numbers, blank lines and the baseline do not affect it.
	EvidenceDigest string `json:"evidenceDigest,omitempty"`

	// Dismissed and CalibratedProbability come from recorded outcomes. [Run]
	// leaves them unset.
	Dismissed             bool     `json:"dismissed,omitempty"`
	CalibratedProbability *float64 `json:"calibratedProbability,omitempty"`
}

// Counts reports whether the decision bears on a report's status.
func (d Decision) Counts() bool { return !d.Dismissed && !d.Preexisting }

// Fails reports whether the decision, if it counts, fails a review.
func (d Decision) Fails() bool { return d.Status == Supported || d.Blocking }

// Hidden reports whether the decision is a hint that no judge has seen, which is
// for models only.
func (d Decision) Hidden() bool { return d.Hint && d.Basis == Unjudged }

// Sentence is the claim as people read it: a question, if nothing has tested it.
func (d Decision) Sentence() string {
	if d.Basis == Unjudged {
		return question.Of(d.Hypothesis)
	}
	return d.Hypothesis
}

// Screening is how a suspect screen was located and named.
type Screening struct {
	Suspect   judge.Answer `json:"suspect"`
	Line      judge.Answer `json:"line,omitzero"` // not asked when there is one line to pick
	Mechanism judge.Answer `json:"mechanism"`
}

// Round is one asking of a claim.
type Round struct {
	// Sought is the kind of evidence gathered for this round; empty in the first.
	Sought Missing `json:"sought,omitempty"`
	// Added locates the evidence that earlier rounds did not have.
	Added []Place `json:"added"`
	// Evidence holds the excerpts that Added locates.
	Evidence []packets.Evidence `json:"-"`
	Verdict
	Raw    Raw    `json:"raw"`
	Model  string `json:"model"`
	Cached bool   `json:"cached,omitempty"`
}

// Place locates an excerpt without quoting it.
type Place struct {
	ID        string       `json:"id,omitempty"`
	Path      string       `json:"path"`
	StartLine int          `json:"startLine"`
	EndLine   int          `json:"endLine"`
	Role      packets.Role `json:"role"`
	Symbol    string       `json:"symbol,omitempty"`
}

// Range is the span of lines at p.
func (p Place) Range() collect.Range { return collect.Range{Start: p.StartLine, End: p.EndLine} }

// Places locates each excerpt.
func Places(evidence []packets.Evidence) []Place {
	places := make([]Place, len(evidence))
	for i, e := range evidence {
		places[i] = Place{ID: e.ID, Path: e.Path, StartLine: e.StartLine, EndLine: e.Range().End, Role: e.Role, Symbol: e.Symbol}
	}
	return places
}
