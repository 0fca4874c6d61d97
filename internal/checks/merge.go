package checks

import (
	"cmp"
	"slices"

	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/packets"
)

// merge keeps one lead for each site: a standalone one, or else the one of
// highest rank. It is a hint only if all were,
// and being one does not affect the choice, on which dismissals depend.
func merge(sites []*site) (kept []*site) {
	slices.SortStableFunc(sites, func(a, b *site) int {
		if a.check.Standalone != b.check.Standalone {
			if a.check.Standalone {
				return -1
			}
			return 1
		}
		return byRank(a, b)
	})
	type place struct {
		path string
		line int
	}
	leads := map[place][]*site{} // under each of its lines, and the negated first line of what it lost
	for _, s := range sites {
		if s.Kind != packets.Lead || s.check.rule || s.Blocking {
			kept = append(kept, s)
			continue
		}
		var places []place
		for line := s.Range.Start; line <= s.Range.End; line++ {
			places = append(places, place{s.Path, line})
		}
		if s.finding.Removed.Ok() {
			places = append(places, place{s.Path, -s.finding.Removed.Line()})
		}
		var winner *site
		for _, at := range places {
			if i := slices.IndexFunc(leads[at], s.sharesSite); i >= 0 && winner == nil && !s.check.Standalone {
				winner = leads[at][i]
			}
		}
		if winner != nil {
			winner.Rank, winner.Removed = max(winner.Rank, s.Rank), cmp.Or(winner.Removed, s.Removed)
			winner.Hint = winner.Hint && s.Hint
			continue
		}
		kept = append(kept, s)
		for _, at := range places {
			leads[at] = append(leads[at], s)
		}
	}
	return kept
}

// sharesSite decides for two leads that share a line, or lost the same one.
func (s *site) sharesSite(other *site) bool {
	a, b := s.finding.Node, other.finding.Node
	if !a.Ok() || !b.Ok() {
		return s.Detail == other.Detail
	}
	return a.Line() == b.Line() && (a.Contains(b) || b.Contains(a))
}

// foldSweeps makes one lead of the same removal at three or more places in a
// file, and ranks it lower: so even an edit was probably meant.
func foldSweeps(sites []*site) []*site {
	const sweep = 3
	groups := map[[3]string][]*site{}
	for _, s := range sites {
		if s.Kind == packets.Lead && s.finding.Removed.Ok() && !s.check.Standalone {
			key := [3]string{s.Path, s.Check, code.Squeeze(s.Removed)}
			groups[key] = append(groups[key], s)
		}
	}
	folded := map[*site]bool{}
	for _, group := range groups {
		if len(group) < sweep {
			continue
		}
		group[0].Rank /= 2
		for _, s := range group[1:] {
			group[0].Related = append(group[0].Related, packets.Place{Path: s.Path, Line: s.Range.Start})
			folded[s] = true
		}
	}
	return slices.DeleteFunc(sites, func(s *site) bool { return folded[s] })
}
