package rust

import (
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/internal/syntax"
)

type reader struct{}

func (r reader) Visit(b *syntax.Builder, n syntax.Node) {
	item := func(kind syntax.DeclKind) *syntax.Decl {
		d := b.Declare(b.Scope, kind, n.Field("name"), n)
		d.Flags = rustFlags(b, n)
		return d
	}
	switch n.Kind() {
	case "use_declaration":
		r.uses(b, n, nil, n.Field("argument"))
	case "extern_crate_declaration":
		if alias := n.Field("alias"); alias.Ok() {
			b.Borrow(b.Scope, alias, syntax.Node{}, n, syntax.ModuleExpr(n.Field("name")))
		}
	case "mod_item":
		if d := item(syntax.ModuleDecl); n.Field("body").Ok() {
			b.Members(d, n.Field("body"))
		}
	case "function_item", "function_signature_item":
		d := item(syntax.FuncDecl)
		if n.Kind() == "function_signature_item" && d.Owner() != nil && d.Owner().Is(syntax.Abstract) && !n.ChildOfKind("where_clause").Ok() {
			d.Flags |= syntax.Required
		}
		r.function(b, d, n)
	case "struct_item", "enum_item", "union_item", "enum_variant", "trait_item":
		d := item(syntax.TypeDecl)
		if n.Kind() == "trait_item" {
			d.Flags |= syntax.Abstract
			d.Bases = syntax.ExprsOf(r, n.Field("bounds"))
		}
		r.generic(b, n)
		b.Members(d, n.Field("body"))
	case "impl_item":
		d := item(syntax.ImplDecl)
		d.Receiver = r.Expr(n.Field("type"))
		if trait := n.Field("trait"); trait.Ok() {
			d.Bases = []*syntax.Expr{r.Expr(trait)}
		}
		r.generic(b, n)
		b.Members(d, n.Field("body"))
	case "type_item", "associated_type":
		item(syntax.AliasDecl).Type = r.Expr(n.Field("type"))
		r.generic(b, n)
	case "const_item", "static_item", "field_declaration":
		item(syntax.VarDecl).Type = r.Expr(n.Field("type"))
	case "ordered_field_declaration_list":
		position := 0
		for field := range n.Fields("type") {
			b.DeclareAs(b.Scope, syntax.VarDecl, strconv.Itoa(position), field).Type = r.Expr(field)
			position++
		}
	case "macro_invocation":
		// Among items, a macro may declare anything.
		holder := n.Parent()
		if holder.Kind() == "expression_statement" {
			holder = holder.Parent()
		}
		b.Scope.Open = b.Scope.Open || holder.Kind() == "source_file" || holder.Kind() == "declaration_list"
	case "let_declaration", "let_condition":
		value := r.Expr(n.Field("value"))
		if declared := n.Field("type"); declared.Ok() {
			value = syntax.WrapExpr(syntax.NewOp, r.Expr(declared))
		}
		r.bind(b, n.Field("pattern"), n.EndByte(), value)
	case "for_expression":
		b.Enter(syntax.BlockScope, n, nil)
		r.bind(b, n.Field("pattern"), n.Field("body").StartByte(), syntax.WrapExpr(syntax.IndexOp, r.Expr(n.Field("value"))))
	case "match_arm":
		b.Enter(syntax.BlockScope, n, nil)
		r.bind(b, n.Field("pattern").Child(0), 0, r.Expr(n.Parent().Parent().Field("value")))
	case "closure_expression":
		b.Enter(syntax.BlockScope, n, nil)
		for _, param := range n.Field("parameters").Parts() {
			if param.Kind() == "parameter" {
				r.bind(b, param.Field("pattern"), 0, syntax.WrapExpr(syntax.NewOp, r.Expr(param.Field("type"))))
			} else {
				r.bind(b, param, 0, nil)
			}
		}
	case "block", "if_expression", "while_expression":
		b.Enter(syntax.BlockScope, n, nil)
	}
}

func rustFlags(b *syntax.Builder, n syntax.Node) (flags syntax.Flags) {
	owner := b.Scope.Owner
	inherited := n.Kind() == "enum_variant" ||
		b.Scope.Kind == syntax.MemberScope && (owner.Is(syntax.Abstract) || owner.Kind == syntax.ImplDecl && owner.Bases != nil)
	if visibility := n.ChildOfKind("visibility_modifier").Text(); visibility == "" && !inherited {
		flags = syntax.Private
	} else if strings.Contains(visibility, "(") {
		flags = syntax.Internal
	}
	for p := n.Prev(); p.Kind() == "attribute_item" || p.IsComment(); p = p.Prev() {
		if p.IsComment() {
			continue
		}
		switch attribute := p.Child(0); attribute.Child(0).Text() {
		case "cfg":
			flags |= syntax.Conditional
		case "inline", "must_use", "allow", "expect", "warn", "deny", "doc", "deprecated", "cold", "track_caller", "repr",
			"non_exhaustive", "test", "macro_use", "default", "serde", "no_mangle":
		case "derive":
			for name := range attribute.Field("arguments").Children() {
				if !strings.Contains(" Debug Clone Copy Default PartialEq Eq PartialOrd Ord Hash serde Serialize Deserialize ", " "+name.Text()+" ") {
					flags |= syntax.Decorated
				}
			}
		default:
			flags |= syntax.Decorated
		}
	}
	return flags
}

