package xref

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/memtree"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// padding makes a file too large to be shown whole.
var padding = strings.Repeat("# filler filler filler\n", 200)

func shop() memtree.Tree {
	return memtree.Tree{
		"rate.py":            "from base import Meter\nSCALE = 100\n\nclass Rate(Meter):\n    def of(self, hits, total):\n        return clamp(SCALE * hits / total)\n" + padding + "\ndef clamp(x):\n    return lowest(x)\ndef lowest(x): pass\n",
		"base.py":            "class Meter:\n    def of(self, hits, total):\n        'Zero for an empty sample.'\n",
		"show.py":            "from rate import Rate\n\ndef show(runs):\n    if not runs:\n        return\n    print(Rate().of(1, len(runs)))\n",
		"main.py":            "from show import show\ndef main():\n    show([])\n",
		"guide.md":           "# Rates\n\n`of` never fails.\n",
		"tests/test_rate.py": "from rate import Rate\ndef test_of():\n    assert Rate().of(1, 1) == 100\n",
	}
}

func summary(t *testing.T, tree collect.Tree, items []packets.Evidence) (lines []string) {
	t.Helper()
	for _, e := range items {
		text, _ := tree.Read(e.Path)
		if r := e.Range(); strings.Join(strings.Split(text, "\n")[r.Start-1:r.End], "\n") != e.Content {
			t.Errorf("%s:%d is misquoted as %q", e.Path, e.StartLine, e.Content)
		}
		lines = append(lines, strings.TrimSpace(fmt.Sprintf("%s %s:%d-%d %s", e.Role, e.Path, e.StartLine, e.Range().End, e.Link)))
	}
	return lines
}

