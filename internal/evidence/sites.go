package evidence

import (
	"context"
	"fmt"
	"maps"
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

// Survey gathers the evidence for a change's candidates. It belongs to one goroutine.
type Survey struct {
	// Sites describes each scope that holds a candidate.
	Sites []packets.Site

	finder      *Finder
	supporter   *xref.Supporter
	definitions int
	files       map[string]collect.File
	outlines    map[string]*syntax.Outline
	siteOf      map[scope]int
	audiences   map[int]xref.Audience // by site
}

type scope struct {
	path  string
	lines collect.Range
}

// Survey starts one that gives each site that many definitions of the names on its changed lines.
func (f *Finder) Survey(ctx context.Context, change *collect.Change, definitions int) *Survey {
	s := &Survey{
		finder: f, supporter: f.Index.Supporter(ctx), definitions: definitions,
		files: map[string]collect.File{}, outlines: map[string]*syntax.Outline{},
		siteOf: map[scope]int{}, audiences: map[int]xref.Audience{},
	}
	for _, file := range change.Files {
		s.files[file.Path] = file
	}
	return s
}

// Add finds the callers and tests of the code that holds the candidates. It passes
// over a screen that it has seen, and searches further for any other candidate.
func (s *Survey) Add(candidates []packets.Candidate) {
	var targets []xref.Target
	targetOf, screened := map[scope]int{}, map[scope]bool{}
	for _, c := range candidates {
		at := scope{c.Path, c.Scope}
		_, known := s.siteOf[at]
		_, targeted := targetOf[at]
		if screened[at] = screened[at] || c.Kind == packets.Screen; known && !targeted && c.Kind == packets.Screen {
			continue
		}
		outline := s.outline(c.Path)
		if !known {
			s.siteOf[at], s.Sites = len(s.Sites), append(s.Sites, packets.Site{Path: c.Path, Scope: c.Scope, Function: isFunction(outline, c.Scope)})
		}
		if outline == nil {
			continue
		}
		if !targeted {
			focus := edited(s.files[c.Path].Hunks, c.Scope)
			targetOf[at], targets = len(targets), append(targets, xref.Target{Path: c.Path, Range: c.Scope, Focus: focus, Names: s.definitions})
		}
		if t := &targets[targetOf[at]]; c.Kind != packets.Screen {
			t.Focus = slices.Insert(t.Focus, 0, c.Range)
		}
	}
	if targets == nil {
		return
	}
	for i, found := range s.supporter.Support(targets) {
		at := scope{targets[i].Path, targets[i].Range}
		site := &s.Sites[s.siteOf[at]]
		if found.Audience != nil && site.Function && screened[at] {
			s.audiences[s.siteOf[at]] = *found.Audience
		}
		site.Support, site.Unseen = s.finder.Quote(found.Evidence), nil
		hidden := len(site.Support) < len(found.Evidence) ||
			slices.ContainsFunc(site.Support, func(e packets.Evidence) bool { return e.Role == packets.Caller && e.Tier == packets.Aside })
		if found.MoreCallers || hidden {
			site.Unseen = []string{UnseenCallers}
		}
	}
}

// Audiences tells who uses each function that is screened.
func (s *Survey) Audiences() (audiences []xref.Audience) {
	for _, site := range slices.Sorted(maps.Keys(s.audiences)) {
		audiences = append(audiences, s.audiences[site])
	}
	return audiences
}

// Unread says whose callers were not all read, if any.
func (s *Survey) Unread() string { return s.supporter.Unread() }

// outline is nil unless path is a changed file with a tree.
func (s *Survey) outline(path string) *syntax.Outline {
	known, ok := s.outlines[path]
	if file, changed := s.files[path]; changed && !ok {
		if parsed := s.finder.Parses.Parse(path, file.After); parsed != nil {
			known = parsed.Outline()
		}
		s.outlines[path] = known
	}
	return known
}

func isFunction(outline *syntax.Outline, lines collect.Range) bool {
	if outline == nil {
		return false
	}
	fn := outline.Enclosing(lines.End)
	for fn != nil && (fn.End != lines.End || fn.Start < lines.Start) {
		fn = fn.Parent
	}
	return fn != nil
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
