package rust

import (
	"strings"

	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func (r reader) Expr(n syntax.Node) *syntax.Expr {
	switch n.Kind() {
	case "identifier", "type_identifier":
		if n.Text() == "Self" {
			return &syntax.Expr{Op: syntax.SelfOp, Space: syntax.TypeSpace, Node: n}
		}
		if n.Kind() == "type_identifier" {
			return syntax.NameExpr(n, syntax.TypeSpace)
		}
		return syntax.NameExpr(n, syntax.AnySpace)
	case "self":
		return &syntax.Expr{Op: syntax.SelfOp, Node: n}
	case "scoped_identifier", "scoped_type_identifier":
		if !n.Field("path").Ok() {
			return syntax.ModuleExpr(n.Field("name"))
		}
		space := syntax.AnySpace
		if n.Kind() == "scoped_type_identifier" {
			space = syntax.TypeSpace
		}
		return syntax.MemberExpr(r.qualifier(n.Field("path")), n.Field("name"), space)
	case "field_expression":
		space := syntax.FieldSpace
		if n.FieldName() == "function" {
			space = syntax.FuncSpace
		}
		receiver := r.Expr(n.Field("value"))
		if name := receiver.LastName(); xref.Capitalised(name) && name != strings.ToUpper(name) {
			receiver = syntax.WrapExpr(syntax.NewOp, receiver) // a unit struct or variant is its own value
		}
		return syntax.MemberExpr(receiver, n.Field("field"), space)
	case "call_expression":
		return syntax.WrapExpr(syntax.CallOp, r.Expr(n.Field("function")))
	case "generic_function":
		return r.Expr(n.Field("function"))
	case "struct_expression":
		return syntax.WrapExpr(syntax.NewOp, r.Expr(n.Field("name")))
	case "type_cast_expression":
		return syntax.WrapExpr(syntax.NewOp, r.Expr(n.Field("type")))
	case "try_expression":
		return syntax.WrapExpr(syntax.UnwrapOp, r.Expr(n.Part(0)))
	case "index_expression":
		if n.Part(1).Kind() == "range_expression" {
			return nil
		}
		return syntax.WrapExpr(syntax.IndexOp, r.Expr(n.Part(0)))
	case "parenthesized_expression", "unary_expression", "await_expression", "bounded_type":
		return r.Expr(n.Part(0))
	case "reference_expression":
		return r.Expr(n.Field("value"))
	case "reference_type", "pointer_type", "type_binding", "generic_type_with_turbofish":
		return r.Expr(n.Field("type"))
	case "abstract_type", "dynamic_type":
		return r.Expr(n.Field("trait"))
	case "generic_type":
		e := &syntax.Expr{Op: syntax.IndexOp, X: r.Expr(n.Field("type"))}
		for _, argument := range n.Field("type_arguments").Parts() {
			if argument.Kind() != "lifetime" {
				e.Args = append(e.Args, r.Expr(argument))
			}
		}
		return e
	case "array_type":
		return syntax.CollectionExpr(r.Expr(n.Field("element")))
	case "tuple_type", "tuple_expression":
		return &syntax.Expr{Op: syntax.TupleOp, Args: syntax.ExprsOf(r, n)}
	case "string_literal", "integer_literal", "boolean_literal", "primitive_type", "array_expression":
		return &syntax.Expr{Op: syntax.BuiltinOp}
	}
	return nil
}

// qualifier describes what stands before `::`, which is a module or a type.
func (r reader) qualifier(n syntax.Node) *syntax.Expr {
	switch n.Kind() {
	case "crate", "super", "self":
		return syntax.ModuleExpr(n)
	case "generic_type":
		n = n.Field("type")
	}
	e := r.Expr(n)
	if e != nil {
		e.Space = syntax.TypeSpace
	}
	return e
}

func (r reader) Use(ref *syntax.Ref) {
	n := ref.Node
	switch parent := n.Parent(); {
	case parent.Kind() == "token_tree":
		r.macroUse(ref)
		return
	case parent.Kind() == "field_initializer" && n.Kind() == "field_identifier":
		ref.Expr = syntax.MemberExpr(r.Expr(parent.Parent().Parent()), n, syntax.FieldSpace)
		return
	case parent.Kind() == "field_expression" && n.FieldName() == "field":
		n = parent
	case n.FieldName() == "name" && (parent.Kind() == "scoped_identifier" || parent.Kind() == "scoped_type_identifier"):
		n = parent
	}
	switch n.Parent().Kind() {
	case "macro_invocation", "attribute", "lifetime", "label", "macro_definition", "token_tree_pattern", "token_repetition":
		return
	}
	if ref.Expr = r.Expr(n); n.FieldName() == "path" {
		ref.Expr = r.qualifier(n)
	}
	if n.Parent().Kind() == "generic_function" {
		n = n.Parent()
	}
	if call := n.Parent(); n.FieldName() == "function" {
		ref.Call = syntax.CountArguments(call, call.Field("arguments"))
	}
}

// macroUse reads a name among a macro's tokens, which the grammar leaves unparsed.
func (r reader) macroUse(ref *syntax.Ref) {
	n := ref.Node
	ref.Macro = true
	if ref.Expr = r.tokenChain(n); isArguments(n.Next()) && textBetween(n, n.Next()) == "" {
		ref.Call = &syntax.Call{Node: n, Spread: true}
		if ref.Expr != nil && ref.Expr.Space == syntax.FieldSpace {
			ref.Expr.Space = syntax.FuncSpace
		}
	}
}

// tokenChain describes the path, field or call that ends with the token n.
func (r reader) tokenChain(n syntax.Node) *syntax.Expr {
	const maxLinks = 16
	var chain func(n syntax.Node, links int) *syntax.Expr
	chain = func(n syntax.Node, links int) *syntax.Expr {
		before := n.Prev()
		if links > maxLinks {
			return nil
		}
		if isArguments(n) && before.Kind() == "identifier" && textBetween(before, n) == "" {
			callee := chain(before, links+1)
			if callee != nil && callee.Space == syntax.FieldSpace {
				callee.Space = syntax.FuncSpace
			}
			return syntax.WrapExpr(syntax.CallOp, callee)
		}
		if !before.Ok() || n.Kind() != "identifier" {
			return r.Expr(n)
		}
		switch gap := textBetween(before, n); {
		case gap == ".":
			return syntax.MemberExpr(chain(before, links+1), n, syntax.FieldSpace)
		case gap == "::" && before.Kind() != "identifier":
			return syntax.MemberExpr(r.qualifier(before), n, syntax.AnySpace)
		case gap == "::":
			qualifier := chain(before, links+1)
			if qualifier != nil {
				qualifier.Space = syntax.TypeSpace
			}
			return syntax.MemberExpr(qualifier, n, syntax.AnySpace)
		case gap == "?.", gap == ">::":
			return syntax.MemberExpr(nil, n, syntax.FieldSpace)
		case gap == "fn":
			return nil
		}
		return r.Expr(n)
	}
	return chain(n, 0)
}

func isArguments(n syntax.Node) bool { return n.Kind() == "token_tree" && n.Text()[0] == '(' }

// textBetween is what separates two siblings, less white space.
func textBetween(a, b syntax.Node) string {
	var gap []byte
	for _, c := range []byte(a.File().Text[a.EndByte():b.StartByte()]) {
		if c > ' ' {
			gap = append(gap, c)
		}
	}
	return string(gap)
}
