package packets_test

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/memtree"
	"github.com/tracecheck/tracecheck/packets"
)

func span(start, end int) collect.Range { return collect.Range{Start: start, End: end} }

func screen(path string, scope collect.Range) packets.Candidate {
	return packets.Candidate{ID: fmt.Sprint(path, scope), Kind: packets.Screen, Path: path, Range: scope, Scope: scope}
}

// build screens one function a scope.
func build(before, after memtree.Tree, sites ...packets.Site) *packets.Set {
	var candidates []packets.Candidate
	for i := range sites {
		sites[i].Function = true
		candidates = append(candidates, screen(sites[i].Path, sites[i].Scope))
	}
	return packets.Redact(memtree.Change(before, after)).Build(candidates, packets.Options{Sites: sites})
}

func lines(from, to int) string {
	var b strings.Builder
	for n := from; n <= to; n++ {
		fmt.Fprintf(&b, "    statement_number_%d(with, some, arguments)\n", n)
	}
	return b.String()
}

func ExampleRedacted_Build() {
	change := memtree.Change(
		memtree.Tree{"rate.py": "def rate(hits, total):\n    if not total: return 0\n    return hits / total\n"},
		memtree.Tree{"rate.py": "def rate(hits, total):\n    return hits / total\n"})
	lead := packets.Candidate{Kind: packets.Lead, Path: "rate.py", Range: collect.Range{Start: 2, End: 2}}
	for _, e := range packets.Redact(change).Build([]packets.Candidate{lead}, packets.Options{}).Dossiers[0].Evidence {
		fmt.Println(e.Listing())
	}
	// Output:
	// 1| def rate(hits, total):
	// -|     if not total: return 0
	// 2|     return hits / total
}

func TestAFunctionComesWholeAsADiff(t *testing.T) {
	set := build(
		memtree.Tree{"a.py": "def f(n):\n    guard(n)\n    old(n)\n\ndef g():\n    pass\n"},
		memtree.Tree{"a.py": "import os\n\ndef f(n):\n    guard(n)\n    new(n)\n\ndef g():\n    pass\n"},
		packets.Site{Path: "a.py", Scope: span(3, 5)})
	want := []packets.Evidence{
		{
			ID: "e1", Path: "a.py", StartLine: 3, Content: "def f(n):\n    guard(n)\n    new(n)", Role: packets.Implementation,
			Changed: []collect.Range{span(5, 5)}, Removed: []packets.Removal{{Above: 5, StartLine: 3, Content: "    old(n)"}},
		},
	}
	if diff := cmp.Diff(want, set.Dossiers[0].Evidence); diff != "" {
		t.Error(diff)
	}
}

func TestANewFunctionHasNoBaselineAndAnEmptiedFileHasOne(t *testing.T) {
	set := build(
		memtree.Tree{"a.py": "a = 1\nz = 2\n", "b.py": "check()\n"},
		memtree.Tree{"a.py": "a = 1\ndef f():\n    pass\nz = 2\n", "b.py": ""},
		packets.Site{Path: "a.py", Scope: span(2, 3)}, packets.Site{Path: "b.py", Scope: span(1, 1)})
	if got := set.Dossiers[0].Evidence; len(got) != 1 || got[0].Removed != nil {
		t.Errorf("new function: %+v", got)
	}
	if got := set.Dossiers[1].Evidence; len(got) != 1 || got[0].Listing() != "-| check()\n1| " {
		t.Errorf("emptied file: %+v", got)
	}
}

