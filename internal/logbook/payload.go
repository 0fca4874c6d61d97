package logbook

import (
	"encoding/json"

	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/verify"
)

// The kinds of trace. Each is the Kind of the note that opens it.
const (
	TraceReview       = "review"
	TraceVerification = "verification"
	TraceAssessment   = "assessment"
	TraceComparison   = "comparison"
)

// The kinds of node in the [reasoning.Review] vocabulary, each with its payload.
// An outcome's kind is its [Result], and its payload an [Outcome].
const (
	KindDecomposition = "decomposition" // none
	KindExcerpt       = "excerpt"       // Excerpt; the node's text is the code
	KindContract      = "contract"      // none
	KindClaim         = "claim"         // packets.Candidate
	KindProvisional   = "provisional"   // none; the agent's verdict before the judge's
	KindScreening     = "screening"     // verify.Screening
	KindProof         = "proof"         // none
	KindGather        = "gather"        // none
	KindVerdict       = "verdict"       // verify.Round
	KindDecision      = "decision"      // Decided
	KindQuality       = "quality"       // none
	KindStatus        = "status"        // none
	KindComparison    = "comparison"    // the rows of the comparison
)

// Excerpt says where a piece of evidence came from.
type Excerpt struct {
	verify.Place
	Link packets.Link `json:"link,omitempty"`
	// Line is where a caller or test uses the symbol under review.
	Line int    `json:"line,omitempty"`
	Hash string `json:"hash"`
}

// Decided is a decision as it was reported, and how it was asked for.
type Decided struct {
	verify.Decision
	Provisional verify.Status `json:"provisional,omitempty"`
	// Dir is the folder, within the repository, that its paths start from.
	Dir string `json:"dir,omitempty"`
	// Edits are the parts of a review's change that it is about.
	Edits []Edit `json:"edits,omitempty"`
}

// Payload decodes a node's payload. It gives the zero value for one of another type.
func Payload[T any](n *reasoning.Node) T {
	var v, zero T
	if json.Unmarshal(n.Payload, &v) != nil {
		return zero
	}
	return v
}
