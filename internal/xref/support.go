package xref

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/packets"
)

const (
	// A review may parse supportBudget bytes beyond the changed files, and
	// supportPerFile more for each of those, up to maxSupportBudget. Python and
	// scripts are parsed whole, and so start from wholeFileBudget.
	wholeFileBudget  = 640 << 10
	supportBudget    = 160 << 10
	supportPerFile   = 8 << 10
	maxSupportBudget = 3 << 20
	// maxSupported is how many definitions one review searches other files for.
	maxSupported = 2000
)

// Target is a changed place.
type Target struct {
	Path  string
	Range collect.Range
	// Focus holds the lines that matter most, and Names how many definitions of
	// the names on them are wanted.
	Focus []collect.Range
	Names int
}

// Supported is what was found for a target. Audience is nil unless that is a
// function outside tests.
type Supported struct {
	Found
	Audience *Audience
}

// What a review shows of each target.
const supportCallers, supportTests, supportDependencies = 3, 1, 2

// Supporter finds the evidence for one review's targets. It belongs to one goroutine.
type Supporter struct {
	q     *Query
	byDef map[Def]*subject
	// searched counts the subjects that other files were searched for.
	searched int
}

// Supporter returns one that has found nothing yet.
func (x *Index) Supporter(ctx context.Context) *Supporter {
	return &Supporter{q: x.newQuery(ctx, 0), byDef: map[Def]*subject{}}
}

// Support finds a few callers, a test and dependencies for each target, best
// first, with one scan for them all. It leaves out the targets' own code, and
// gives the evidence no ids. A later call builds on the earlier ones, with half
// the budget. What limited the search goes to [Index.Notes].
func (s *Supporter) Support(targets []Target) []Supported {
	q, budget := s.q, s.load(targets)
	q.budget += budget * 3 / 4
	places := make([]*place, len(targets))
	var unparsed []*place
	for i, t := range targets {
		// A file that cannot be read, such as a deleted one, has no place.
		if at, err := q.locate(t.Path, t.Range); err == nil {
			if places[i] = at; at.source == nil {
				unparsed = append(unparsed, at)
			}
		}
	}
	s.search(places)
	byText := q.textUsage(unparsed)
	q.budget += budget / 4
	q.seekDeclarers(places...)

	found := make([]Supported, len(targets))
	for i, at := range places {
		if at == nil {
			continue
		}
		var own []*subject
		for _, d := range at.defs {
			own = append(own, s.byDef[d])
		}
		u := usageOf(own)
		if at.source == nil {
			u, byText = byText[0], byText[1:]
		}
		found[i].Audience = audienceOf(own, u)
		b := q.newBundle(maxItems, packets.Evidence{Path: at.path, StartLine: at.extent.Start, Content: strings.Repeat("\n", at.extent.Len()-1)})
		u.callers = b.take(u.callers, supportCallers)
		u.guesses = b.take(u.guesses, supportCallers-1-len(b.items))
		u.tests = b.take(u.tests, supportTests)
		b.take(q.dependencies(at, supportDependencies), supportDependencies)
		b.focus(q.namedOn(at, targets[i].Focus, targets[i].Names))
		found[i].Found = b.found(u.callers, u.guesses, u.tests)
		found[i].MoreCallers = found[i].MoreCallers || u.capped
	}
	q.Note(q.limits()...)
	return found
}

// load parses the targets' own files, and returns how many more bytes may be.
func (s *Supporter) load(targets []Target) (budget int) {
	q := s.q
	var paths []string
	for _, t := range targets {
		paths, q.paid[t.Path] = append(paths, t.Path), true
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	budget = q.baseBudget(paths, supportBudget, wholeFileBudget)
	if budget = min(budget+supportPerFile*len(paths), maxSupportBudget); s.searched > 0 {
		budget /= 2
	}
	q.loadAll(slices.DeleteFunc(paths, func(p string) bool { return q.resolverOf(p) == nil || !q.Exists(p) }))
	return budget
}

// search finds the uses of what the places define. Those met before go on from
// where the budget stopped them.
func (s *Supporter) search(places []*place) {
	q, enough := s.q, quota{supportCallers, supportTests}
	var fresh, resumed []*subject
	for _, at := range places {
		if at == nil {
			continue
		}
		for _, d := range at.defs {
			if known := s.byDef[d]; known != nil {
				if known.unread() > 0 && !slices.Contains(resumed, known) {
					for kind, hits := range known.tooDear {
						known.pending[kind], known.tooDear[kind] = append(hits, known.pending[kind]...), nil
					}
					resumed = append(resumed, known)
				}
				continue
			}
			subject := newSubject(d)
			s.byDef[d], subject.perFile = subject, quota{supportCallers + 1, supportTests + 1}
			switch {
			case inTest(d.Source, d.Node): // only its own file calls a test
				q.examine(subject, d.Source)
			case s.searched == maxSupported:
				q.examine(subject, d.Source)
				q.Omit("other files were searched for the uses of the first %d changed definitions only", maxSupported)
			default:
				fresh, s.searched = append(fresh, subject), s.searched+1
			}
		}
	}
	q.search(fresh, enough, true)
	q.pursue(resumed, enough)
	q.order(resumed)
}

// Unread says whose callers were not all read, if any. That limits no proof.
func (s *Supporter) Unread() string {
	var capped []string
	for d, subject := range s.byDef {
		if subject.unread() > 0 && subject.have.callers < supportCallers {
			capped = append(capped, d.Name)
		}
	}
	if capped == nil {
		return ""
	}
	return "not every file that names " + someOf(capped) + " was parsed; `tracecheck evidence` looks further"
}

// someOf spells out the first few of some names.
func someOf(names []string) string {
	const few = 3
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > few {
		return fmt.Sprintf("%s or %s", strings.Join(names[:few], ", "), clip.Count(len(names)-few, "other"))
	}
	return strings.Join(names, ", ")
}
