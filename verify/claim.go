// Package verify puts claims about code, with their evidence, before a judge.
//
// [Run] decides each claim by its kind. A proven claim is supported and never
// sent. A lead or a proposed claim gets a verdict, an impact and the kind of evidence that is
// missing; while it stays undecided, a [Gatherer] may add that evidence twice.
// A screen gets one yes-or-no question, and only a suspect one goes on to have
// a line and a mechanism picked from options that we supply, and is then
// verified like a lead.
//
// Answers are stored raw, and [Raw.Gate] turns them into a verdict as a
// separate step. No verdict is ever sent back to the judge. The result depends
// on the answers alone, never on the order in which they arrive.
package verify

import (
	"context"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
)

// Claim is a candidate and the evidence that it is judged on.
type Claim struct {
	Candidate packets.Candidate
	// Evidence is best redacted already, as only a whole file shows every secret.
	// It starts with the code that the claim is about and ends with what matters least.
	Evidence []packets.Evidence
	// Packet names the widest group with which the claim may share a request.
	Packet string
	// Unseen describes evidence that is known to be absent.
	Unseen []string
	// Digest, if set, is the decision's EvidenceDigest, whatever the judge reads.
	Digest string
}

// Gatherer finds more evidence for an undecided claim. It must be safe for
// concurrent use.
type Gatherer interface {
	// Gather returns redacted evidence of the wanted kind that the claim does
	// not have yet, best first.
	Gather(ctx context.Context, claim Claim, want Missing) []packets.Evidence
}

// Options configures [Run], [Estimate] and [Requests].
type Options struct {
	// Task says what the code is meant to do: a change's purpose, or a contract.
	Task string
	// Context is background on the repository.
	Context string
	// Review says that the claims concern one change. They may then share
	// requests, and the judge is asked whether the change introduced each one.
	Review bool
	// Trim lets supporting evidence be left out of a request that would be too
	// long. Review implies it.
	Trim bool
	// Budget bounds all rounds. [Run] takes what it spends out of it.
	Budget *judge.Budget
	// Partial judges the likeliest claims when not all fit in the budget.
	// Without it, nothing is then sent.
	Partial  bool
	Gatherer Gatherer    // nil: every claim gets one round
	Cache    judge.Cache // nil: always ask
	// Progress is called after each request, never concurrently. The total grows
	// as follow-ups become necessary.
	Progress func(done, total int)
}

// Result is what [Run] decided, and what it could not.
type Result struct {
	// Decisions are in the order of the claims. A screen has one only if it was
	// suspect and did not repeat another finding.
	Decisions []Decision
	// Unreviewed lists the claims whose judging was cut short, in order. Each also
	// has its last decision, unless it is a screen that had none.
	Unreviewed []Gap
	// Screened counts the screens that the judge answered.
	Screened int
	// Models lists the models that answered, sorted, cached answers included. It
	// is empty if nothing was answered.
	Models []string
	Usage  judge.Usage
	// Failed counts the requests that failed.
	Failed int
}

// Gap is a claim that was not fully judged.
type Gap struct {
	Candidate packets.Candidate
	Packet    string
	Reason    collect.Reason // over-budget, blocked, provider-error or too-large
	Err       error          // the cause; nil when over budget
}

// Forecast is what [Run] would spend. The minimum is the first round; the
// maximum has every screen suspect and every claim undecided, within the budget.
type Forecast struct {
	Requests    int
	MaxRequests int
	Tokens      int
	MaxTokens   int
	Bytes       int // of the first round's state and questions
	Cached      int // claims whose first round needs no request
	// OverBudget says that the first round alone exceeds the budget.
	// Requests, Tokens and Bytes then describe that whole round.
	OverBudget bool
}
