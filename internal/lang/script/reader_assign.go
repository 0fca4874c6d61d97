package script

import (
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// assignment records what `x = v`, `this.x = v`, `X.y = v` and
// `X.prototype.y = v` add to a variable, a class or an object.
func (r reader) assignment(b *syntax.Builder, n syntax.Node) {
	left, value, scope := n.Field("left"), n.Field("right"), b.Scope
	if r.commonExport(b, n) {
		return
	}
	if left.Kind() == "subscript_expression" {
		b.Widened = append(b.Widened, &syntax.Expr{Op: syntax.IndexOp, X: r.Expr(left.Field("object")), Node: n})
	}
	visible := func(name string) *syntax.Decl {
		for s := scope; s != nil; s = s.Parent {
			if found := s.Lookup(name); found != nil && s.Kind != syntax.MemberScope {
				return found[0]
			}
		}
		return nil
	}
	object, property := left.Field("object"), left.Field("property")
	if object.Field("property").Text() == "prototype" {
		object = object.Field("object")
	}
	b.Later = append(b.Later, func() {
		var owner *syntax.Decl
		switch {
		case left.Kind() == "identifier":
			if d := visible(left.Text()); d != nil && d.Kind == syntax.VarDecl {
				d.Values = append(d.Values, r.Expr(value))
			} else if d != nil {
				d.Flags |= syntax.Decorated
			}
		case left.Is(lang.Destructuring):
			for _, name := range lang.Names(left.Text()) {
				if d := visible(name); d != nil && d.Kind == syntax.VarDecl {
					d.Values = append(d.Values, nil)
				}
			}
			if this := scope.This(); this != nil && this.Members != nil && xref.HasWord(left.Text(), "this") {
				this.Members.Open = true
			}
		case left.Kind() != "member_expression":
		case object.Kind() == "this":
			owner = scope.This()
		case object.Kind() == "identifier":
			if d := visible(object.Text()); d != nil && (scope == b.Top || d.Kind != syntax.VarDecl) && d.Kind != syntax.ImportDecl {
				owner = d
			}
		}
		// TypeScript declares a class's fields, so an assignment there only gives one a value.
		if owner != nil && (owner.Kind != syntax.TypeDecl || n.Language().Has(lang.Untyped) || owner.Members.Lookup(property.Text()) != nil) {
			r.attach(b, owner, property, n, value)
		}
	})
}

// attach makes an assigned value a member of owner.
func (r reader) attach(b *syntax.Builder, owner *syntax.Decl, name, n, value syntax.Node) {
	if owner.Members == nil {
		owner.Members = &syntax.Scope{Kind: syntax.MemberScope, Parent: owner.Scope, Owner: owner, Open: true}
	}
	d := b.Declared[value]
	if d == nil || d.Name != "" || d.Kind != syntax.FuncDecl || owner.Members.Lookup(name.Text()) != nil {
		b.Assign(owner.Members, name, n, nil, r.Expr(value))
		return
	}
	d.Name, d.NameNode, d.Node, b.Declared[name] = name.Text(), name, n, d
	owner.Members.Add(d)
}
