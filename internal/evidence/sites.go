package evidence

import (
	"context"
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

const (
	// maxRelated is how many of a candidate's related places are quoted.
	maxRelated = 8
	// relatedLead is the most lines shown above a related place, for its guards.
	relatedLead, relatedTail = 20, 6
	maxRelatedBytes          = 4000
)

// UnseenCallers keeps guards in the callers shown from passing for guards in all.
const UnseenCallers = "There may be more callers than those shown."

// Survey is what one pass over the repository found for a change's candidates.
type Survey struct {
	Sites []packets.Site
	// Audiences tells who uses each function that is screened.
	Audiences []xref.Audience
	// Unread, if set, says whose callers were not all read.
	Unread string
}

// Survey finds the callers and tests of the code that holds the candidates, and
// that many definitions of the names on its changed lines.
func (f *Finder) Survey(ctx context.Context, change *collect.Change, candidates []packets.Candidate, definitions int) Survey {
	var sites []packets.Site
	var audiences []xref.Audience
	outlines, hunks := map[string]*syntax.Outline{}, map[string][]collect.Hunk{}
	for _, file := range change.Files {
		if parsed := f.Parses.Parse(file.Path, file.After); parsed != nil {
			outlines[file.Path], hunks[file.Path] = parsed.Outline(), file.Hunks
		}
	}
	type key struct {
		path  string
		scope collect.Range
	}
	var targets []xref.Target
	var supported []int // the site of each target
	targetOf, screened := map[key]int{}, map[key]bool{}
	for _, c := range candidates {
		k := key{c.Path, c.Scope}
		screened[k] = screened[k] || c.Kind == packets.Screen
		if _, seen := targetOf[k]; !seen {
			site := packets.Site{Path: c.Path, Scope: c.Scope}
			if targetOf[k] = -1; outlines[c.Path] != nil {
				for fn := outlines[c.Path].Enclosing(c.Scope.End); fn != nil && !site.Function; fn = fn.Parent {
					site.Function = fn.End == c.Scope.End && fn.Start >= c.Scope.Start
				}
				targetOf[k], supported = len(targets), append(supported, len(sites))
				targets = append(targets, xref.Target{Path: c.Path, Range: c.Scope, Focus: edited(hunks[c.Path], c.Scope), Names: definitions})
			}
			sites = append(sites, site)
		}
		if i := targetOf[k]; i >= 0 && c.Kind != packets.Screen {
			targets[i].Focus = slices.Insert(targets[i].Focus, 0, c.Range)
		}
	}
	support, unread := f.Index.Support(ctx, targets)
	for i, found := range support {
		site := &sites[supported[i]]
		if found.Audience != nil && site.Function && screened[key{site.Path, site.Scope}] {
			audiences = append(audiences, *found.Audience)
		}
		site.Support = f.Quote(found.Evidence)
		hidden := len(site.Support) < len(found.Evidence) ||
			slices.ContainsFunc(site.Support, func(e packets.Evidence) bool { return e.Role == packets.Caller && e.Tier == packets.Aside })
		if found.MoreCallers || hidden {
			site.Unseen = []string{UnseenCallers}
		}
	}
	return Survey{sites, audiences, unread}
}

// edited lists the lines of scope that were added, or that follow a removal.
func edited(hunks []collect.Hunk, scope collect.Range) (lines []collect.Range) {
	first, _ := slices.BinarySearchFunc(hunks, scope.Start, func(h collect.Hunk, line int) int { return max(h.After.End, h.After.Start) - line })
	for _, h := range hunks[first:] {
		if h.After.Start > scope.End {
			break
		}
		lines = append(lines, collect.Range{Start: max(h.After.Start, scope.Start), End: min(max(h.After.End, h.After.Start), scope.End)})
	}
	return lines
}

// Claims turns a set's dossiers into claims.
func (f *Finder) Claims(set *packets.Set) (claims []verify.Claim) {
	for _, d := range set.Dossiers {
		claims = append(claims, f.claim(d))
	}
	return claims
}

// claim puts the other places that a candidate concerns right after its own
// code, since its hypothesis is about them.
func (f *Finder) claim(d packets.Dossier) verify.Claim {
	evidence := d.Evidence
	at := slices.IndexFunc(evidence, func(e packets.Evidence) bool { return e.Role != packets.Implementation })
	if at < 0 {
		at = len(evidence)
	}
	for i, place := range d.Candidate.Related[:min(len(d.Candidate.Related), maxRelated)] {
		holder := slices.IndexFunc(evidence, func(e packets.Evidence) bool {
			return e.Path == place.Path && e.Tier != packets.Named && e.Range().Contains(place.Line)
		})
		if holder >= 0 {
			evidence[holder].Tier = packets.Core
		} else if e, ok := f.around(place); ok {
			e.ID = fmt.Sprintf("r%d", i+1)
			evidence, at = slices.Insert(evidence, at, e), at+1
		}
	}
	return verify.Claim{Candidate: d.Candidate, Evidence: evidence, Packet: d.Packet, Unseen: d.Unseen}
}

// around quotes a place with the lines of its function that lead up to it.
func (f *Finder) around(place packets.Place) (packets.Evidence, bool) {
	file, err := f.File(place.Path)
	if err != nil || place.Line < 1 || file.PastEnd(place.Line) != nil {
		return packets.Evidence{}, false
	}
	window := collect.Range{Start: place.Line - 2, End: place.Line + 2}
	if parsed := f.Parses.Parse(place.Path, file.whole); parsed != nil {
		if fn := parsed.Outline().Enclosing(place.Line); fn != nil {
			window = collect.Range{Start: max(fn.Start, place.Line-relatedLead), End: min(fn.End, place.Line+relatedTail)}
		}
	}
	e, ok := f.Cut(place.Path, window, packets.Caller)
	e.Line = place.Line
	return e, ok && len(e.Content) <= maxRelatedBytes
}
