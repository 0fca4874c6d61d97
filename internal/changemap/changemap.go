// Package changemap sums a change up for a person who is about to review it.
package changemap

import (
	"cmp"
	"path"
	"slices"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/manifest"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

// maxCallers is how many of a function's callers are listed.
const maxCallers = 20

// Of maps a change from what the checks raised, and from the audience of each
// function that they screened.
func Of(change *collect.Change, index *xref.Index, raised checks.Result, audiences []xref.Audience) report.Map {
	m := report.Map{Names: names(change, index), Dependencies: dependencies(change), Functions: functions(change, withLeftBehind(change, raised.Candidates, audiences))}
	for _, how := range []checks.Weakening{checks.TestDeleted, checks.TestSkipped, checks.TestLoosened} {
		for _, t := range raised.Tests {
			if t.How == how {
				m.Tests = append(m.Tests, report.MapTest{MapEntry: entry(t.Name, t.Path, t.Line), Change: string(how)})
			}
		}
	}
	return m
}

func entry(name, path string, line int) report.MapEntry {
	return report.MapEntry{Name: name, Place: packets.Place{Path: path, Line: line}}
}

// functions puts first those that other code calls and no test names, and then
// the most called.
func functions(change *collect.Change, audiences []xref.Audience) (list []report.MapFunction) {
	hunks := map[string][]collect.Hunk{}
	for _, f := range change.Files {
		hunks[f.Path] = f.Hunks
	}
	for _, a := range audiences {
		f := report.MapFunction{MapEntry: entry(a.Name, a.Path, a.Line), Callers: []packets.Place{}, MoreCallers: a.More, Untested: !a.Tested}
		for _, at := range a.Callers {
			written := slices.ContainsFunc(hunks[at.Path], func(h collect.Hunk) bool { return h.After.Contains(at.Line) })
			if len(f.Callers) == maxCallers || !change.Sendable(at.Path) {
				f.MoreCallers = true
			} else if !written && !slices.Contains(f.Callers, at) {
				f.Callers = append(f.Callers, at)
			}
		}
		list = append(list, f)
	}
	risk := func(f report.MapFunction) int {
		n := 2 * len(f.Callers)
		if f.Untested {
			n += 1 + min(n, 1)*2*maxCallers
		}
		return n
	}
	slices.SortStableFunc(list, func(a, b report.MapFunction) int { return risk(b) - risk(a) })
	return list
}

// names lists the public names that are removed, and then those that are changed.
// One that moved within its folder is neither.
func names(change *collect.Change, index *xref.Index) (list []report.MapName) {
	type key struct{ folder, extension, name string }
	keyOf := func(file, name string) key { return key{path.Dir(file), path.Ext(file), name} }
	now, was := map[key][]report.MapEntry{}, map[string][]xref.PublicName{}
	signatures := map[key][]string{}
	for _, f := range change.Files {
		if len(f.Hunks) == 0 {
			continue
		}
		after, known := index.Surface(f.Path, f.After)
		if !known {
			continue
		}
		was[f.Path], _ = index.Surface(f.BasePath(), f.Before)
		for _, n := range after {
			k := keyOf(f.Path, n.Name)
			now[k], signatures[k] = append(now[k], entry(n.Name, f.Path, n.Line)), append(signatures[k], n.Signature)
		}
	}
	listed := map[key]bool{}
	for _, f := range change.Files {
		for _, n := range was[f.Path] {
			k := keyOf(f.Path, n.Name)
			// A removed type stands for its members.
			owner := keyOf(f.Path, n.Name[:len(n.Name)-len(path.Ext(n.Name))])
			switch {
			case listed[k] || slices.Contains(signatures[k], n.Signature):
				continue
			case now[k] != nil:
				list = append(list, report.MapName{MapEntry: now[k][0], Change: "changed"})
			case !listed[owner] || now[owner] != nil:
				list = append(list, report.MapName{MapEntry: entry(n.Name, f.BasePath(), n.Line), Change: "removed"})
			}
			listed[k] = true
		}
	}
	slices.SortStableFunc(list, func(a, b report.MapName) int { return cmp.Compare(b.Change, a.Change) })
	return list
}

func dependencies(change *collect.Change) (list []report.MapDependency) {
	for _, f := range change.Files {
		before, unreadable := manifest.Read(f.Path, f.Before)
		after, err := manifest.Read(f.Path, f.After)
		if unreadable != nil || err != nil {
			continue
		}
		known := map[string]bool{}
		for _, d := range before.Dependencies {
			known[d.Name] = true
		}
		for _, d := range after.Dependencies {
			if !known[d.Name] && !d.Indirect {
				known[d.Name], list = true, append(list, report.MapDependency{Name: d.Name, Version: d.Version, Path: f.Path})
			}
		}
	}
	return list
}
