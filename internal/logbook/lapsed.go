package logbook

import (
	"slices"

	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/verify"
)

// Lapsed returns those of the annotated decisions that are open, though a person
// last ruled on them by a dismissal. That dismissal rested on other evidence.
func (b *Book) Lapsed(decisions []verify.Decision, shared Dismissals) (lapsed []verify.Decision) {
	open := slices.DeleteFunc(slices.Clone(decisions), func(d verify.Decision) bool { return d.Dismissed || d.Status == verify.NotSupported })
	if len(open) == 0 {
		return nil
	}
	rulings := slices.Clone(shared)
	local, err := b.outcomeRows(`source = ?`, reasoning.ByPerson)
	b.warn(err)
	for _, o := range local {
		if o.Status != verify.NotSupported {
			rulings = append(rulings, o.dismissal())
		}
	}
	slices.SortStableFunc(rulings, func(x, y Dismissal) int { return x.Time.Compare(y.Time) })
	latest := map[string]Dismissal{}
	for _, r := range rulings {
		latest[r.Fingerprint], latest[r.NextFingerprint] = r, r
	}
	for _, d := range open {
		if s, last := subjectOf(d), latest[d.Fingerprint]; s.Dismissible() && last.Result.Dismisses() && last.EvidenceDigest != s.EvidenceDigest {
			lapsed = append(lapsed, d)
		}
	}
	return lapsed
}
