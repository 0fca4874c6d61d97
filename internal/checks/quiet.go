package checks

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// quiet reports whether a line is blank, or holds only remarks and plain imports.
func (f *File) quiet(v *Version, line int) bool {
	if v.blank(line) || v.Tree == nil {
		return v.blank(line)
	}
	quiet := true
	var visit func(syntax.Node)
	visit = func(n syntax.Node) {
		switch {
		case !quiet || n.EndLine() < line || n.Line() > line || remark(n):
		case n.Is(lang.Import) && !n.HasError():
			quiet = f.plainImport(v, line)
		case n.IsLeaf() || code.IsString(n):
			quiet = strings.TrimSpace(n.Text()) == ""
		default:
			for child := range n.AllChildren() {
				visit(child)
			}
		}
	}
	start := v.Tree.LineStart(line)
	n := v.Tree.NodeAt(start, start+len(v.Line(line)))
	for up := n; up.Ok(); up = up.Parent() {
		if up.Is(lang.Import) || remark(up) {
			n = up
		}
	}
	visit(n)
	return quiet
}

// plainImport reports whether the import on a line only brings names in, and
// none that the other version takes from elsewhere. One that binds no name, or a
// package that the file never mentions again, is there for what it does.
func (f *File) plainImport(v *Version, line int) bool {
	other := f.Old
	if v == f.Old {
		other = f.New
	}
	at, bound := collect.Range{Start: line, End: line}, false
	for _, in := range v.imports() {
		if !Span(in.node).Overlaps(at) {
			continue
		}
		whole := in.unnamed || strings.Contains(in.node.Text(), in.name+".")
		if in.name == "_" || whole && !strings.Contains(strings.Replace(v.Tree.Text, in.node.Text(), "", 1), in.name+".") {
			return false
		}
		bound = true
		twin := func(o binding) bool { return o.name == in.name && o.unnamed == in.unnamed }
		if slices.ContainsFunc(other.imports(), twin) &&
			!slices.ContainsFunc(other.imports(), func(o binding) bool { return twin(o) && slices.Equal(o.source, in.source) }) {
			return false
		}
	}
	// A line of only brackets and a keyword opens or closes a list of them.
	return bound || len(lang.Names(v.Line(line))) <= 1 && !strings.ContainsAny(v.Line(line), `"'`)
}

// binding is a name that an import brings in.
type binding struct {
	// node is the least of the import that says where the name comes from.
	node syntax.Node
	// name is the last word of the path if the import is unnamed.
	name    string
	unnamed bool
	// source lists the words of node that are not names which it binds.
	source []string
}

func (v *Version) readImports() (bindings []binding) {
	if v.Tree == nil {
		return nil
	}
	symbols, last := v.Tree.Outline().Symbols(), binding{}
	for _, d := range symbols.Decls {
		if d.Kind != syntax.ImportDecl {
			continue
		}
		b := binding{node: d.Node, name: d.Name, unnamed: d.Name == "", source: last.source}
		for b.node.Parent().Ok() && !b.node.Is(lang.Import) && !strings.ContainsAny(b.node.Text(), `"'`) {
			b.node = b.node.Parent()
		}
		if b.unnamed {
			for _, word := range lang.Names(b.node.Text()) {
				b.name = word
			}
		}
		if b.node != last.node {
			b.source = slices.DeleteFunc(lang.Names(b.node.Text()), func(word string) bool { return word == "type" || symbols.Top.Lookup(word) != nil })
		}
		bindings, last = append(bindings, b), b
	}
	return bindings
}
