package syntax

import (
	"slices"

	"github.com/tracecheck/tracecheck/internal/lang"
)

// TableReader reads a language by its roles alone. It knows which names are
// declared where, and nothing of imports or types. It serves every family that
// registers no [Reader], and a small one can embed it.
type TableReader struct{}

// Visit implements [Reader].
func (TableReader) Visit(b *Builder, n Node) {
	switch {
	case n.Is(lang.Function) && (!n.Is(lang.Closure) || b.FunctionScope() == b.Top):
		d := b.declareTitled(b.Home(), FuncDecl, n.Slot(lang.Title), n)
		if n.Is(lang.Declarator) {
			d.Flags |= Property
		}
		b.Function(d, n)
	case n.Is(lang.Owner):
		d := b.declareTitled(b.Home(), TypeDecl, n.Slot(lang.Title), n)
		if n.Is(lang.Namespace) {
			d.Kind = ModuleDecl
		} else if n.Slot(lang.Holder).Ok() {
			d.Kind = ImplDecl
		}
		b.Enter(MemberScope, n, d)
		d.Members = b.Scope
	case n.Is(lang.Declarator, lang.Alias):
		b.declareEach(n)
	case n.Is(lang.Binder):
		for child := range n.Children() {
			if child.Is(lang.Identifier) {
				b.Declare(b.Scope, VarDecl, child, child)
			}
		}
	case n.Is(lang.Closure), b.Scope.Kind != FuncScope && n.Fills(lang.Parameters):
		b.Enter(BlockScope, n, nil)
	}
}

// Home is the scope of a function or type that is declared here. A block that
// is passed to a call may well declare one for its class.
func (b *Builder) Home() *Scope {
	s := b.Scope
	for s.Parent != nil && (s.Kind == BlockScope || s.Kind == FuncScope && s.Owner.Name == "") {
		s = s.Parent
	}
	return s
}

func (b *Builder) declareTitled(scope *Scope, kind DeclKind, title, n Node) *Decl {
	d := b.Declare(scope, kind, coreName(title), n)
	owner := d.Owner()
	if holder := coreName(n.Slot(lang.Holder)); holder.Ok() {
		d.Receiver = NameExpr(holder, TypeSpace)
	}
	if kind == FuncDecl && d.Name != "" && (n.Is(lang.Constructor) || d.Name == d.Receiver.LastName() || owner != nil && d.Name == owner.Name) {
		d.Flags |= Constructor
	}
	return d
}

// declareEach declares the titles of a [lang.Declarator]. One that has parameters
// is a function, and only a prototype if they are part of the title.
func (b *Builder) declareEach(n Node) {
	titles := n.Slots(lang.Title)
	if titles == nil {
		titles = []Node{n.Slot(lang.Title)}
	}
	for _, title := range slices.DeleteFunc(titles, func(title Node) bool { return !coreName(title).Ok() }) {
		inner := title
		for inner.Ok() && !inner.Slot(lang.Parameters).Ok() {
			inner = inner.Slot(lang.Core)
		}
		switch {
		case n.Is(lang.Alias):
			b.declareTitled(b.Scope, AliasDecl, title, n)
		case inner.Ok():
			b.declareTitled(b.Scope, FuncDecl, title, n).Flags |= Abstract
		case n.Slot(lang.Parameters).Ok():
			b.declareTitled(b.Scope, FuncDecl, title, n)
		default:
			b.declareTitled(b.Scope, VarDecl, title, n)
		}
	}
}

// Expr describes a name, or a chain of members that ends in one.
func (r TableReader) Expr(n Node) *Expr {
	switch {
	case n.Is(lang.Member):
		return MemberExpr(r.Expr(n.Slot(lang.Object)), n.Slot(lang.Property), AnySpace)
	case n.Is(lang.Generic):
		return r.Expr(n.Part(0))
	case n.Is(lang.Identifier, lang.Variable, lang.Self), n.Ok() && n.IsLeaf():
		return NameExpr(n, AnySpace)
	}
	return nil
}

// Use implements [Reader].
func (r TableReader) Use(ref *Ref) {
	const levels = 4 // a grammar may put a member's name this far down
	n := ref.Node
	ref.Expr = NameExpr(n, AnySpace)
	for up, i := n.Parent(), 0; i < levels; up, i = up.Parent(), i+1 {
		switch {
		case up.Is(lang.Argument) && up.Slot(lang.Key) == ref.Node:
			ref.Expr = nil
			return
		case up.Is(lang.Import):
			ref.Import = true
		case up.Is(lang.Member) && holdsName(up.Slot(lang.Property), n):
			if object := up.Slot(lang.Object); n == ref.Node && object.Ok() {
				ref.Expr = MemberExpr(r.Expr(object), ref.Node, AnySpace)
			}
			n = up
		case up.Is(lang.MethodCall) && holdsName(up.Slot(lang.Name), ref.Node):
			if object := up.Slot(lang.Object); object.Ok() {
				ref.Expr = MemberExpr(r.Expr(object), ref.Node, AnySpace)
			}
			ref.Call = &Call{Node: up, Spread: true}
		case up.Is(lang.Call) && holdsName(up.Slot(lang.Callee), n):
			ref.Call = &Call{Node: up, Spread: true}
		}
	}
}

// holdsName reports whether n is name, with or without type arguments.
func holdsName(n, name Node) bool { return n == name || n.Is(lang.Generic) && n.Part(0) == name }
