package viewer

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/reasoning"
)

// ApprovalID is the node that holds a session's latest approval.
const ApprovalID = "approval"

// How an approval arrived.
const (
	ByPost = "http"
	ByFile = "file"
)

// A Receipt is an approval as it is stored, with its secrets redacted.
type Receipt struct {
	Approval
	Source     string `json:"source"`
	ReceivedAt int64  `json:"receivedAt"` // milliseconds since the Unix epoch
}

// Revision names the state of a session's reasoning. Outcomes are left out,
// since an approval adds some and must not make itself stale.
func Revision(s *reasoning.Session) string {
	sum := sha256.New()
	fmt.Fprintf(sum, "%q", s.ID())
	for _, v := range s.Vertices() {
		if v.Role != reasoning.Outcome || v.Author == reasoning.ByAgent {
			fmt.Fprintln(sum, v.Seq, v.Time, v.Retracted, len(v.Text), v.Text)
		}
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// NewReceipt returns the receipt of an approval that arrives now.
func NewReceipt(a Approval, source string) *Receipt {
	return &Receipt{secrets.Scrub(a), source, time.Now().UnixMilli()}
}

// record returns the record that stores an approval in its session. It takes
// no side on any node: on a review, that is what a [Ruling] is for.
func record(a Approval, source string) reasoning.Record {
	r := NewReceipt(a, source)
	data, _ := json.Marshal(r) // it holds only strings and integers
	text := fmt.Sprintf("%s: %d approved, %d rejected. %s", r.Status, len(r.ApprovedNodes), len(r.Rejections), r.Feedback)
	return reasoning.Add(reasoning.Node{
		ID: ApprovalID, Role: reasoning.Outcome, Vocabulary: reasoning.Atoms, Kind: "approval",
		Author: reasoning.ByPerson, Text: strings.TrimSpace(text), Payload: data,
	})
}

// Latest returns a session's latest approval, of whichever revision, or nil.
func Latest(g *reasoning.Graph) *Receipt {
	if v := g.Vertex(ApprovalID); v != nil {
		return new(payload[Receipt](v))
	}
	return nil
}
