package script

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func (*resolver) Excuses(s *xref.Source, n syntax.Node, name string) bool {
	optional := s.File.Language.Has(lang.Untyped) && n.Kind() == "property_identifier" && strings.HasPrefix(s.File.Text[n.EndByte():], "?.(")
	if optional || xref.Marked(n, "@ts-expect-error", "@ts-ignore", "typeof "+name, ".throws(", "toThrow", "no-undef", "$FlowFixMe") ||
		strings.Contains(s.File.Text[:min(len(s.File.Text), 1000)], "@ts-nocheck") || probes(s, n, name) {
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

// probes reports whether the file asks if name exists, before the use at n.
func probes(s *xref.Source, n syntax.Node, name string) bool {
	return slices.ContainsFunc(s.Occurrences(name), func(other syntax.Node) bool {
		if other.StartByte() > n.StartByte() {
			return false
		}
		if other.FieldName() == "property" || other.Kind() == "string_fragment" {
			other = other.Parent()
		}
		parent := other.Parent()
		switch operator := parent.Field("operator").Text(); {
		case operator == "typeof", operator == "in" && other.FieldName() == "left":
			return true
		case other.Kind() != "member_expression" || !s.File.Language.Has(lang.Untyped):
			return false
		default:
			return xref.WordList("! && || ?? == != === !==").Has(operator) || other.FieldName() == "condition" || parent.FieldName() == "condition"
		}
	})
}

// importsAutomatically reports whether p is built by a tool that supplies missing imports.
func importsAutomatically(q *xref.Query, p string) bool {
	return slices.ContainsFunc(xref.FoldersAbove(p), func(dir string) bool {
		manifest := dir + "package.json"
		return len(xref.WithPrefix(q.Tree.Paths(), dir+"nuxt.config.")) > 0 || q.Exists(manifest) &&
			slices.ContainsFunc([]string{"auto-import", "unimport", "nuxt", "nitro", "nitropack", "wxt"}, func(tool string) bool { return q.Mentions(manifest, tool) })
	})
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
