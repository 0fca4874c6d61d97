package python

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func (*resolver) Excuses(s *xref.Source, n syntax.Node, name string) bool {
	if xref.Marked(n, "type: ignore", "F821", "pyright: ignore", "no-member", "undefined-variable", "# noqa\n") || probes(s, name) {
		return true
	}
	for child, parent := n, n.Parent(); parent.Ok(); child, parent = parent, parent.Parent() {
		switch header := parent.Child(0).Text(); {
		case parent.Kind() == "try_statement" && child.FieldName() == "body" && expectsAbsence(parent),
			parent.Kind() == "with_statement" && (strings.Contains(strings.ToLower(header), "raises") || strings.Contains(header, "suppress")) &&
				namesFailure(header),
			parent.Kind() == "call" && strings.Contains(strings.ToLower(parent.Field("function").Text()), "raises"),
			parent.Kind() == "if_statement" && xref.TestsFor(header, name):
			return true
		}
	}
	return false
}

// probes reports whether a file asks anywhere if name exists.
func probes(s *xref.Source, name string) bool {
	for _, quoted := range []string{`"` + name + `"`, "'" + name + "'"} {
		for at := range xref.WordOffsets(s.File.Text, quoted) {
			line := s.File.NodeAt(at, at+1).Line()
			if xref.ContainsAny(s.File.Lines(line, line), "hasattr(", "getattr(", " in dir(", " in globals(", " in vars(", " in locals(", ".__dict__") {
				return true
			}
		}
	}
	return false
}

// unrun says why the code at n may never run, or may fail unnoticed.
func unrun(n syntax.Node) string {
	chooses := func(condition syntax.Node) bool {
		text := condition.Text()
		return text == "False" || text == "0" || slices.ContainsFunc(lang.Words(text), xref.WordList("py2 py3 py27 python2 python3 pypy jython checking mypy version").Has) ||
			xref.ContainsAny(text, "str is bytes", "os.name", "hexversion", "sys.platform", "sys.implementation", "PY2", "PY3", "signature(", "getfullargspec(")
	}
	for child, parent := n, n.Parent(); parent.Ok(); child, parent = parent, parent.Parent() {
		switch kind := parent.Kind(); {
		case chooses(parent.Slot(lang.Condition)), kind == "boolean_operator" && chooses(parent.Field("left")):
			return "it runs under some versions or tools only"
		case kind == "except_clause" && namesFailure(parent.Child(0).Text()), kind == "else_clause" && parent.Parent().Kind() == "try_statement" && expectsAbsence(parent.Parent()):
			return "it runs only where something else is missing or present"
		case kind == "try_statement" && child.FieldName() == "body" && swallowsAll(parent), kind == "with_statement" && xref.ContainsAny(parent.Child(0).Text(), "suppress(Exception", "aises(Exception"):
			return "a handler there may expect it to fail"
		case kind == "decorated_definition" && xref.ContainsAny(n.File().Text[parent.StartByte():child.StartByte()], "xfail", "expectedFailure", ".skip"):
			return "the test may be skipped, or expected to fail"
		case kind == "type" && (xref.HasWord(n.File().Text, "import annotations") || parent.Parent().Kind() == "assignment"), kind == "type_alias_statement":
			return "the annotation may never be evaluated"
		case kind == "block":
			for earlier := child.Prev(); earlier.Ok(); earlier = earlier.Prev() {
				condition, leaves := earlier.Field("condition"), earlier.Field("consequence").Part(-1).Is(lang.Return, lang.Throw)
				if earlier.Is(lang.Return, lang.Throw) || leaves && (chooses(condition) || condition.Text() == "True") {
					return "the function may always leave before it"
				}
			}
		}
	}
	return ""
}

// swallowsAll reports whether a short try statement has a handler for everything that goes on quietly.
func swallowsAll(try syntax.Node) bool {
	return len(try.Field("body").Parts()) <= 2 && slices.ContainsFunc(try.Parts(), func(clause syntax.Node) bool {
		caught := clause.Child(0)
		return clause.Kind() == "except_clause" && (caught.Kind() == "block" || strings.HasSuffix(caught.Text(), "Exception")) && !xref.HasWord(clause.Text(), "raise")
	})
}

// expectsAbsence reports whether a try statement is there to catch a missing name.
func expectsAbsence(try syntax.Node) bool {
	for clause := range try.Children() {
		caught := clause.Child(0)
		switch {
		case clause.Kind() != "except_clause":
		case caught.Kind() != "block" && namesFailure(caught.Text()):
			return true
		// A handler for everything expects a failure only if the block does no more than import.
		case (caught.Kind() == "block" || xref.HasWord(caught.Text(), "Exception")) && onlyImports(try.Field("body")):
			return true
		}
	}
	return false
}

// namesFailure reports whether text names an exception that a broken use raises.
func namesFailure(text string) bool {
	return slices.ContainsFunc([]string{"ImportError", "ModuleNotFoundError", "AttributeError", "NameError", "TypeError"},
		func(name string) bool { return xref.HasWord(text, name) })
}

// onlyImports reports whether a Python block holds nothing but imports and flags.
func onlyImports(block syntax.Node) bool {
	for statement := range block.Children() {
		if !strings.HasPrefix(statement.Kind(), "import") && !statement.IsComment() && !strings.HasSuffix(statement.Text(), "= True") {
			return false
		}
	}
	return true
}

// Generates looks for a build file that names a missing module.
func (py *resolver) Generates(q *xref.Query, b *xref.Break) bool {
	return slices.ContainsFunc(b.Gaps, func(g xref.Gap) bool {
		return g.Name == "" && slices.ContainsFunc(xref.FoldersAbove(g.Home), func(dir string) bool {
			return slices.ContainsFunc([]string{"pyproject.toml", "setup.py", "setup.cfg", "CMakeLists.txt", "meson.build"}, func(file string) bool {
				return q.Exists(dir+file) && q.Mentions(dir+file, py.ModuleName(g.Home))
			})
		})
	})
}
