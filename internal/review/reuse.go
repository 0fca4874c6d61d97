package review

import (
	"slices"

	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// Upholds reports whether an earlier report on the same snapshot still stands.
// A snapshot covers neither the outcomes in the log nor the evidence that later
// rounds gathered. It does not change r.
func (p *Prepared) Upholds(r *report.Report) bool {
	book := p.service.openBook(p.repo, Judging{NoLog: true})
	defer book.Close()
	now := slices.Clone(r.Decisions)
	p.annotate(book, now)
	return slices.EqualFunc(r.Decisions, now, func(was, is verify.Decision) bool {
		for i, round := range was.Rounds {
			moved := func(e packets.Evidence) bool { return (i > 0 || e.Tier == packets.Named) && p.finder.Differs(e) }
			if slices.ContainsFunc(round.Evidence, moved) {
				return false
			}
		}
		a, b := was.CalibratedProbability, is.CalibratedProbability
		return was.Dismissed == is.Dismissed && (a == b || a != nil && b != nil && *a == *b)
	})
}
