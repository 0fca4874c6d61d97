// Package weakenedtest finds a test that now checks less than it did.
package weakenedtest

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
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
	Summary: "A test lost an assertion, had one loosened, or is now skipped.",
	Doc: `It fires when a test that remains has fewer assertions, when an exact assertion
becomes one that most values pass, and when a skip or an only is put on an
existing test.

It stays quiet when the whole test is deleted, when only an expected value
changes, and when the assertion names something that the change removes.`,
	Tests: true,
	Needs: []lang.Role{lang.Call},
	Rank:  0.5,
	Run:   run,
}

const exact, loose = "exact", "loose"

func run(p *checks.Pass) {
	tests := *p
	tests.Files = slices.DeleteFunc(slices.Clone(p.Files), func(f *checks.File) bool { return !lang.IsTest(f.Path) && f.Language.Tests.Marks == nil })
	gone := sync.OnceValue(func() map[string]bool { return removedNames(p.Files) })
	reported := map[*checks.Edit]bool{}
	for d := range tests.Dropped(key) {
		if reported[d.Edit] || d.Function == nil || !d.InTest(d.Function.Start) || !survives(d) ||
			slices.ContainsFunc(lang.Names(d.Node.Text()), func(name string) bool { return gone()[name] }) {
			continue
		}
		finding := checks.Finding{
			Removed:    d.Node,
			Hypothesis: fmt.Sprintf("The test no longer asserts %s, though that behaviour is still required, so it can now pass on broken code.", code.Show(d.Node)),
			Reproduce:  "Put the assertion back and run the test.",
		}
		switch i := slices.IndexFunc(d.Gained, func(n syntax.Node) bool { return loosens(d.Node, n) }); {
		case i >= 0 && !slices.ContainsFunc(d.Gained, func(n syntax.Node) bool { return strength(n) == exact }):
			finding.Node, finding.Rank = d.Gained[i], 0.6
			finding.Hypothesis = fmt.Sprintf("%s became %s, which passes for wrong values that the test should still reject.", code.Show(d.Node), code.Show(d.Gained[i]))
		case assertions(d.Nodes) >= assertions(d.OldNodes) || rewritten(d):
			continue
		}
		reported[d.Edit] = true
		p.Report(d.File, finding)
	}
	for e, n := range tests.NewNodes() {
		if what := disables(n); what != "" && e.InTest(n.Line()) && existed(e, n) {
			site := cmp.Or(n.Slot(lang.Callee), n)
			p.Report(e.File, checks.Finding{
				Node:       site,
				Hypothesis: fmt.Sprintf("%s %s, though the behaviour that was tested is still required.", code.Show(site), what),
				Reproduce:  "Take it out and run the tests.",
			})
		}
	}
}

// strength sorts an assertion, and returns "" for any other node.
func strength(n syntax.Node) string {
	if n.Is(lang.Assert) {
		if b, _ := code.AsBinary(code.Bare(n.Part(0))); b.Operator == "==" {
			return exact
		}
		return loose
	}
	call, ok := code.AsCall(n)
	if _, chained := code.AsMember(n.Parent()); !ok || chained || n.Fills(lang.Object) {
		return ""
	}
	start, _, _ := strings.Cut(strings.TrimPrefix(n.Text(), "self."), "(")
	words := append(lang.Words(start), "")
	switch {
	case start == "require", !code.OneOf(words[0], "assert expect require") && !code.OneOf(start, "t.Error t.Errorf t.Fatal t.Fatalf"):
		return ""
	case !code.HasWord(call.Name, "not ne") && (call.Name == "toBe" || code.HasWord(call.Name, "equal equals eq same exactly with length")):
		return exact
	}
	return loose
}

func key(n syntax.Node) string {
	if strength(n) == "" {
		return ""
	}
	return code.Key(n)
}

func assertions(nodes []syntax.Node) (count int) {
	for _, n := range nodes {
		if strength(n) != "" {
			count++
		}
	}
	return count
}

// loosens reports whether n asks less of the value that old compared exactly.
func loosens(old, n syntax.Node) bool {
	call, _ := code.AsCall(n)
	vague := code.HasWord(call.Name, "defined truthy ok contain contains greater less") || code.HasWord(call.Name, "not") && code.HasWord(call.Name, "nil null none empty")
	if n.Is(lang.Assert) {
		b, isBinary := code.AsBinary(code.Bare(n.Part(0)))
		vague = !isBinary || b.Operator != "=="
	}
	return strength(old) == exact && strength(n) == loose && vague && !code.HasWord(old.Text(), "true false") && slices.ContainsFunc(code.Variables(n), func(v syntax.Node) bool {
		return !code.OneOf(v.Text(), "t self assert require") && code.Mentions(old.Text(), v.Text())
	})
}

// survives reports whether the test that held the assertion is still there.
func survives(d checks.Drop) bool {
	test := code.Function(d.Node)
	return test == d.Twin.Node || !d.Old.Changed(collect.Range{Start: test.Line(), End: test.Line()})
}

// rewritten reports whether the hunk put new code in the assertion's place, or
// also took away what it examined.
func rewritten(d checks.Drop) bool {
	for line := d.Hunk.After.Start; line <= d.Hunk.After.End; line++ {
		if text := strings.TrimSpace(d.New.Line(line)); text != "" && text != "pass" && !strings.HasPrefix(text, "//") && !strings.HasPrefix(text, "#") {
			return true
		}
	}
	return slices.ContainsFunc(code.Variables(d.Node), func(v syntax.Node) bool {
		definition, ok := code.Definition(code.Root(v))
		return ok && d.Old.Changed(checks.Span(definition.Target))
	})
}

// removedNames holds the names that the change takes out of files other than tests.
func removedNames(files []*checks.File) map[string]bool {
	gone := map[string]bool{}
	files = slices.DeleteFunc(slices.Clone(files), func(f *checks.File) bool { return lang.IsTest(f.Path) })
	for _, file := range files {
		for _, hunk := range file.Hunks {
			for _, name := range lang.Names(file.Old.Text(hunk.Before)) {
				gone[name] = len(name) > 3 && !code.HasWord(name, "assert expect require")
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

// disables says what an unconditional skip or only does, or returns "".
func disables(n syntax.Node) string {
	const skips = "turns an existing test off"
	if n.Is(lang.Decorator) {
		name, _, _ := strings.Cut(n.Text(), "(")
		if names := lang.Names(name); slices.ContainsFunc(names, func(name string) bool { return code.OneOf(name, "skip Disabled Ignore ignore") }) {
			return skips
		}
		return ""
	}
	call, _ := code.AsCall(n)
	switch {
	case code.OneOf(call.Callee(), "it.only test.only describe.only"):
		return "turns every other test in the file off"
	case code.OneOf(call.Callee(), "it.skip test.skip describe.skip xit xdescribe") && code.IsString(call.Arg(0)),
		code.OneOf(call.Callee(), "t.Skip t.SkipNow t.Skipf self.skipTest pytest.skip") && code.IsFunction(code.Statement(n).Parent().Parent()):
		return skips
	}
	return ""
}

// existed reports whether the test that n disables was in the baseline.
func existed(e *checks.Edit, n syntax.Node) bool {
	if call, ok := code.AsCall(n); ok && e.Language.Family == lang.Script {
		return call.Name == "only" || strings.Contains(e.Before, call.Arg(0).Text())
	}
	test := e.New.Tree.Outline().Enclosing(n.Line())
	return test != nil && test.Name != "" && code.Mentions(e.Before, test.Name)
}
