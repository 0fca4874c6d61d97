package xref

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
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

// Support finds a few callers, a test and dependencies for each target, best
// first, with one scan for them all. It leaves out the targets' own code, and
// gives the evidence no ids. What limited the whole search goes to [Index.Notes],
// but for unread, which says whose callers were not all read and limits no proof.
func (x *Index) Support(ctx context.Context, targets []Target) (found []Supported, unread string) {
	const callers, tests, dependencies = 3, 1, 2
	var paths []string
	for _, t := range targets {
		paths = append(paths, t.Path)
	}
	slices.Sort(paths)
	paths = slices.Compact(paths)
	budget := supportBudget
	if slices.ContainsFunc(paths, func(p string) bool { return x.resolverOf(p) != nil && x.resolverOf(p).Rules().Dynamic }) {
		budget = wholeFileBudget
	}
	budget = min(budget+supportPerFile*len(paths), maxSupportBudget)
	q := x.newQuery(ctx, budget*3/4, paths...)
	q.loadAll(slices.DeleteFunc(paths, func(p string) bool { return x.resolverOf(p) == nil || !x.Exists(p) }))

	places := make([]*place, len(targets))
	byDef := map[Def]*subject{}
	var subjects []*subject
	var unparsed []*place
	for i, t := range targets {
		at, err := q.locate(t.Path, t.Range)
		if err != nil {
			continue // such as a deleted file
		}
		if places[i] = at; at.source == nil {
			unparsed = append(unparsed, at)
		}
		for _, d := range at.defs {
			if byDef[d] == nil {
				byDef[d] = newSubject(d)
				byDef[d].perFile = quota{callers + 1, tests + 1}
				// Only its own file calls a test.
				if len(subjects) < maxSupported && !inTest(d.Source, d.Node) {
					subjects = append(subjects, byDef[d])
				} else {
					q.examine(byDef[d], d.Source)
				}
			}
		}
	}
	if len(subjects) == maxSupported {
		q.Omit("other files were searched for the uses of the first %d changed definitions only", maxSupported)
	}
	q.search(subjects, quota{callers, tests}, true)
	byText := q.textUsage(unparsed)
	q.budget += budget / 4
	q.seekDeclarers(places...)

	found = make([]Supported, len(targets))
	var capped []string
	for i, at := range places {
		if at == nil {
			continue
		}
		var u usage
		var own []*subject
		for _, d := range at.defs {
			if own = append(own, byDef[d]); byDef[d].unparsed > 0 && byDef[d].have.callers < callers {
				capped = append(capped, d.Name)
			}
		}
		if u = usageOf(own); at.source == nil {
			u, byText = byText[0], byText[1:]
		}
		audience := audienceOf(own, u)
		b := q.newBundle(maxItems, packets.Evidence{Path: at.path, StartLine: at.extent.Start, Content: strings.Repeat("\n", at.extent.Len()-1)})
		u.callers = b.take(u.callers, callers)
		u.guesses = b.take(u.guesses, callers-1-len(b.items))
		u.tests = b.take(u.tests, tests)
		b.take(q.dependencies(at, dependencies), dependencies)
		b.focus(q.namedOn(at, targets[i].Focus, targets[i].Names))
		found[i].Found = b.found(u.callers, u.guesses, u.tests)
		found[i].MoreCallers, found[i].Audience = found[i].MoreCallers || u.capped, audience
	}
	if capped != nil {
		unread = "not every file that names " + someOf(capped) + " was parsed; `tracecheck evidence` looks further"
	}
	x.Note(q.limits()...)
	return found, unread
}

// someOf spells out the first few of some names.
func someOf(names []string) string {
	const few = 3
	slices.Sort(names)
	if names = slices.Compact(names); len(names) > few {
		return fmt.Sprintf("%s or %s", strings.Join(names[:few], ", "), counted(len(names)-few, "other"))
	}
	return strings.Join(names, ", ")
}
