package all

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/memtree"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
	"github.com/tracecheck/tracecheck/packets"
)

// Each language is tested a second time with its table alone, under an
// extension of its own, as a new one would be.
const bare = "_bare"

func init() {
	for _, l := range slices.Clone(lang.All()) {
		twin := *l
		twin.Name, twin.Family, twin.Kin, twin.Resolved, twin.Extensions = l.Name+bare, l.Family+bare, l.Kin+bare, false, nil
		for _, extension := range l.Extensions {
			twin.Extensions = append(twin.Extensions, extension+bare)
		}
		lang.Register(&twin)
	}
}

func archives(t testing.TB, pattern string) (found []*txtar.Archive) {
	t.Helper()
	names, _ := filepath.Glob(pattern)
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		found = append(found, archive)
	}
	return found
}

// A family shares its table, so each name need only be in one of its grammars.
func TestTablesNameOnlyWhatTheirGrammarsHave(t *testing.T) {
	for _, l := range lang.All() {
		for _, name := range syntax.UnknownNames(l) {
			if !slices.ContainsFunc(lang.All(), func(other *lang.Language) bool {
				return other.Family == l.Family && !slices.Contains(syntax.UnknownNames(other), name)
			}) {
				t.Errorf("the grammar of %s has no %s", l, name)
			}
		}
		for _, role := range []lang.Role{lang.Function, lang.Identifier, lang.Comment, lang.Call, lang.Quoted} {
			if l.Roles[role] == "" {
				t.Errorf("%s lacks role %d, which every outline needs", l, role)
			}
		}
	}
}

var marker = regexp.MustCompile(`\b(fn|call|test):([\w.?]+)`)

// TestOutlines reads each folder's testdata/outline.txtar. There `fn:A.b` marks
// the first line of every named function. `call:A.b` and `test:A.b` mark uses,
// in other files, that its evidence must show in that role.
func TestOutlines(t *testing.T) {
	sampled := map[*lang.Language]bool{}
	for _, archive := range archives(t, "../*/testdata/outline.txtar") {
		for _, suffix := range []string{"", bare} {
			tree := memtree.Tree{}
			for _, file := range archive.Files {
				if l := lang.Of(file.Name + suffix); suffix == "" || l.Parsed() {
					tree[file.Name+suffix], sampled[l] = string(file.Data), true
				}
			}
			t.Run(tree.Paths()[0], func(t *testing.T) { checkOutlines(t, tree) })
		}
	}
	for _, l := range lang.All() {
		if !sampled[l] {
			t.Errorf("%s has no file in any testdata/outline.txtar", l)
		}
	}
}

func checkOutlines(t *testing.T, tree memtree.Tree) {
	type use struct {
		packets.Place
		role   packets.Role
		callee string
	}
	var uses []use
	cache, functions := syntax.NewCache(), map[string]packets.Place{}
	for _, path := range tree.Paths() {
		file := cache.Parse(path, tree[path])
		if file == nil {
			continue
		}
		var want, got []string
		for i, line := range strings.Split(file.Text, "\n") {
			for _, m := range marker.FindAllStringSubmatch(line, -1) {
				if at := (packets.Place{Path: path, Line: i + 1}); m[1] == "fn" {
					want, functions[m[2]] = append(want, fmt.Sprint(m[2], ":", at.Line)), at
				} else {
					uses = append(uses, use{at, map[string]packets.Role{"call": packets.Caller, "test": packets.Test}[m[1]], m[2]})
				}
			}
		}
		for _, f := range file.Outline().Functions {
			if f.Name != "" {
				got = append(got, fmt.Sprint(f.Qualified, ":", f.Node.Line()))
			}
		}
		if diff := cmp.Diff(want, got); diff != "" || file.HasErrors() {
			t.Errorf("%s: has errors: %v; functions (-want +got):\n%s", path, file.HasErrors(), diff)
		}
	}
	if len(uses) == 0 {
		t.Error("no use is marked")
	}
	for _, u := range uses {
		at, link := functions[u.callee], packets.ByName
		if lang.Of(at.Path).Resolved {
			link = packets.Resolved
		}
		found := xref.New(tree, cache, xref.Options{}).Supporter(t.Context()).Support([]xref.Target{{Path: at.Path, Range: collect.Range{Start: at.Line, End: at.Line}}})
		if !slices.ContainsFunc(found[0].Evidence, func(e packets.Evidence) bool {
			return e.Path == u.Path && e.Line == u.Line && e.Role == u.role && e.Link == link
		}) {
			t.Errorf("%s:%d is not a %s %s of %s in %+v", u.Path, u.Line, link, u.role, u.callee, found[0].Evidence)
		}
	}
}

// FuzzLanguages takes any text as far as its outline, symbols and references, in
// the language of a path. A fault in a grammar's C code would end the process here.
func FuzzLanguages(f *testing.F) {
	for _, pattern := range []string{"../*/testdata/*.txtar", "../*/testdata/checks/*.txtar"} {
		for _, archive := range archives(f, pattern) {
			for _, file := range archive.Files {
				f.Add(file.Name, string(file.Data))
				f.Add(file.Name+bare, string(file.Data[:len(file.Data)/2]))
			}
		}
	}
	f.Fuzz(checkAnyText)
}

func checkAnyText(t *testing.T, path, text string) {
	file := syntax.NewCache().Parse(path, text)
	if file == nil {
		return
	}
	file.Root().Walk(func(n syntax.Node) bool {
		if n.Line() != 1+strings.Count(text[:n.StartByte()], "\n") || n.Column() < 0 || n.EndColumn() < 0 || len(n.Text()) > len(file.Root().Text()) {
			t.Fatalf("%s is misplaced at %d:%d", n.Kind(), n.Line(), n.Column())
		}
		return true
	})
	outline := file.Outline()
	for _, function := range outline.Functions {
		if function.DocStart > function.Start || function.Start > function.End || outline.Enclosing(function.End) == nil {
			t.Fatalf("bad lines in %+v", function)
		}
	}
	outline.Symbols().RefsIn(1, len(text))
}