// uses declares the names of a use tree, whose path so far is prefix.
func (r reader) uses(b *syntax.Builder, statement syntax.Node, prefix *syntax.Expr, tree syntax.Node) {
	switch tree.Kind() {
	case "use_list":
		for _, item := range tree.Parts() {
			r.uses(b, statement, prefix, item)
		}
	case "scoped_use_list":
		r.uses(b, statement, r.usePath(b, prefix, tree.Field("path"), syntax.TypeSpace), tree.Field("list"))
	case "use_wildcard":
		b.Scope.Wildcards = append(b.Scope.Wildcards, r.usePath(b, prefix, tree.Child(0), syntax.TypeSpace))
	case "use_as_clause":
		value := r.usePath(b, prefix, tree.Field("path"), syntax.AnySpace)
		b.Borrow(b.Scope, tree.Field("alias"), syntax.Node{}, statement, value).Flags = rustFlags(b, statement)
	default:
		if value := r.usePath(b, prefix, tree, syntax.AnySpace); value != nil {
			b.Borrow(b.Scope, value.Node, syntax.Node{}, statement, value).Flags = rustFlags(b, statement)
		}
	}
}

func (r reader) usePath(b *syntax.Builder, prefix *syntax.Expr, path syntax.Node, space syntax.Space) *syntax.Expr {
	var e *syntax.Expr
	switch {
	case !path.Ok(), path.Kind() == "self" && prefix != nil:
		return prefix
	case path.Kind() == "scoped_identifier" && !path.Field("path").Ok():
		return syntax.ModuleExpr(path.Field("name"))
	case path.Kind() == "scoped_identifier":
		e = syntax.MemberExpr(r.usePath(b, prefix, path.Field("path"), syntax.TypeSpace), path.Field("name"), space)
	case prefix != nil:
		e = syntax.MemberExpr(prefix, path, space)
	case path.Kind() != "identifier":
		return syntax.ModuleExpr(path)
	default:
		e = syntax.NameExpr(path, space)
	}
	b.Borrowed[e.Node] = e
	return e
}

// generic opens the scope of n's type parameters, unless n has one.
func (r reader) generic(b *syntax.Builder, n syntax.Node) {
	b.Enter(syntax.BlockScope, n, nil)
	index := 0
	for _, param := range n.Field("type_parameters").Parts() {
		if param.Kind() == "optional_type_parameter" {
			param = param.Field("name")
		}
		name, bounds := param, syntax.ExprsOf(r, param.Field("bounds"))
		if param.Kind() == "constrained_type_parameter" {
			name = param.Field("left")
		} else if param.Kind() == "const_parameter" {
			name = param.Field("name")
		}
		if name.Kind() == "lifetime" {
			continue
		}
		for predicate := range n.ChildOfKind("where_clause").Children() {
			if predicate.Field("left").Text() == name.Text() {
				bounds = append(bounds, syntax.ExprsOf(r, predicate.Field("bounds"))...)
			}
		}
		b.TypeParam(name, index, syntax.EitherExpr(bounds...))
		index++
	}
}

func (r reader) function(b *syntax.Builder, d *syntax.Decl, n syntax.Node) {
	d.Type = r.Expr(n.Field("return_type"))
	if n.ChildOfKind("function_modifiers").ChildOfKind("async").Ok() {
		d.Flags |= syntax.Async
	}
	b.Function(d, n)
	r.generic(b, n)
	for _, param := range n.Field("parameters").Parts() {
		pattern := param.Field("pattern")
		switch {
		case param.Kind() == "attribute_item":
			d.Flags |= syntax.Decorated
		case param.Kind() == "self_parameter", pattern.Kind() == "self":
			d.Params = append(d.Params, syntax.Param{Name: "self", Self: true})
		default:
			d.Params = append(d.Params, syntax.Param{Name: pattern.Text(), Rest: param.Kind() == "variadic_parameter"})
			r.bind(b, pattern, 0, syntax.WrapExpr(syntax.NewOp, r.Expr(param.Field("type"))))
		}
	}
}

// bind declares the names of a pattern that takes value apart.
func (r reader) bind(b *syntax.Builder, pattern syntax.Node, from int, value *syntax.Expr) {
	parts := pattern.Parts()
	switch pattern.Kind() {
	case "identifier", "shorthand_field_identifier":
		if name := pattern.Text(); name != "" && (name[0] < 'A' || name[0] > 'Z') { // else a constant or a variant
			b.Local(pattern, pattern, from, nil, value)
		}
	case "mut_pattern", "ref_pattern", "reference_pattern", "captured_pattern", "or_pattern":
		for _, part := range parts {
			r.bind(b, part, from, value)
		}
	case "slice_pattern":
		for _, part := range parts {
			r.bind(b, part, from, syntax.WrapExpr(syntax.IndexOp, value))
		}
	case "tuple_pattern":
		for i, part := range parts {
			r.bind(b, part, from, syntax.ResultExpr(value, i))
		}
	case "tuple_struct_pattern", "struct_pattern":
		whole := syntax.WrapExpr(syntax.NewOp, r.Expr(pattern.Field("type")))
		for i, part := range parts[1:] {
			field := &syntax.Expr{Op: syntax.MemberOp, X: whole, Name: strconv.Itoa(i), Space: syntax.FieldSpace}
			if part.Kind() == "field_pattern" {
				field.Name = part.Field("name").Text()
				if part.Field("pattern").Ok() {
					part = part.Field("pattern")
				} else {
					part = part.Field("name")
				}
			} else if variant := parts[0].Text(); variant == "Some" || variant == "Ok" {
				field = syntax.WrapExpr(syntax.UnwrapOp, value)
			}
			r.bind(b, part, from, field)
		}
	}
}
