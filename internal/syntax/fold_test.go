package syntax

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	sitter "github.com/smacker/go-tree-sitter"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// describe writes down all that can be asked of a file's nodes.
func describe(f *File) (lines []string) {
	place := func(n Node) string { return fmt.Sprint(n.Kind(), n.StartByte(), n.EndByte()) }
	symbols := f.Outline().Symbols()
	for _, function := range f.Outline().Functions {
		lines = append(lines, fmt.Sprint(function.Qualified, function.DocStart, function.End))
	}
	f.Root().Walk(func(n Node) bool {
		scope := symbols.ScopeAt(n)
		ref, _ := symbols.RefAt(n)
		lines = append(lines, fmt.Sprintln(place(n), n.FieldName(), n.Line(), n.EndLine(), n.Column(), n.IsLeaf(), n.HasError(), n.File() == f,
			place(n.Parent()), place(n.Prev()), place(n.Next()), place(n.Child(0)), place(f.NodeAt(n.StartByte(), n.EndByte())),
			n.Parent().Parent().Contains(n), n.Contains(n.Parent()),
			place(scope.Node), len(scope.Decls), scope.Parent == nil, symbols.DeclOf(n) != nil, ref.Name, ref.Call != nil))
		return true
	})
	for token := range f.Root().Tokens() {
		lines = append(lines, place(token))
	}
	return lines
}

func parseWhole(language string, text string) (*File, error) {
	return parse(lang.Of(language), text, parseOptions{inspect: func(*File, *sitter.Node) {}})
}

// foldSamples hold two bodies that fold, among things that only look like one.
var foldSamples = map[string]string{
	".rs": `macro_rules! make { () => { fn made() { let padding = "makes this body long enough to be worth folding"; } }; }
impl<'a> Shape<'a> {
    fn edges(&'a self, n: [u8; 2]) -> char {
        let (open, raw) = ('{', r#"a "}" b"#); /* } /* nested */ } */
        'outer: loop { target(b'\'', "\"}", 'é'); break 'outer; } // }
    }
    fn never() -> ! { loop {} }
}
fn outer() { fn inner() {} match union { a => { let padding = "makes this block long enough to be worth folding"; } } }
`,
	".go": `package p
var f = func() { padding := "makes this body long enough to be worth folding by far" }
func external(a int)
type T struct { Padding, Makes, This, Body, Long, Enough, To, Be, Worth, Folding int }
func (t *T) Edges(a interface{ M() }) struct{ N int } {
	open, raw := '{', ` + "`}\\`" + ` /* } /* */
	switch x := a.(type) { default: target(x, "\"}", func(b int) {}) } // }
}
func generic[E any](e E) { padding := "makes this body long enough to be worth folding" }
func outer() { type inner int; padding := "makes this body long enough to be worth folding" }
`,
	".java": `class Shape {
  Runnable r = () -> { String padding = "makes this body long enough to be worth folding"; };
  Shape() { String padding = "makes this body long enough to be worth folding by far"; }
  @Marked(a = {1}) char edges(int n) throws Fault {
    String block = """
      } \""" "}"
      """; /* } */
    if (target(new Shape(), '{', Shape.class)) { return '\''; } // }
  }
  enum Kind { A(1) { }; int size() { String padding = "makes this body long enough to be worth folding"; } }
  void outer() { String padding = "makes this body long enough"; run(new Task(f()) { void inner() {} }); }
}
`,
}

func foldSample(language string) string {
	return foldSamples[language] + strings.Repeat("// This makes the file large.\n", 200)
}

func TestFoldedFileReadsLikeAWholeOne(t *testing.T) {
	for language := range foldSamples {
		text := foldSample(language)
		folded := NewCache().Parse(language, text)
		whole, _ := parseWhole(language, text)
		if len(folded.folds) != 2 || whole.HasErrors() {
			t.Fatalf("%s: %d bodies are folded, want 2; errors: %v", language, len(folded.folds), whole.HasErrors())
		}
		refs, opened := folded.Outline().Symbols().RefsTo("target"), 0
		for _, d := range folded.folds {
			if d.piece != nil {
				opened++
			}
		}
		if len(refs) != 1 || opened != 1 {
			t.Errorf("%s: found %d uses in %d bodies, want 1 in 1", language, len(refs), opened)
		}
		if diff := cmp.Diff(describe(whole), describe(folded)); diff != "" {
			t.Errorf("%s (-whole +folded):\n%s", language, diff)
		}
	}
}

func TestErrorInAFoldedBodyStaysThere(t *testing.T) {
	for _, fault := range []string{"let = = ;", "(]", strings.Repeat("(", 2000) + strings.Repeat(")", 2000)} {
		file := NewCache().Parse(".rs", strings.Replace(foldSample(".rs"), "let padding = \"makes this block", fault+"; let padding = \"makes this block", 1))
		for _, function := range file.Outline().Functions {
			if got := function.Node.HasError(); got != (function.Name == "outer") {
				t.Errorf("with %.10q, HasError of %s = %v", fault, function.Name, got)
			}
		}
		describe(file)
	}
}

func TestSearchFindsNodesInFoldedBodies(t *testing.T) {
	cache, text := NewCache(), foldSample(".go")
	file := cache.Parse("a.go", text)
	query, err := NewQuery(lang.Of(".go"), `(call_expression function: (identifier) @name)`)
	if err != nil {
		t.Fatal(err)
	}
	found, err := cache.Search("a.go", text, []*Query{query}, []Lines{{1, 20}})
	if err != nil || len(found[0]) != 1 || found[0][0].Node("name") != file.Outline().Symbols().RefsTo("target")[0].Node {
		t.Errorf("got %v, %v; want the call of target", found, err)
	}
}

// FuzzFolded folds any text. Where neither way of parsing finds an error, the two must agree.
func FuzzFolded(f *testing.F) {
	languages := []string{".go", ".java", ".rs"}
	for i, language := range languages {
		f.Add(uint8(i), foldSamples[language])
	}
	f.Fuzz(func(t *testing.T, pick uint8, text string) {
		language := languages[int(pick)%len(languages)]
		whole, err := parseWhole(language, text)
		if err != nil {
			return
		}
		folded := &File{Language: whole.Language, Text: text, grammar: whole.grammar, lineStarts: whole.lineStarts}
		if !folded.parseFolded(foldable(whole.Language, text, minFoldedBody), parseOptions{}) {
			return
		}
		if diff := cmp.Diff(describe(whole), describe(folded)); diff != "" && !whole.HasErrors() {
			t.Errorf("(-whole +folded):\n%s", diff)
		}
	})
}
