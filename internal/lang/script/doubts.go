package script

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func (*resolver) Excuses(s *xref.Source, n syntax.Node, name string) bool {
	optional := s.File.Language.Has(lang.Untyped) && n.Kind() == "property_identifier" && strings.HasPrefix(s.File.Text[n.EndByte():], "?.(")
	if optional || xref.Marked(n, "@ts-expect-error", "@ts-ignore", "typeof "+name, ".throws(", "toThrow") {
		return true
	}
	if isComponent(s.File.Language) && suppliedByComponent(s, n, name) {
		return true
	}
	line := s.File.Lines(n.Line(), n.Line())
	loads := strings.Contains(line, "require(") || strings.Contains(line, "import(")
	for child, parent := n, n.Parent(); parent.Ok(); child, parent = parent, parent.Parent() {
		if loads && parent.Kind() == "try_statement" && child.FieldName() == "body" && parent.Field("handler").Ok() ||
			parent.Kind() == "if_statement" && xref.TestsFor(parent.Child(0).Text(), name) {
			return true
		}
	}
	return false
}

func (*resolver) Doubt(n syntax.Node) string {
	for up := n.Parent(); up.Ok(); up = up.Parent() {
		if up.Kind() == "if_statement" && narrows(up.Field("condition"), n.Parent().Field("object")) {
			return "a type guard may narrow its receiver"
		}
	}
	return ""
}

// narrows reports whether a condition hands receiver to what is named like a type guard.
func narrows(condition, receiver syntax.Node) (found bool) {
	condition.Walk(func(n syntax.Node) bool {
		guard := n.Field("function").Text()
		found = found || receiver.Ok() && n.Field("arguments").Child(0).Text() == receiver.Text() && (strings.HasPrefix(guard, "is") || strings.HasPrefix(guard, "has"))
		return !found
	})
	return found
}

func (*resolver) Supplier(q *xref.Query, b *xref.Break, _ []collect.File) string {
	if b.Gaps[0].Owner == "" && b.Noun == "import" && importsAutomatically(q, b.Uses[0].Source.Path) {
		return "the project's build adds imports itself"
	}
	return ""
}

// importsAutomatically reports whether p is built by a tool that supplies missing imports.
func importsAutomatically(q *xref.Query, p string) bool {
	return slices.ContainsFunc(xref.FoldersAbove(p), func(dir string) bool {
		manifest := dir + "package.json"
		return len(xref.WithPrefix(q.Tree.Paths(), dir+"nuxt.config.")) > 0 || q.Exists(manifest) && q.Mentions(manifest, "unplugin-auto-import")
	})
}

func (*resolver) Global(d xref.Def, b *xref.Break) bool {
	return d.Scope == d.Source.Symbols.Top && !isScriptModule(d.Source) && b.HasBareUse() || ambient(d.Node)
}

// ambient reports whether n is within `declare global` or `declare module`.
func ambient(n syntax.Node) bool {
	for n = n.Parent(); n.Ok(); n = n.Parent() {
		if n.Kind() == "statement_block" && (n.Parent().Kind() == "ambient_declaration" || n.Parent().Kind() == "module") {
			return true
		}
	}
	return false
}