func evidence(t *testing.T, x *Index, path string, at int) Found {
	t.Helper()
	found, err := x.Evidence(t.Context(), path, line(at))
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func wantNote(t *testing.T, notes []string, part string) {
	t.Helper()
	if !strings.Contains(strings.Join(notes, "\n"), part) {
		t.Errorf("no note says %q: %q", part, notes)
	}
}

func TestEvidenceShowsTheGuardOfACaller(t *testing.T) {
	tree := shop()
	found := evidence(t, index(tree), "rate.py", 6)
	want := []string{
		"implementation rate.py:5-6", "caller show.py:3-6 resolved", "test tests/test_rate.py:2-3 resolved",
		"dependency rate.py:208-209 resolved", "dependency rate.py:2-2 resolved",
	}
	if diff := cmp.Diff(want, summary(t, tree, found.Evidence)); diff != "" || found.Omitted != nil {
		t.Errorf("omitted %q (-want +got):\n%s", found.Omitted, diff)
	}
}

func TestMoreGoesOneStepFurther(t *testing.T) {
	tree := shop()
	x := index(tree)
	have := evidence(t, x, "rate.py", 6).Evidence
	for role, want := range map[packets.Role][]string{
		packets.Caller:     {"caller main.py:2-3 resolved"},
		packets.Dependency: {"dependency rate.py:210-210 resolved"},
		packets.Contract:   {"contract base.py:2-3 resolved", "contract guide.md:1-3 name"},
		packets.Test:       nil,
	} {
		more := x.More(t.Context(), "rate.py", line(6), role, have).Evidence
		if diff := cmp.Diff(want, summary(t, tree, more)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", role, diff)
		}
		for _, e := range more {
			if slices.ContainsFunc(have, func(h packets.Evidence) bool { return h.ID == e.ID }) {
				t.Errorf("id %s is taken", e.ID)
			}
		}
	}
}

func TestBadPlacesAreRefused(t *testing.T) {
	x := index(memtree.Tree{"a.py": "x = 1\n", "big.txt": strings.Repeat("a line of text\n", 5000)})
	if _, err := x.Evidence(t.Context(), "b.py", line(1)); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
	if _, err := x.Evidence(t.Context(), "a.py", line(2)); err == nil || !strings.Contains(err.Error(), "a.py has 1 line") {
		t.Errorf("a line past the end gave %v", err)
	}
	if _, err := x.Evidence(t.Context(), "big.txt", collect.Range{Start: 1, End: 5000}); err == nil || !strings.Contains(err.Error(), "name fewer lines") {
		t.Errorf("too many lines gave %v", err)
	}
}

func TestManyCallersCrowdNothingOut(t *testing.T) {
	tree := memtree.Tree{
		"a.py": "def busy(): pass\n", "b.py": "def quiet(): pass\n",
		"test_b.py": "from b import quiet\ndef test_quiet(): quiet()\n",
		"test_a.py": "from a import busy\ndef test_busy(): busy()\n",
		"aaa.py":    "from a import busy\n" + strings.Repeat("def f():\n    busy()\n", 30),
		"zzz.py":    "from a import busy\ndef g(): busy()\n",
		"guess.py":  "from .lost import busy\ndef h(): busy()\n",
	}
	found := evidence(t, index(tree), "a.py", 1)
	got := summary(t, tree, found.Evidence)
	if len(got) != maxItems || !slices.Contains(got[:3], "caller zzz.py:2-2 resolved") || !slices.Contains(got, "test test_a.py:2-2 resolved") {
		t.Errorf("evidence is %q", got)
	}
	wantNote(t, found.Omitted, "no room for")

	support := index(tree).Supporter(t.Context()).Support([]Target{{Path: "a.py", Range: line(1)}, {Path: "b.py", Range: line(1)}, {Path: "deleted.py", Range: line(1)}})
	if got := summary(t, tree, support[1].Evidence); !slices.Equal(got, []string{"test test_b.py:2-2 resolved"}) || support[2].Evidence != nil {
		t.Errorf("support is %q and %v", got, support[2])
	}
}

func TestBadConfigsAndLostImportsAreReported(t *testing.T) {
	tree := memtree.Tree{
		"tsconfig.json": "{ not json", "loop/tsconfig.json": `{"extends": "./tsconfig.json"}`,
		"a.ts": "export function f() {}\n", "b.ts": "import { f } from '@/a'\nf()\n", "loop/c.ts": "import { f } from '../a'\nf()\n",
	}
	found := evidence(t, index(tree), "a.ts", 1)
	want := []string{"implementation a.ts:1-1", "caller loop/c.ts:1-2 resolved", "caller b.ts:1-2 name"}
	if diff := cmp.Diff(want, summary(t, tree, found.Evidence)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	wantNote(t, found.Omitted, "tsconfig.json is not a valid configuration")
	wantNote(t, found.Omitted, `"@/a" in b.ts`)
}

func TestOtherLanguagesMatchByName(t *testing.T) {
	tree := memtree.Tree{
		"rate.rb": "def rate(a, b)\n  a / b\nend\n", "show.rb": "puts rate(1, 0)\n", "spec/rate_spec.rb": "rate(1, 1)\n", "notes.txt": "rate(1)\n",
		"rate.c": "static int ratio(int a, int b)\n{\n  return a / b;\n}\n", "main.cpp": "int main() {\n  return ratio(1, 0);\n}\n",
	}
	for path, want := range map[string][]string{
		"rate.rb": {"implementation rate.rb:1-3", "caller show.rb:1-1 name", "test spec/rate_spec.rb:1-1 name"},
		"rate.c":  {"implementation rate.c:1-4", "caller main.cpp:1-3 name"},
	} {
		if diff := cmp.Diff(want, summary(t, tree, evidence(t, index(tree), path, 3).Evidence)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", path, diff)
		}
	}
}

// partialTree lists files that it cannot read, and has untracked ones.
type partialTree struct {
	memtree.Tree
	hidden, untracked string
}

func (p partialTree) Paths() []string {
	return slices.Sorted(slices.Values(append(p.Tree.Paths(), p.hidden)))
}

func (p partialTree) Untracked(path string) bool { return path == p.untracked }

func TestWhatIsHiddenOrUntrackedIsReported(t *testing.T) {
	tree := partialTree{shop(), "sparse/use.py", "show.py"}
	found := evidence(t, index(tree), "rate.py", 6)
	wantNote(t, found.Omitted, "sparse/use.py")
	wantNote(t, found.Omitted, "untracked files are not quoted: show.py")
	if slices.ContainsFunc(found.Evidence, func(e packets.Evidence) bool { return e.Path == "show.py" }) {
		t.Error("an untracked file is quoted")
	}
}

func TestScanLimitsAreReported(t *testing.T) {
	for part, options := range map[string]Options{"limit on files": {MaxFiles: 1}, "limit of 10 bytes": {MaxBytes: 10}, "time limit": {Deadline: -1}} {
		wantNote(t, evidence(t, New(shop(), syntax.NewCache(), options), "rate.py", 6).Omitted, part)
	}
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := index(shop()).Evidence(ctx, "rate.py", line(6)); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled search gave %v", err)
	}
}

func TestCyclesEnd(t *testing.T) {
	tree := memtree.Tree{
		"a.ts":   "export * from './b'\nexport class A extends B { m() { this.n(); x.y() } }\nimport { B, x } from './b'\n",
		"b.ts":   "export * from './a'\nimport { A } from './a'\nexport class B extends A {}\nexport const x = y, y = x\n",
		"c.py":   "from c import *\nclass C(C):\n    def m(self):\n        self.a = self.a.b\n        return self.a.n()\n",
		"d.go":   "package d\ntype A B\ntype B A\nfunc f(a A) { a.m(); a(); a[0].m() }\n",
		"lib.rs": "use self::*;\nuse a::b;\nuse b::a;\ntype T = T;\nfn f(t: T) { a(); t.m(); }\n",
		"E.java": "class E extends E { void m() { n(); } }\n",
	}
	for path, at := range map[string]int{"a.ts": 2, "c.py": 5, "d.go": 4, "lib.rs": 5, "E.java": 1} {
		if found := evidence(t, index(tree), path, at); found.Evidence[0].Path != path {
			t.Errorf("%s: the implementation is %v", path, found.Evidence[0])
		}
	}
}

func TestMatcherFindsWholeNamesInEveryMode(t *testing.T) {
	const text = "renew(); new(); x.$get(1); é_new(); f(); a.long_name()"
	for _, extra := range [][]string{nil, {"one", "two"}} {
		for _, callsOnly := range []bool{false, true} {
			m := matcher{callsOnly: callsOnly}
			for _, name := range append([]string{"new", "$get", "f"}, extra...) {
				m.add(name)
			}
			var got []string
			m.find([]byte(text), func(name, at int) { got = append(got, fmt.Sprint(m.names[name], at)) })
			if want := []string{"new9", "$get18", "f37"}; !slices.Equal(got, want) {
				t.Errorf("with %q, callsOnly %v: got %q", extra, callsOnly, got)
			}
		}
	}
}
