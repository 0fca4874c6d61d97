package review

import (
	"context"
	"slices"

	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/mechanism"
	"github.com/tracecheck/tracecheck/internal/propose"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// dismissTwins carries a dismissal between a lead and a proposed claim on one
// line that are the same kind of mistake. A review shows them as one finding, so
// whichever was dismissed, the other would be that finding again in new words.
func (p *Prepared) dismissTwins(book *logbook.Book, decisions []verify.Decision) {
	for i, d := range decisions {
		switch {
		case d.Dismissed || d.Blocking || d.Status == verify.NotSupported || d.Kind == packets.Proven:
		case d.Kind == packets.Proposed:
			twins := slices.DeleteFunc(slices.Clone(p.claims), func(c verify.Claim) bool {
				return c.Candidate.Kind != packets.Lead || !c.Candidate.Repeats(d.Candidate) ||
					!slices.Contains(mechanism.Of(c.Candidate), d.Detail) // never one of several siblings
			})
			leads, _ := verify.Run(context.Background(), nil, twins, verify.Options{}) // it cannot fail with no judge
			p.applyOutcomes(book, leads.Decisions)
			decisions[i].Dismissed = slices.ContainsFunc(leads.Decisions, func(lead verify.Decision) bool { return lead.Dismissed })
		case d.Range.Len() > 0:
			dismissed := p.dismissedAt(book, p.finder.Digest(d.Path, d.Range.Start))
			decisions[i].Dismissed = propose.Among(dismissed, p.finder, d.Candidate)
		}
	}
}
