package checks

import (
	"regexp"
	"slices"
	"strings"
	"sync"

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
	symbols, locals := e.New.Tree.Outline().Symbols(), map[rename]bool{}
	var same func(old, n syntax.Node) bool
	same = func(old, n syntax.Node) bool {
		r := rename{old.Text(), n.Text()}
		switch {
		case n.Kind() != old.Kind() || n.IsLeaf() != old.IsLeaf():
			return false
		case r.from == r.to:
			return true
		case !n.IsLeaf() && !code.IsString(n):
			return alike(slices.Collect(old.AllChildren()), slices.Collect(n.AllChildren()), same)
		case !n.Is(lang.Identifier) || n.Is(lang.Shorthand) || strings.ToUpper(r.to) == r.to:
			return false
		}
		if d := symbols.DeclOf(n); d != nil && d.Local() && !code.Mentions(e.Text(), r.from) && !code.Mentions(e.OldText(), r.to) {
			locals[r] = true
		}
		return renames[r] || locals[r] && !n.Fills(lang.Property)
	}
	was, is := declaration(e.Twin), declaration(e.Function)
	// A function that leaves or enters a condition may no longer exist as it did.
	return was[0].Parent().Kind() == is[0].Parent().Kind() && alike(was, is, same)
}

// alike compares two runs of nodes, less their remarks.
func alike(was, is []syntax.Node, same func(old, n syntax.Node) bool) bool {
	for len(was) > 0 && len(is) > 0 && was[0].Text() == is[0].Text() && was[0].Kind() == is[0].Kind() {
		was, is = was[1:], is[1:]
	}
	return slices.EqualFunc(slices.DeleteFunc(was, remark), slices.DeleteFunc(is, remark), same)
}

// declaration lists a function's decorators, and then the function with what wraps it.
func declaration(f *syntax.Function) (nodes []syntax.Node) {
	whole := f.Node
	for whole.Parent().Is(lang.Decorated, lang.Introducer, lang.Export) {
		whole = whole.Parent()
	}
	for n := whole.Prev(); n.Ok() && n.Line() >= f.Start; n = n.Prev() {
		nodes = append(nodes, n)
	}
	return append(nodes, whole)
}