func TestAHugeFunctionShowsItsEditAndSaysWhatIsLeftOut(t *testing.T) {
	set := build(
		memtree.Tree{"a.py": lines(1, 3000)},
		memtree.Tree{"a.py": lines(1, 1999) + "    edited()\n" + lines(2001, 3000), "new.py": lines(1, 3000)},
		packets.Site{Path: "a.py", Scope: span(1, 3000)}, packets.Site{Path: "new.py", Scope: span(1, 3000)})
	d := set.Dossiers[0]
	if d.Evidence[0].StartLine != 1 || !d.Evidence[1].Range().Contains(2000) || len(d.Unseen) != 1 {
		t.Errorf("shown %v and %v, unseen %q", d.Evidence[0].Range(), d.Evidence[1].Range(), d.Unseen)
	}
	if !strings.Contains(set.Sources[0].Content, "\n2000:     edited()\n") || set.Sources[0].Extent.Complete {
		t.Errorf("the source lacks its anchor, or claims to be complete")
	}
	if set.Coverage[0].State != collect.Full || set.Coverage[1].State != collect.Partial {
		t.Errorf("coverage: %+v", set.Coverage)
	}
}

func TestEachLeadOfAHugeFunctionFitsARequest(t *testing.T) {
	const n, budget = 3000, 3000
	var leads []packets.Candidate
	for line := 1; line <= n; line++ {
		leads = append(leads, packets.Candidate{Kind: packets.Lead, Path: "a.js", Range: span(line, line), Scope: span(1, n)})
	}
	change := memtree.Change(nil, memtree.Tree{"a.js": lines(1, n)})
	for _, d := range packets.Redact(change).Build(leads, packets.Options{TokenBudget: budget}).Dossiers {
		size, shown := 0, false
		for _, e := range d.Evidence {
			size, shown = size+len(e.Content), shown || e.Range().Contains(d.Candidate.Range.Start)
		}
		if size > 3*budget/2 || !shown || len(d.Unseen) == 0 {
			t.Fatalf("line %d: %d bytes, shown %t, unseen %q", d.Candidate.Range.Start, size, shown, d.Unseen)
		}
	}
}

func TestSecretsAreRedactedInBothVersionsAndInSupport(t *testing.T) {
	token := "ghp_" + "q7Rk2LmZ8vXc4TnB9sWd3HyJ6fGa1PeU5oKi"
	line := fmt.Sprintf("login(%q)", token)
	set := build(memtree.Tree{"a.py": line + "\nold()\n"}, memtree.Tree{"a.py": line + "\nnew()\n"},
		packets.Site{Path: "a.py", Scope: span(1, 2), Support: []packets.Evidence{{Path: "b.py", StartLine: 1, Content: line, Role: packets.Caller}}})
	if all := fmt.Sprintf("%+v", *set); strings.Contains(all, token) || len(set.Notes) != 2 {
		t.Errorf("notes %q in %s", set.Notes, all)
	}
}

func TestOneFilesCallersDoNotCrowdOutAnothersTest(t *testing.T) {
	popular := packets.Site{Path: "a.py", Scope: span(1, 1)}
	for i := range 30 {
		popular.Support = append(popular.Support, packets.Evidence{Path: fmt.Sprintf("user%d.py", i), StartLine: 1, Content: "a()", Role: packets.Caller})
	}
	tested := packets.Site{Path: "b.py", Scope: span(1, 1), Support: []packets.Evidence{{Path: "check_b.py", StartLine: 1, Content: "b()", Role: packets.Test}}}
	paths := build(nil, memtree.Tree{"a.py": "a\n", "b.py": "b\n"}, popular, tested).Packets[0].SourcePaths
	if len(paths) != 16 || !slices.Contains(paths, "check_b.py") {
		t.Errorf("got %q", paths)
	}
}

func TestRelatedFilesShareAPacket(t *testing.T) {
	after := memtree.Tree{"z/test_a.py": "x\n"}
	for _, name := range strings.Split("abcdefghij", "") {
		after[name+".py"] = "x\n"
	}
	set := build(nil, after, packets.Site{Path: "a.py", Scope: span(1, 1), Support: []packets.Evidence{{Path: "j.py", StartLine: 1, Content: "x", Role: packets.Caller}}})
	if got := set.Packets[0].ChangedPaths[:3]; !slices.Equal(got, []string{"a.py", "j.py", "z/test_a.py"}) {
		t.Errorf("got %q", got)
	}
}

