package syntax

import "github.com/tracecheck/tracecheck/internal/lang"

// tableReader reads a language that has no [Reader] of its own, by its roles
// alone. It declares functions and their owners, and no variable or import.
type tableReader struct{}

func (tableReader) Visit(b *Builder, n Node) {
	switch {
	case isFunction(n) && (!n.Is(lang.Closure) || b.FunctionScope() == b.Top):
		d := b.Declare(b.Scope, FuncDecl, coreName(n.Slot(lang.Title)), n)
		if holder := coreName(n.Slot(lang.Holder)); holder.Ok() {
			d.Receiver = NameExpr(holder, TypeSpace)
		}
		b.Function(d, n)
	case n.Is(lang.Owner):
		d := b.Declare(b.Scope, TypeDecl, coreName(n.Slot(lang.Title)), n)
		b.Enter(MemberScope, n, d)
		d.Members = b.Scope
	}
}

// Expr describes a name, or a chain of members that ends in one.
func (r tableReader) Expr(n Node) *Expr {
	switch {
	case n.Is(lang.Member):
		return MemberExpr(r.Expr(n.Slot(lang.Object)), n.Slot(lang.Property), AnySpace)
	case n.Is(lang.Identifier):
		return NameExpr(n, AnySpace)
	}
	return nil
}

func (r tableReader) Use(ref *Ref) {
	n := ref.Node
	ref.Expr = NameExpr(n, AnySpace)
	// A grammar may put a member's name a few levels down.
	for up, i := n.Parent(), 0; i < 3; up, i = up.Parent(), i+1 {
		switch {
		case up.Is(lang.Member) && holdsName(up.Slot(lang.Property), ref.Node):
			n, ref.Expr = up, MemberExpr(r.Expr(up.Slot(lang.Object)), ref.Node, AnySpace)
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
