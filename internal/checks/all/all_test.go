package all

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/mechanism"
	"github.com/tracecheck/tracecheck/internal/memtree"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

func review(t testing.TB, before, after memtree.Tree, in checks.Input) checks.Result {
	t.Helper()
	in.Change, in.Cache = memtree.Change(before, after), syntax.NewCache()
	result, err := Run(t.Context(), in)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// expect compares the candidates, in order, as "check path:start-end".
func expect(t *testing.T, result checks.Result, want ...string) {
	t.Helper()
	var got []string
	for _, c := range result.Candidates {
		got = append(got, fmt.Sprintf("%s %s:%d-%d", c.Check, c.Path, c.Range.Start, c.Range.End))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func only(ids ...string) checks.Input { return checks.Input{Only: ids} }

func TestIDsAreThoseOfVersion040(t *testing.T) {
	const first, second = "4f56325cc9ef6492e7b15c66", "6ad2973c7e27978cca2aef4c"
	const one = "export function rate(hits, total) {\n  log(hits / total);\n"
	two := memtree.Tree{"src/rate.ts": one + "  return hits  /\n total;\n}\n"}
	got := review(t, nil, two, only("zero-divisor")).Candidates
	if len(got) != 2 || got[0].ID != first || got[1].ID != second || got[0].Fingerprint == got[1].Fingerprint {
		t.Fatalf("got %+v", got)
	}
	// A site counts even where it is not selected.
	guarded := memtree.Tree{"src/rate.ts": "function rate(hits, total) {\n  { if (total) log(hits / total); }\n  return hits / total;\n}\n"}
	if got := review(t, nil, guarded, only("zero-divisor")).Candidates; len(got) != 1 || got[0].ID != second {
		t.Errorf("got %+v", got)
	}
}

func TestSymbols(t *testing.T) {
	text := "const a = () => x / y;\nclass K { b() { return x / y; } }\nfunction c() { return [1].map(() => x / y); }\nlog(x / y);\n"
	var got []string
	for _, c := range review(t, nil, memtree.Tree{"a.js": text}, only("zero-divisor")).Candidates {
		got = append(got, c.Symbol+" "+c.Qualified)
	}
	if want := []string{"a a", "b K.b", "<anonymous-or-module> c", "<anonymous-or-module> "}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestFingerprintSurvivesMovesAndRenames(t *testing.T) {
	const text = "/** Doc. */\nfunction rate(a, b) {\n  return a / b;\n}\n"
	first := review(t, nil, memtree.Tree{"a.js": text}, only("zero-divisor")).Candidates[0]
	change := memtree.Change(nil, memtree.Tree{"b.js": "\n\n" + text})
	change.Files[0].PreviousPath = "a.js"
	result, err := Run(t.Context(), checks.Input{Change: change, Cache: syntax.NewCache(), Only: []string{"zero-divisor"}})
	if err != nil || result.Candidates[0].Fingerprint != first.Fingerprint || result.Candidates[0].ID == first.ID {
		t.Errorf("got %+v, %v; first was %+v", result.Candidates, err, first)
	}
	if first.Scope != (collect.Range{Start: 1, End: 4}) || first.Column != 10 {
		t.Errorf("scope %v, column %d", first.Scope, first.Column)
	}
}

func TestLeadsOnOneSiteMergeIntoTheStandaloneOne(t *testing.T) {
	const guard, rest = "  if (total === 0) return 0;\n", "  log(hits);\n  log(total);\n  return hits / total;\n}\n"
	const head = "function rate(hits, total) {\n"
	result := review(t, memtree.Tree{"a.js": head + guard + rest}, memtree.Tree{"a.js": head + rest}, checks.Input{})
	expect(t, result, "zero-divisor a.js:4-4", "screen a.js:1-5")
	if got := result.Candidates[0].Removed; got != strings.TrimSpace(guard) {
		t.Errorf("removed: %q", got)
	}
}

func TestSelection(t *testing.T) {
	after := memtree.Tree{"a.js": "function f(a, total) {\n  JSON.parse(a);\n  return a / total;\n}\n"}
	expect(t, review(t, nil, after, checks.Input{}), "zero-divisor a.js:3-3", "unhandled-json a.js:2-2", "screen a.js:1-4")
	result := review(t, nil, after, checks.Input{Skip: []string{"Zero-Divisor, screen"}})
	expect(t, result, "unhandled-json a.js:2-2")
	if !slices.Equal(result.Notes, []string{"These checks were skipped: zero-divisor, screen."}) {
		t.Errorf("notes: %q", result.Notes)
	}
	for _, in := range []checks.Input{only("nope"), {Only: []string{"screen"}, Skip: []string{"screen"}}} {
		if _, err := Run(t.Context(), in); err == nil {
			t.Errorf("%+v is accepted", in)
		}
	}
}

func TestSecretsAreHidden(t *testing.T) {
	const password = "hunter" + "2x9Qp7"
	line := "  if (connect({ password: '" + password + "' }).busy(a)) return;\n"
	result := review(t, memtree.Tree{"a.js": "function f(a) {\n" + line + "  use(a);\n}\n"},
		memtree.Tree{"a.js": "function f(a) {\n  use(a);\n}\n", "b.js": "const r = a / size({ password: '" + password + "' }).n;\n"}, checks.Input{})
	if text := fmt.Sprint(result); strings.Contains(text, password) || !strings.Contains(text, "dropped-guard") {
		t.Errorf("got %s", text)
	}
}

func TestSuppressions(t *testing.T) {
	const ignore = "tracecheck:" + "ignore"
	function := func(above, beside string) memtree.Tree {
		return memtree.Tree{"a.js": "function f(a, b, c) {\n" + above + "\n  log(a / b);" + beside + "\n  return a / c;\n}\n"}
	}
	for name, c := range map[string]struct {
		before, after memtree.Tree
		distrust      bool
		leads         int
		listed        string
	}{
		"above":       {nil, function("// "+ignore+" zero-divisor b is 2", ""), false, 1, "[{zero-divisor a.js 2 b is 2 true true}]"},
		"beside":      {nil, function("", " /* "+strings.ToUpper(ignore)+" Zero-Divisor: b is 2 */"), false, 1, "[{zero-divisor a.js 3 b is 2 true true}]"},
		"no reason":   {nil, function("// "+ignore+" zero-divisor", ""), false, 2, "[{zero-divisor a.js 2  true false}]"},
		"other check": {nil, function("// "+ignore+" unhandled-json why", ""), false, 2, "[{unhandled-json a.js 2 why true true}]"},
		"misspelt":    {nil, function("// "+ignore+" zero-divsor why", ""), false, 2, "[{zero-divsor a.js 2 why true false}]"},
		"in a string": {nil, function("", " log('// "+ignore+" zero-divisor why');"), false, 2, "[]"},
		"a screen":    {nil, function("// "+ignore+" screen why", ""), false, 2, "[{screen a.js 2 why true false}]"},
		"distrusted":  {nil, function("// "+ignore+" zero-divisor why", ""), true, 2, "[{zero-divisor a.js 2 why true false}]"},
		"old": {memtree.Tree{"a.js": "function f(a, b, c) {\n// " + ignore + " zero-divisor why\n}\n"},
			function("// "+ignore+" zero-divisor why", ""), true, 1, "[{zero-divisor a.js 2 why false true}]"},
	} {
		result := review(t, c.before, c.after, checks.Input{DistrustNewSuppressions: c.distrust})
		if got := fmt.Sprint(result.Suppressed); len(result.Candidates) != c.leads+1 || got != c.listed {
			t.Errorf("%s: %d candidates and %s, want %d leads, a screen and %s", name, len(result.Candidates), got, c.leads, c.listed)
		}
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Run(ctx, checks.Input{Change: memtree.Change(memtree.Tree{}, memtree.Tree{"a.js": "f()\n"}), Cache: syntax.NewCache()}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

// FuzzRun feeds every check any two texts. None may fail, and every candidate
// must have an id of its own and lie within its file.
func FuzzRun(f *testing.F) {
	extensions := []string{".go", ".py", ".js", ".ts", ".tsx", ".java", ".rs", ".yml"}
	fixtures, _ := filepath.Glob("../*/testdata/*.txtar")
	for _, name := range fixtures {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			f.Fatal(err)
		}
		for _, file := range archive.Files {
			text := "\n" + string(file.Data)
			f.Add(uint8(slices.Index(extensions, filepath.Ext(file.Name))),
				strings.NewReplacer("\n-", "\n", "\n+", "\n// ").Replace(text), strings.NewReplacer("\n+", "\n", "\n-", "\n// ").Replace(text))
		}
	}
	f.Fuzz(func(t *testing.T, language uint8, before, after string) {
		path := "a" + extensions[int(language)%len(extensions)]
		before, after = strings.ToValidUTF8(before, "?"), strings.ToValidUTF8(after, "?")
		result := review(t, memtree.Tree{path: before}, memtree.Tree{path: after}, checks.Input{})
		if notes := strings.Join(result.Notes, "\n"); strings.Contains(notes, "internal error") {
			t.Fatal(notes)
		}
		seen := map[string]bool{}
		for _, c := range result.Candidates {
			if seen[c.ID] || c.Range.Start < 1 || c.Range.Len() == 0 || c.Range.End > strings.Count(strings.TrimSuffix(after, "\n"), "\n")+1 ||
				!c.Scope.Contains(c.Range.Start) || !c.Scope.Contains(c.Range.End) {
				t.Fatalf("bad candidate %+v", c)
			}
			seen[c.ID] = true
		}
	})
}

// BenchmarkRun edits every function of a file, at two sizes to show that the
// cost is linear.
func BenchmarkRun(b *testing.B) {
	for _, functions := range []int{500, 5000} {
		var before, after strings.Builder
		for i := range functions {
			fmt.Fprintf(&before, "function f%d(a, b) {\n  if (b === %[1]d) return 0;\n  return a / b + %[1]d;\n}\n", i)
			fmt.Fprintf(&after, "function f%d(a, b) {\n  return a / b + %[1]d;\n}\n", i)
		}
		in := checks.Input{Change: memtree.Change(memtree.Tree{"a.js": before.String()}, memtree.Tree{"a.js": after.String()}), Cache: syntax.NewCache()}
		b.Run(strconv.Itoa(functions), func(b *testing.B) {
			for b.Loop() {
				if _, err := Run(b.Context(), in); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestEveryLeadHasAMechanism(t *testing.T) {
	for _, check := range Checks() {
		for _, label := range mechanism.Of(packets.Candidate{Kind: check.Kind, Check: check.ID}) {
			if check.Kind == packets.Lead && (label == "other" || !slices.Contains(mechanism.Labels(), label)) {
				t.Errorf("%s has the mechanism %q; give it a known one in internal/mechanism", check.ID, label)
			}
		}
	}
}
