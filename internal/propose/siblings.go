package propose

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/lang"
)

// Siblings are different claims with one line and mechanism. Each has a number
// after its mechanism and a lone claim has none, so dismissing either sort never
// hides the other.

// sameDefect reports whether two claims with one line and mechanism say the same:
// one input sets both off, or one edit mends both.
func sameDefect(a, b claim) bool {
	return a.Fix != "" && evidence.Squeeze(a.Fix) == evidence.Squeeze(b.Fix) ||
		strings.EqualFold(cmp.Or(a.Trigger, a.Result), cmp.Or(b.Trigger, b.Result))
}

// details gives the Detail of each claim with one line and mechanism. A claim
// keeps that of the earlier finding which it most resembles.
func (p *Plan) details(group []claim) []string {
	const alike = 0.3
	first := group[0]
	var earlier []finding
	p.opts.Store.Load(findingsKey(first.Path), &earlier)
	earlier = slices.DeleteFunc(earlier, func(f finding) bool {
		return !strings.HasPrefix(f.Mechanism+" ", first.Mechanism+" ") || p.candidate(first.Path, first.Line, f.Mechanism).Fingerprint != f.Fingerprint
	})
	type pair struct {
		claim  int
		detail string
		score  float64
	}
	var pairs []pair
	taken := map[string]bool{}
	for _, f := range earlier {
		taken[f.Mechanism] = true
		for i, c := range group {
			if score := resemblance(c.sentence(), f.Sentence); score >= alike {
				pairs = append(pairs, pair{i, f.Mechanism, score})
			}
		}
	}
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.score, a.score) })
	details := make([]string, len(group))
	for _, match := range pairs {
		if details[match.claim] == "" && !slices.Contains(details, match.detail) {
			details[match.claim] = match.detail
		}
	}
	if len(group) == 1 {
		return []string{cmp.Or(details[0], first.Mechanism)}
	}
	for i := range details {
		for number := 1; details[i] == ""; number++ {
			if detail := fmt.Sprint(first.Mechanism, " ", number); !taken[detail] {
				details[i], taken[detail] = detail, true
			}
		}
	}
	return details
}

// resemblance is the share of two sentences' words that both have.
func resemblance(a, b string) float64 {
	ours, theirs := lang.Words(a), lang.Words(b)
	all := slices.Compact(slices.Sorted(slices.Values(slices.Concat(ours, theirs))))
	shared := 0
	for _, word := range all {
		if slices.Contains(ours, word) && slices.Contains(theirs, word) {
			shared++
		}
	}
	return float64(shared) / float64(max(len(all), 1))
}
