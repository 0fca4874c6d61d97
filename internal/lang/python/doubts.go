package python

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func (*resolver) Excuses(_ *xref.Source, n syntax.Node, name string) bool {
	if xref.Marked(n, "type: ignore", "F821") {
		return true
	}
	for child, parent := n, n.Parent(); parent.Ok(); child, parent = parent, parent.Parent() {
		switch header := parent.Child(0).Text(); {
		case parent.Kind() == "try_statement" && child.FieldName() == "body" && expectsAbsence(parent),
			parent.Kind() == "with_statement" && (strings.Contains(strings.ToLower(header), "raises") || strings.Contains(header, "suppress")) &&
				namesFailure(header),
			parent.Kind() == "if_statement" && xref.TestsFor(header, name):
			return true
		}
	}
	return false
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

func (py *resolver) Supplier(q *xref.Query, b *xref.Break, files []collect.File) string {
	extendsPath := func(f collect.File) bool { return xref.Gains(f, "sys.path", "pythonpath", "PYTHONPATH") }
	switch {
	case b.IsModule():
		if b.Successor != "" && py.ModuleName(b.Successor) == py.ModuleName(b.Name) &&
			(strings.Contains(b.Uses[0].Source.File.Text, "sys.path") || slices.ContainsFunc(files, extendsPath)) {
			return "the import path may reach its new folder"
		}
	case b.Gaps[0].Owner == "" && b.HasBareUse() && addsBuiltin(q, b):
		return "running code may add it to the builtins"
	}
	return ""
}

// addsBuiltin reports whether a file that uses the builtins module has b's name in quotes.
func addsBuiltin(q *xref.Query, b *xref.Break) bool {
	return slices.ContainsFunc(q.FilesNaming(b, "builtins"), func(p string) bool {
		text, err := q.Text(p)
		return err != nil || strings.Contains(text, `"`+b.Word+`"`) || strings.Contains(text, "'"+b.Word+"'")
	})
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
