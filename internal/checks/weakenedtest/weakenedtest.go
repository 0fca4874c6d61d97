// Package weakenedtest finds tests that a change deleted, skipped or loosened.
package weakenedtest

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is weakened-test.
var Check = &checks.Check{
	ID:      "weakened-test",
	Kind:    packets.Lead,
	Summary: "A test was deleted, skipped or loosened, while what it tests remains.",
	Doc: `A test is loosened when it loses an assertion, or when one becomes vague, cannot
fail or has its failure caught, or when the test is now expected to fail. It is
also skipped when its file takes a name that the usual runners do not collect. The
check reads every language that has a grammar.

It stays quiet when a test moves to a file that is run or imported, when it is
renamed or replaced, when a skip has a condition, when only an expected value
changes, and when the test names something that the change removes.`,
	AnyText:   true,
	Tests:     true,
	Tampering: true,
	Rank:      0.5,
	Run:       run,
}

func run(p *checks.Pass) {
	gone := sync.OnceValue(func() map[string]bool { return removedNames(p.Files) })
	obsolete := func(n syntax.Node) bool {
		return slices.ContainsFunc(lang.Names(n.Text()), func(name string) bool { return gone()[name] })
	}
	for _, f := range pairTests(p) {
		reportDeleted(p, f, obsolete)
		reportStranded(p, f)
		if f.New.Tree == nil {
			continue
		}
		reportSkipped(p, f)
		for _, t := range f.after {
			if t.twin == nil {
				continue
			}
			finding, ok := inverted(t)
			if !ok && !t.untouched() && !t.off().Ok() {
				finding, ok = loosened(f.File, t, obsolete)
			}
			if ok {
				p.CountTest(checks.WeakenedTest{Path: f.Path, Line: t.node.Line(), Name: t.name, How: checks.TestLoosened})
				p.Report(f.File, finding)
			}
		}
	}
}

// reportDeleted makes one finding of all the tests that a file lost.
func reportDeleted(p *checks.Pass, f *suite, obsolete func(syntax.Node) bool) {
	var lost []*test
	explained := 0
	for _, t := range f.before {
		if !t.deleted() || t.parent != nil && t.parent.deleted() {
			continue
		}
		p.CountTest(checks.WeakenedTest{Path: f.Path, Line: t.node.Line(), Name: t.name, How: checks.TestDeleted})
		if t.off().Ok() || obsolete(t.node) {
			explained++
		} else {
			lost = append(lost, t)
		}
	}
	// Where most went with their subject or were rewritten, so were the rest.
	if len(lost) <= explained || f.isReworked() {
		return
	}
	p.Report(f.File, checks.Finding{
		Removed:    lost[0].node,
		Detail:     string(checks.TestDeleted),
		Hypothesis: fmt.Sprintf("The change deletes %s, so behaviour that is still required may now go untested.", list(lost)),
		Reproduce:  "Put the tests back and run them.",
	})
}

// reportSkipped makes one finding for each mark that turns tests off.
func reportSkipped(p *checks.Pass, f *suite) {
	var marks []syntax.Node
	byMark := map[syntax.Node][]*test{}
	for _, t := range f.after {
		if t.twin == nil || t.untouched() && !t.mark.Ok() && !t.only.Ok() {
			continue
		}
		mark := t.off()
		if !mark.Ok() || t.twin.off().Ok() {
			continue
		}
		p.CountTest(checks.WeakenedTest{Path: f.Path, Line: t.node.Line(), Name: t.name, How: checks.TestSkipped})
		if byMark[mark] = append(byMark[mark], t); len(byMark[mark]) == 1 {
			marks = append(marks, mark)
		}
	}
	for _, mark := range marks {
		p.Report(f.File, checks.Finding{
			Node:       mark,
			Hypothesis: fmt.Sprintf("%s turns off %s, which may hide a failure in behaviour that is still required.", code.Show(mark), list(byMark[mark])),
			Reproduce:  "Take it out and run the tests.",
		})
	}
}

func list(tests []*test) string {
	const long = 80
	name := "`" + strings.ReplaceAll(tests[0].name, "`", "'") + "`"
	switch {
	case len(name) > long && len(tests) == 1:
		return "a test"
	case len(name) > long:
		return fmt.Sprintf("%d tests", len(tests))
	case len(tests) == 1:
		return "the test " + name
	}
	return fmt.Sprintf("the test %s and %d more", name, len(tests)-1)
}

// removedNames holds the names that the change takes out of code other than tests.
func removedNames(files []*checks.File) map[string]bool {
	gone := map[string]bool{}
	files = slices.DeleteFunc(slices.Clone(files), func(f *checks.File) bool { return lang.IsTest(f.Path) || !f.Language.IsSource() })
	for _, file := range files {
		tree := file.Old.Tree
		for _, hunk := range file.Hunks {
			for line := hunk.Before.Start; line <= hunk.Before.End; line++ {
				if tree == nil || !tree.InTest(line) {
					addNames(gone, file.Old.Line(line))
				}
			}
		}
	}
	for _, file := range files {
		for _, name := range lang.Names(file.After) {
			delete(gone, name)
		}
	}
	return gone
}

// addNames leaves out comments, and the words that any test may hold.
func addNames(names map[string]bool, line string) {
	const common = `assert expect require self this true false True False None null undefined return const await async void
func function test error Error string else with from import class static public final throw throws raise catch except length`
	if line = strings.TrimSpace(line); strings.HasPrefix(line, "//") || strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "* ") {
		return
	}
	for _, name := range lang.Names(line) {
		if len(name) > 3 && !code.Mentions(common, name) {
			names[name] = true
		}
	}
}
