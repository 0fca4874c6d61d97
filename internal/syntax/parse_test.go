package syntax

import (
	"errors"
	"slices"
	"strings"
	"sync"
	"testing"

	sitter "github.com/smacker/go-tree-sitter"

	"github.com/tracecheck/tracecheck/internal/lang"
)

var parseSamples = map[string]string{
	"a.go":   "package a\n\n// F halves.\nfunc F(a, b int) int {\n\treturn a / b // é\n}\n",
	"a.py":   "import os\n\nclass A:\n    @property\n    def f(self, a=1):\n        # note\n        return f'{a!r}' if a else None\n",
	"a.js":   "export const f = async (a) => <b c={a}>{await g(a)}</b>;\n",
	"a.ts":   "@sealed class A<T> { f(a?: T): number { return <number>a! } }\n",
	"a.tsx":  "function F({ a }: Props) { return <p>{a}</p> }\n",
	"A.java": "class A { /** Doc. */ int f(int a) { try { return 1 / a; } catch (E e) { return 0; } } }\n",
	"a.rs":   "/// Doc.\nimpl A { pub fn f(&self) -> Option<u8> { let s = r#\"x\"#; g(s)?.h() } }\n",
	"bad.go": "package a\nfunc F( {\n\tx := (1 +\n}\n",
	"nil.py": "",
}

// The binding's own accessors are the reference for the flat copy.
func TestFlatTreeMatchesTheLibrary(t *testing.T) {
	for path, text := range parseSamples {
		var compare func(got Node, want *sitter.Node)
		compare = func(got Node, want *sitter.Node) {
			if got.Kind() != want.Type() || got.Named() != want.IsNamed() || got.Text() != want.Content([]byte(text)) ||
				got.Line() != int(want.StartPoint().Row)+1 || got.Column() != int(want.StartPoint().Column) {
				t.Fatalf("%s: got %s %q, want %s", path, got.Kind(), got.Text(), want)
			}
			children := slices.Collect(got.AllChildren())
			if len(children) != int(want.ChildCount()) {
				t.Fatalf("%s: %s has %d children, want %d", path, got.Kind(), len(children), want.ChildCount())
			}
			var previous Node
			for i, child := range children {
				if child.Parent() != got || child.Prev() != previous || previous.Ok() && child.Named() && previous.Next() != child {
					t.Fatalf("%s: wrong links at %q", path, child.Text())
				}
				if name := child.FieldName(); name != "" && got.Field(name).StartByte() != int(want.ChildByFieldName(name).StartByte()) {
					t.Fatalf("%s: wrong field %s at %q", path, name, child.Text())
				}
				if child.Named() {
					previous = child
				}
				compare(child, want.Child(i))
			}
		}
		file, err := parse(lang.Of(path), text, parseOptions{inspect: func(f *File, root *sitter.Node) { compare(f.Root(), root) }})
		if err != nil || file.HasErrors() != (path == "bad.go") || file.Root().HasError() != file.HasErrors() {
			t.Errorf("%s: error %v, or HasErrors is wrong", path, err)
		}
	}
}

func TestZeroNodeIsSafe(t *testing.T) {
	var n Node
	n.Walk(func(Node) bool { t.Error("visited nothing"); return true })
	if n.Parent().Field("x").Child(0).Next().Prev().Ok() || n.Kind()+n.Text()+n.FieldName() != "" ||
		n.Line()+n.Column()+n.EndColumn() != 0 || n.HasError() || n.Contains(n) || slices.Collect(n.Tokens()) != nil {
		t.Error("the zero Node is not empty")
	}
}

func TestPositions(t *testing.T) {
	text := parseSamples["a.go"]
	file := NewCache().Parse("A.GO", text)
	at := strings.Index(text, "a / b")
	n := file.NodeAt(at, at+5)
	if n.Kind() != "binary_expression" || n.Line() != 5 || n.Column() != 8 || n.EndColumn() != 13 || file.Root().EndLine() != 6 {
		t.Errorf("got %s at %d:%d-%d", n.Kind(), n.Line(), n.Column(), n.EndColumn())
	}
	if got := file.Lines(3, 4); got != "// F halves.\nfunc F(a, b int) int {" {
		t.Errorf("Lines = %q", got)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range []struct {
		path, text string
		want       error
	}{
		{"a.lua", "x = 1", ErrNoGrammar},
		{"a.js", strings.Repeat("f(1);", 2000), ErrMinified},
		{"a.js", strings.Repeat("[\n", 30000) + strings.Repeat("]\n", 30000), ErrTooDeep},
		{"a.ts", "a" + strings.Repeat("\n.f()", 8000), ErrTooDeep},
		{"a.go", strings.Repeat("\n", maxBytes+1), ErrTooLarge},
		{"a.py", strings.Repeat("x=1\n", maxTokens/4+1), ErrTooDense},
	} {
		if file, err := NewCache().Try(c.path, c.text); file != nil || !errors.Is(err, c.want) {
			t.Errorf("%.20q: got %v, want %v", c.text, err, c.want)
		}
	}
}

// Python's scanner keeps its indents and open strings in a 1 KiB buffer.
func TestDeepPythonDoesNotCrash(t *testing.T) {
	var indents strings.Builder
	for i := range 1100 {
		indents.WriteString(strings.Repeat("\t", i/8) + strings.Repeat(" ", i%8) + "if x:\n")
	}
	for _, text := range []string{indents.String() + strings.Repeat("\t", 140) + "f'{a}'\n", strings.Repeat("f'''{\n", 1100)} {
		if file := NewCache().Parse("a.py", text); file != nil && !file.HasErrors() {
			t.Errorf("%.20q parsed cleanly", text)
		}
	}
}

func TestErrors(t *testing.T) {
	cache := NewCache()
	if cache.Parse("a.ts", "const m = await vi.importActual<typeof import('x')>();\n").HasErrors() {
		t.Error("typeof import wrecks the file")
	}
	if file := cache.Parse("a.rs", "fn f() { let a = try!(g()); }\n"); file.HasErrors() || file.NodeAt(17, 20).Text() != "try" {
		t.Error("try! wrecks the file, or loses its name")
	}
	if local := cache.Parse("a.go", parseSamples["a.go"]+"var x = 1 $\n"); !local.HasErrors() || local.Unreliable() {
		t.Error("a local error should leave the file reliable")
	}
	if !cache.Parse("a.go", "<html>\n<body ?? @@ ##>\n</html>\n").Unreliable() {
		t.Error("markup is reliable Go")
	}
}

func TestCacheParsesOnce(t *testing.T) {
	cache := NewCache()
	files := make([]*File, 8)
	var group sync.WaitGroup
	for i := range files {
		group.Go(func() { files[i] = cache.Parse("a.js", "f()") })
	}
	group.Wait()
	if len(slices.Compact(files)) != 1 || cache.Parse("b.mjs", "f()") != files[0] || cache.Parse("a.py", "f()") == files[0] {
		t.Error("want one tree for each language and text")
	}
}

func BenchmarkParse(b *testing.B) {
	text := strings.Repeat(parseSamples["a.py"], 500)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		NewCache().Parse("a.py", text)
	}
}
