package weakenedtest

import (
	"slices"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
)

// suite is a changed file with its tests.
type suite struct {
	*checks.File
	before, after []*test
}

// pairTests finds the tests of the changed files, and gives each its twin: the
// test of the same name, or else one that reads much the same, in any file.
func pairTests(p *checks.Pass) (suites []*suite) {
	holdsTests := func(f *checks.File) bool {
		marked := f.Language.Tests.Marks != nil && (code.ContainsAny(f.After, "test] test(") || code.ContainsAny(f.Before, "test] test("))
		return lang.Of(f.BasePath()).Parsed() && (!lang.IsFixture(f.Path) || strands(f.BasePath(), f.Path)) && (lang.IsTest(f.Path) || lang.IsTest(f.BasePath()) || marked)
	}
	if !slices.ContainsFunc(p.Files, func(f *checks.File) bool { return f.Before != "" && holdsTests(f) }) {
		return nil
	}
	var before, after []*test
	var unread []*checks.File
	for _, f := range p.Files {
		if lang.IsTest(f.Path) && f.Language.IsSource() && (f.New.Tree == nil || f.New.Tree.HasErrors()) {
			unread = append(unread, f)
		}
		old, now, testFile := f.Old.Tree, f.New.Tree, lang.IsTest(f.Path)
		switch {
		case !holdsTests(f):
			continue
		case strands(f.BasePath(), f.Path):
			// The new name may belong to no language, and a file that was only renamed has no trees.
			if testFile = lang.IsTest(f.BasePath()); now == nil {
				old, now = p.Cache.Parse(f.BasePath(), f.Before), p.Cache.Parse(f.BasePath(), f.After)
			}
		case f.Kind == collect.Deleted || !f.Language.Parsed():
			old = p.Cache.Parse(f.BasePath(), f.Before)
		case f.New.Tree == nil || f.New.Tree.HasErrors() && old != nil && !old.HasErrors():
			continue
		}
		s := &suite{f, findTests(old, f.BasePath(), lang.IsTest(f.BasePath())), findTests(now, f.Path, testFile)}
		pairBy(s.before, s.after, func(t *test) string { return t.group + "\n" + t.name + "\n" + t.node.Text() })
		pairBy(s.before, s.after, func(t *test) string { return t.group + "\n" + t.name })
		pairBy(s.before, s.after, func(t *test) string { return t.name })
		suites, before, after = append(suites, s), append(before, s.before...), append(after, s.after...)
	}
	pairBy(before, after, func(t *test) string { return t.name })
	pairAlike(single(before), single(after))
	for _, s := range suites {
		s.markReplaced()
		// A test may have moved to a file that the grammar cannot read.
		for _, t := range single(s.before) {
			t.replaced = t.replaced || slices.ContainsFunc(unread, func(f *checks.File) bool { return code.Mentions(f.After, t.name) })
		}
	}
	return suites
}

func single(tests []*test) []*test {
	return slices.DeleteFunc(slices.Clone(tests), func(t *test) bool { return t.twin != nil })
}

func pairBy(before, after []*test, key func(*test) string) {
	waiting := map[string][]*test{}
	for _, t := range single(after) {
		waiting[key(t)] = append(waiting[key(t)], t)
	}
	for _, t := range single(before) {
		if k := key(t); len(waiting[k]) > 0 {
			t.twin, waiting[k][0].twin, waiting[k] = waiting[k][0], t, waiting[k][1:]
		}
	}
}

// pairAlike pairs tests that share most of their names. An old test whose names
// nearly all live on in a new one was merged into it.
func pairAlike(before, after []*test) {
	const maxPairs, alike, merged = 100_000, 0.7, 0.85
	if len(before) == 0 {
		return
	}
	words := func(t *test) []string { return slices.Compact(slices.Sorted(slices.Values(lang.Names(t.node.Text())))) }
	after = after[:min(len(after), maxPairs/len(before))]
	candidates := make([][]string, len(after))
	for i, t := range after {
		candidates[i] = words(t)
	}
	for _, old := range before {
		own, best := words(old), alike
		for i, t := range after {
			shared := 0.0
			for _, word := range own {
				if _, found := slices.BinarySearch(candidates[i], word); found {
					shared++
				}
			}
			old.replaced = old.replaced || shared >= merged*float64(len(own)-1)
			if score := 2 * shared / float64(len(own)+len(candidates[i])); score > best && t.twin == nil {
				old.twin, best = t, score
			}
		}
		if old.twin != nil {
			old.twin.twin = old
		}
	}
}

// markReplaced marks the lost tests in whose place the change wrote others.
func (s *suite) markReplaced() {
	fresh, lost := single(s.after), single(s.before)
	for _, hunk := range s.Hunks {
		if slices.ContainsFunc(fresh, func(t *test) bool { return hunk.After.Contains(t.node.Line()) }) {
			for _, t := range lost {
				t.replaced = t.replaced || hunk.Before.Contains(t.node.Line())
			}
		}
	}
}

// isReworked reports whether the change wrote or renamed several of the file's tests.
func (s *suite) isReworked() bool {
	const several = 3
	kept := func(t *test) bool { return t.twin != nil && t.twin.name == t.name }
	return len(slices.DeleteFunc(slices.Clone(s.after), kept)) >= several
}
