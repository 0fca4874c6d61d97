package checks

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// obeyed matches a comment that a compiler, a shell or a checker obeys.
var obeyed = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(//(go:|export |\s*\+build)|#!|///\s*<reference)|@ts-|@jsx|@flow|type:\s*ignore|-\*-|frozen_string|#(include|cgo)\b`)
})

// remark reports whether n is a comment or a docstring that only people read.
func remark(n syntax.Node) bool {
	docstring := n.Is(lang.ExpressionStatement) && n.Language().Has(lang.Indented) && code.IsString(n.Child(0)) && !n.Child(1).Ok()
	return docstring || n.IsComment() && !obeyed().MatchString(n.Text())
}

// rename is an old name and the new one.
type rename struct{ from, to string }

// renamedFunctions lists the functions that the change renames.
func renamedFunctions(files []*File) map[rename]bool {
	renames := map[rename]bool{}
	for _, f := range files {
		for _, e := range f.edits() {
			if e.Twin != nil && e.Twin.Name != e.Function.Name && !code.Mentions(f.After, e.Twin.Name) {
				renames[rename{e.Twin.Name, e.Function.Name}] = true
			}
		}
	}
	return renames
}

// inert reports whether a function is the same code as its twin, but for its
// remarks, its layout, the names of its variables, and its uses of a function
// that was renamed. A new name for the function itself can detach it from what
// calls it by convention, and so counts.
func (e *Edit) inert(renames map[rename]bool) bool {
	if e.Twin == nil || e.Twin.Qualified != e.Function.Qualified || e.Function.Node.HasError() || e.Twin.Node.HasError() {
		return false
	}
	was, is := significant(e.Twin), significant(e.Function)
	if len(was) != len(is) {
		return false
	}
	symbols, locals := e.New.Tree.Outline().Symbols(), map[rename]bool{}
	for i, n := range is {
		old := was[i]
		if n.Kind() != old.Kind() || n.IsLeaf() != old.IsLeaf() || n.Parent().Kind() != old.Parent().Kind() || depth(n, e.Function) != depth(old, e.Twin) {
			return false
		}
		r := rename{old.Text(), n.Text()}
		if !n.IsLeaf() && !code.IsString(n) || r.from == r.to {
			continue
		}
		if !n.Is(lang.Identifier) || n.Is(lang.Shorthand) || strings.ToUpper(r.to) == r.to {
			return false
		}
		if d := symbols.DeclOf(n); d != nil && d.Local() && !code.Mentions(e.Text(), r.from) && !code.Mentions(e.OldText(), r.to) {
			locals[r] = true
		}
		if !renames[r] && (!locals[r] || n.Fills(lang.Property)) {
			return false
		}
	}
	return true
}

// significant lists a function's nodes and tokens, with its decorators and less
// its remarks. A string is one node.
func significant(f *syntax.Function) (nodes []syntax.Node) {
	var visit func(syntax.Node)
	visit = func(n syntax.Node) {
		if remark(n) {
			return
		}
		if nodes = append(nodes, n); !code.IsString(n) {
			for child := range n.AllChildren() {
				visit(child)
			}
		}
	}
	whole := f.Node
	for whole.Parent().Is(lang.Decorated, lang.Introducer, lang.Export) {
		whole = whole.Parent()
	}
	for n := whole.Prev(); n.Ok() && n.Line() >= f.Start; n = n.Prev() {
		visit(n)
	}
	visit(whole)
	return nodes
}

// depth counts the nodes between n and the function.
func depth(n syntax.Node, f *syntax.Function) (levels int) {
	for ; f.Node.Contains(n) && n != f.Node; n = n.Parent() {
		levels++
	}
	return levels
}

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
	for _, d := range v.Tree.Outline().Symbols().Decls {
		if d.Kind != syntax.ImportDecl || !Span(importOf(d)).Overlaps(at) {
			continue
		}
		name, source := boundName(d), sourceOf(d)
		whole := d.Name == "" || strings.Contains(importOf(d).Text(), name+".")
		if name == "_" || whole && !strings.Contains(strings.Replace(v.Tree.Text, importOf(d).Text(), "", 1), name+".") {
			return false
		}
		if bound = true; other.Tree == nil {
			continue
		}
		twins := slices.DeleteFunc(slices.Clone(other.Tree.Outline().Symbols().Decls), func(o *syntax.Decl) bool {
			return o.Kind != syntax.ImportDecl || o.Name != d.Name || boundName(o) != name
		})
		if len(twins) > 0 && !slices.ContainsFunc(twins, func(o *syntax.Decl) bool { return slices.Equal(sourceOf(o), source) }) {
			return false
		}
	}
	// A line of only brackets and a keyword opens or closes a list of them.
	return bound || len(lang.Names(v.Line(line))) <= 1 && !strings.ContainsAny(v.Line(line), `"'`)
}

// boundName is an import's own name, or else the last word of its path.
func boundName(d *syntax.Decl) string {
	words := append([]string{""}, lang.Names(importOf(d).Text())...)
	return cmp.Or(d.Name, words[len(words)-1])
}

// importOf returns the least of an import that says where its name comes from.
func importOf(d *syntax.Decl) syntax.Node {
	n := d.Node
	for n.Parent().Ok() && !n.Is(lang.Import) && !strings.ContainsAny(n.Text(), `"'`) {
		n = n.Parent()
	}
	return n
}

// sourceOf lists the words of an import that are not names which it binds.
func sourceOf(d *syntax.Decl) []string {
	return slices.DeleteFunc(lang.Names(importOf(d).Text()), func(word string) bool {
		return word == "type" || d.Node.File().Outline().Symbols().Top.Lookup(word) != nil
	})
}