// Whatever the edits, each changed line is shown truly or its file is partial,
// each candidate is in one packet, and no packet is over its limits.
func TestNothingIsDroppedSilently(t *testing.T) {
	const budget = 1500
	property := func(t *rapid.T) {
		text := rapid.Map(rapid.SliceOfN(rapid.IntRange(0, 40), 0, 60), func(numbers []int) (s string) {
			for _, n := range numbers {
				s += lines(n, n)
			}
			return s
		})
		before, after := memtree.Tree{}, memtree.Tree{}
		for i := range rapid.IntRange(1, 12).Draw(t, "files") {
			before[fmt.Sprint(i)], after[fmt.Sprint(i)] = text.Draw(t, "before"), text.Draw(t, "after")
		}
		change := memtree.Change(before, after)
		var candidates []packets.Candidate
		for _, f := range change.Files {
			for _, h := range f.Hunks {
				candidates = append(candidates, screen(f.Path, h.After))
			}
		}
		set := packets.Redact(change).Build(candidates, packets.Options{TokenBudget: budget})
		for _, d := range set.Dossiers {
			c, shown := d.Candidate, 0
			for _, e := range d.Evidence {
				if want := strings.Split(after[c.Path], "\n")[e.StartLine-1 : e.Range().End]; strings.Join(want, "\n") != e.Content {
					t.Fatalf("%s misquotes %v", e.Role, e.Range())
				}
				for _, r := range e.Removed {
					if was := strings.Join(strings.Split(before[c.Path], "\n")[r.StartLine-1:], "\n"); !strings.HasPrefix(was, r.Content) {
						t.Fatalf("the removal at %d is misquoted", r.StartLine)
					}
				}
				if e.Role == packets.Implementation {
					shown += span(max(e.StartLine, c.Range.Start), min(e.Range().End, c.Range.End)).Len()
				}
			}
			row := set.Coverage[slices.IndexFunc(set.Coverage, func(row collect.Coverage) bool { return row.Path == c.Path })]
			if shown < c.Range.Len() && row.State != collect.Partial {
				t.Fatalf("%s shows %d lines of %v and is %s", c.Path, shown, c.Range, row.State)
			}
		}
		placed := 0
		for _, p := range set.Packets {
			size := 0
			for _, s := range p.Sources {
				size += len(s.Content) + len(s.Before)
			}
			if placed += len(p.CandidateIDs); len(p.ChangedPaths) > 8 || size > 3*budget {
				t.Fatalf("a packet has %d changed files and %d bytes", len(p.ChangedPaths), size)
			}
		}
		if placed != len(candidates) {
			t.Fatalf("%d of %d candidates are in packets", placed, len(candidates))
		}
	}
	seeded(t, property)
}

func seeded(t *testing.T, property func(*rapid.T)) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	rapid.Check(t, property)
}

func TestACallerElsewhereInALargeChangedFileIsListed(t *testing.T) {
	caller := packets.Evidence{Path: "a.py", StartLine: 300, Content: strings.TrimSuffix(lines(300, 301), "\n"), Role: packets.Caller}
	set := build(memtree.Tree{"a.py": lines(1, 400)}, memtree.Tree{"a.py": "edited()\n" + lines(2, 400)},
		packets.Site{Path: "a.py", Scope: span(1, 5), Support: []packets.Evidence{caller}})
	for _, sources := range [][]packets.Source{set.Sources, set.Packets[0].Sources} {
		if len(sources) != 2 || sources[0].Role != packets.Changed || sources[1].Role != packets.Caller || !strings.Contains(sources[1].Content, "number_300") {
			t.Errorf("got %+v", sources)
		}
	}
	if a, b := set.Sources[0].Extent, set.Sources[1].Extent; a.Digest != b.Digest || b.TotalLines != 400 {
		t.Errorf("one file is described as %+v and as %+v", a, b)
	}
}
