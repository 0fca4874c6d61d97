package all

import (
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/memtree"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

func TestScreens(t *testing.T) {
	const f, g = "func f() {\n\ta()\n\tb()\n}\n", "func g() {\n\tc()\n}\n"
	for _, c := range []struct {
		name, path, before, after string
		want                      []string
	}{
		{"one for a function", "a.go", "package a\n" + f + g, "package a\nfunc f() {\n\tx()\n\tb()\n\ty()\n}\n" + g, []string{"2-6"}},
		{"a removal in a function", "a.go", "package a\n" + f, "package a\nfunc f() {\n\tb()\n}\n", []string{"2-4"}},
		{"its last line removed", "a.py", "def f():\n    a()\n    b()\n\nx = 1\n", "def f():\n    a()\n\nx = 1\n", []string{"1-2"}},
		{"a doc comment", "a.go", "package a\n\n// Old.\n" + g, "package a\n\n// New.\n" + g, nil},
		{"comments and docstrings", "a.py", "x = 1\ndef f():\n    a()\n", "# One.\nx = 1\ndef f():\n    'Doc.'\n    a()  # Why.\n", nil},
		{"code turned into a comment", "a.js", "a();\nb();\nc();\n", "a();\n// b();\nc();\n", []string{"1-2"}},
		{"a directive", "a.go", "package a\n", "//go:build linux\n\npackage a\n", []string{"1-1"}},
		{"imports", "a.py", "import os\nfrom a import b\nx = 1\n", "import sys\nfrom a import b, c\nx = 1\n", nil},
		{"an import from a new source", "a.js", "import { h } from 'a';\n", "import { h } from 'b';\n", []string{"1-1"}},
		{"a package of the same name", "a.go", "package a\nimport \"html/template\"\nvar t template.Template\n", "package a\nimport \"text/template\"\nvar t template.Template\n", []string{"2-2"}},
		{"a package added to a list", "a.go", "package a\nimport \"os\"\nvar x, y = os.Args, io.EOF\n", "package a\nimport (\n\t\"io\"\n\t\"os\"\n)\nvar x, y = os.Args, io.EOF\n", nil},
		{"a blank import", "a.go", "package a\n", "package a\nimport _ \"net/http/pprof\"\n", []string{"2-2"}},
		{"an import for its effects removed", "a.js", "import './polyfill.js';\nf();\n", "f();\n", []string{"1-1"}},
		{"a module that registers itself", "a.py", "x = 1\n", "import app.signals\nx = 1\n", []string{"1-1"}},
		{"a variable renamed", "a.go", "package a\nfunc f() int {\n\tn := 1\n\treturn n\n}\n", "package a\nfunc f() int {\n\tsum := 1\n\treturn sum\n}\n", nil},
		{"another variable used", "a.py", "def f(a, b):\n    return a\n", "def f(a, b):\n    return b\n", []string{"1-2"}},
		{"another function called", "a.py", "def f(a):\n    return min(a)\n", "def f(a):\n    return max(a)\n", []string{"1-2"}},
		{"another constant", "a.py", "def f():\n    return 1\n", "def f():\n    return 2\n", []string{"1-2"}},
		{"a decorator removed", "a.py", "@a\n@b\ndef f():\n    c()\n", "@a\ndef f():\n    c()\n", []string{"1-3"}},
		{"a function taken out of a condition", "a.js", "if (a) {\nfunction f() {\n  act();\n}\n}\n", "function f() {\n  act(); // Always.\n}\n", []string{"1-3", "1-1"}},
		{"a function renamed with its use", "a.py", "def f():\n    act()\ndef g():\n    f()\n", "def h():\n    act()\ndef g():\n    h()\n", []string{"1-2"}},
		{"a removed function", "a.go", "package a\n" + f + "var x int\n", "package a\nvar x int\n", []string{"1-2"}},
		{"a constant and a function", "a.go", "package a\n", "package a\nconst n = 1\n\n" + g, []string{"4-6", "2-2"}},
		{"a callback", "a.js", "", "function f(xs) {\n  return xs.map((x) => {\n    return x;\n  });\n}\n", []string{"1-5"}},
		{"any text", "Makefile", "a:\n\tcc\nb:\n", "a:\n\tcc -O2\nb:\n", []string{"2-2"}},
		{"a removal in text", "a.ini", "a\nb\nc\n", "a\nc\n", []string{"1-2"}},
		{"a long run", "a.sql", "", strings.Repeat("x\n", 70), []string{"1-60", "61-70"}},
		{"an emptied file", "a.py", "x = 1\n", "", []string{"1-1"}},
		{"minified", "a.js", "", strings.Repeat("f(1);", 2000), []string{"1-1"}},
		{"blank lines and indents", "a.go", "package a\n" + f, "package a\n\nfunc f()  {\n    a( )\n\n\tb()  \n}\n", nil},
		{"rewrapped", "a.js", "f(a, b);\n", "f(\n  a,\n  b\n);\n", nil},
		{"white space in text", "a.md", "a b\n", "a  b \n\n", nil},
		{"Python indented evenly", "a.py", "def f():\n  a()\n", "def f():\n    a()\n", nil},
		{"Python nested anew", "a.py", "def f():\n  if x:\n    a()\n  b()\n", "def f():\n  if x:\n    a()\n    b()\n", []string{"1-4"}},
		{"YAML indented evenly", "a.yml", "a:\n  b: 1\n", "a:\n    b: 1\n", nil},
		{"YAML nested anew", "a.yml", "a:\n  b: 1\nc: 2\n", "a:\n  b: 1\n  c: 2\n", []string{"3-3"}},
		{"a recipe that lost its tab", "Makefile", "a:\n\tcc\n", "a:\n    cc\n", []string{"2-2"}},
		{"two commands joined", "a.sh", "rm a\nls b\n", "rm a ls b\n", []string{"1-1"}},
		{"space in a script's string", "a.sh", "cut -d ' '\n", "cut -d '  '\n", []string{"1-1"}},
		{"a script indented anew", "a.sh", "if a; then\n b  c\nfi\n", "if a; then\n\n\tb c\nfi\n", nil},
		{"a return cut from its value", "a.js", "function f() {\n  return g()\n}\n", "function f() {\n  return\n    g()\n}\n", []string{"1-4"}},
		{"space in a string", "a.go", "package a\nvar s = \" \"\n", "package a\nvar s = \"\"\n", []string{"2-2"}},
	} {
		t.Run(c.name, func(t *testing.T) {
			var want []string
			for _, lines := range c.want {
				want = append(want, "screen "+c.path+":"+lines)
			}
			expect(t, review(t, memtree.Tree{c.path: c.before}, memtree.Tree{c.path: c.after}, only("screen")), want...)
		})
	}
}

func TestNoScreenForADeletedFileOrAPureRename(t *testing.T) {
	change := memtree.Change(memtree.Tree{"gone.js": "f();\n"}, memtree.Tree{"b.js": "a / b;\n"})
	change.Files[0] = collect.File{Path: "b.js", PreviousPath: "a.js", Kind: collect.Renamed, Before: "a / b;\n", After: "a / b;\n"}
	result, err := Run(t.Context(), checks.Input{Change: change, Cache: syntax.NewCache()})
	if err != nil || len(result.Notes) > 0 {
		t.Fatal(err, result.Notes)
	}
	expect(t, result)
}
