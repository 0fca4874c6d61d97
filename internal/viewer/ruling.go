package viewer

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tracecheck/tracecheck/reasoning"
)

// A Ruling is a person's word on whether a decision's problem is real.
type Ruling struct {
	Decision string
	Real     bool
	Reason   string
}

var errOutdated = errors.New("the session has changed since this page was drawn, and a newer page has been answered; use that one")

// Accept passes an approval's rulings to rule, and returns the records that
// store it. Nothing that a person has said since is replaced.
func Accept(ctx context.Context, s *reasoning.Session, a Approval, source string, rule func(context.Context, Ruling) error) ([]reasoning.Record, error) {
	latest, revision := Latest(&s.Graph), Revision(s)
	answered := latest != nil && latest.Revision == revision
	if answered && a.Revision != "" && a.Revision != revision {
		return nil, errOutdated
	}
	if source == ByFile {
		ctx = context.WithValue(ctx, madeKey{}, a.made(time.Now()))
	}
	for _, r := range rulings(&s.Graph, a) {
		if err := rule(ctx, r); err != nil {
			return nil, err
		}
	}
	if answered && source == ByFile && a.made(time.Now()).Before(latest.made(time.UnixMilli(latest.ReceivedAt))) {
		return nil, nil
	}
	return []reasoning.Record{record(a, source)}, nil
}

type madeKey struct{}

// MadeAt tells the rule that [Accept] calls when its ruling was saved to a file.
// It is the zero time for one that was made just now.
func MadeAt(ctx context.Context) time.Time {
	made, _ := ctx.Value(madeKey{}).(time.Time)
	return made
}

// made returns when the person sent an approval that had arrived by then.
func (a Approval) made(arrived time.Time) time.Time {
	made, err := time.Parse(time.RFC3339, a.Timestamp)
	if err != nil {
		made = a.saved
	}
	if made.IsZero() || made.After(arrived) {
		return arrived
	}
	return made
}

// rulings returns what an approval newly says about the decisions of a review.
func rulings(g *reasoning.Graph, a Approval) (found []Ruling) {
	rule := func(node string, approved bool, reason string) {
		if v := g.Vertex(node); v != nil && isDecision(v) && !slices.Contains(a.Kept, node) {
			p := payload[logged](v)
			found = append(found, Ruling{p.ID, approved == (p.Status != notSupported), reason})
		}
	}
	for _, node := range a.ApprovedNodes {
		rule(node, true, "")
	}
	for _, r := range a.Rejections {
		rule(r.NodeID, false, r.Feedback)
	}
	return found
}
