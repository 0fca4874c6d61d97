package script

import (
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func (r reader) Expr(n syntax.Node) *syntax.Expr {
	switch n.Kind() {
	case "identifier", "shorthand_property_identifier":
		if n.Text() == "exports" {
			return &syntax.Expr{Op: syntax.ModuleOp, Node: n} // the empty path is the file itself
		}
		return syntax.NameExpr(n, syntax.AnySpace)
	case "type_identifier":
		return syntax.NameExpr(n, syntax.TypeSpace)
	case "member_expression", "nested_identifier":
		if n.Text() == "module.exports" {
			return &syntax.Expr{Op: syntax.ModuleOp, Node: n}
		}
		if n.Field("property").Text() == "prototype" {
			return syntax.WrapExpr(syntax.NewOp, r.Expr(n.Field("object")))
		}
		return syntax.MemberExpr(r.Expr(n.Field("object")), n.Field("property"), syntax.AnySpace)
	case "nested_type_identifier":
		return syntax.MemberExpr(r.Expr(n.Field("module")), n.Field("name"), syntax.TypeSpace)
	case "call_expression":
		function, first := n.Field("function"), n.Field("arguments").Part(0)
		if (function.Kind() == "import" || function.Text() == "require") && first.Kind() == "string" {
			if function.Kind() == "import" && n.Parent().Kind() == "member_expression" {
				return nil // a promise, not yet the module
			}
			return syntax.ModuleExpr(first)
		}
		return syntax.WrapExpr(syntax.CallOp, r.Expr(function))
	case "new_expression":
		return syntax.WrapExpr(syntax.NewOp, &syntax.Expr{Op: syntax.IndexOp, X: r.Expr(n.Field("constructor")), Args: syntax.ExprsOf(r, n.Field("type_arguments")), Node: n})
	case "as_expression":
		if !n.Child(1).Ok() {
			return r.Expr(n.Child(0)) // as const
		}
		return syntax.WrapExpr(syntax.NewOp, r.Expr(n.Child(1)))
	case "await_expression":
		e := r.Expr(n.Part(0))
		if e != nil && e.Op == syntax.ModuleOp {
			return e
		}
		return syntax.WrapExpr(syntax.UnwrapOp, e)
	case "subscript_expression":
		return syntax.WrapExpr(syntax.IndexOp, r.Expr(n.Field("object")))
	case "parenthesized_expression", "non_null_expression", "satisfies_expression", "instantiation_expression",
		"type_annotation", "parenthesized_type", "readonly_type", "literal_type":
		return r.Expr(n.Part(0))
	case "assignment_expression", "augmented_assignment_expression":
		return r.Expr(n.Field("right"))
	case "ternary_expression":
		return syntax.EitherExpr(r.Expr(n.Field("consequence")), r.Expr(n.Field("alternative")))
	case "binary_expression":
		if operator := n.Field("operator").Text(); operator == "||" || operator == "??" {
			return syntax.EitherExpr(r.Expr(n.Field("left")), r.Expr(n.Field("right")))
		}
	case "union_type", "intersection_type":
		return syntax.EitherExpr(syntax.ExprsOf(r, n)...)
	case "generic_type":
		return &syntax.Expr{Op: syntax.IndexOp, X: r.Expr(n.Field("name")), Args: syntax.ExprsOf(r, n.Field("type_arguments"))}
	case "array_type":
		return syntax.CollectionExpr(r.Expr(n.Child(0)))
	case "tuple_type":
		return &syntax.Expr{Op: syntax.TupleOp, Args: syntax.ExprsOf(r, n)}
	case "this", "this_type":
		return &syntax.Expr{Op: syntax.SelfOp, Node: n}
	case "super":
		return &syntax.Expr{Op: syntax.SuperOp, Node: n}
	case "arrow_function", "function_expression", "generator_function", "class", "object", "object_type", "function_type":
		return &syntax.Expr{Op: syntax.InlineOp, Node: n}
	case "predefined_type":
		if text := n.Text(); text == "string" || text == "number" || text == "boolean" {
			return &syntax.Expr{Op: syntax.BuiltinOp}
		}
	case "string", "template_string", "number", "regex", "array", "true", "false":
		return &syntax.Expr{Op: syntax.BuiltinOp}
	case "null", "undefined":
		return &syntax.Expr{Op: syntax.NullOp}
	}
	return nil
}

func (r reader) Use(ref *syntax.Ref) {
	n := ref.Node
	if n.FieldName() == "property" || n.FieldName() == "name" && n.Parent().Kind() == "nested_type_identifier" {
		n = n.Parent()
	}
	switch n.Parent().Kind() {
	case "jsx_closing_element":
		return
	case "jsx_opening_element", "jsx_self_closing_element":
		if n != ref.Node || ref.Name[0] < 'a' { // a lower-case tag is the browser's
			ref.Expr, ref.Call = r.Expr(n), &syntax.Call{Node: n.Parent(), Spread: true}
		}
		return
	}
	ref.Expr = r.Expr(n)
	for n.Parent().Kind() == "non_null_expression" {
		n = n.Parent()
	}
	// The grammar reads `await f<T>(x)` as a call of `await f`.
	if n.Parent().Kind() == "await_expression" && n.Parent().FieldName() == "function" {
		n = n.Parent()
	}
	switch call := n.Parent(); {
	case n.FieldName() == "function", n.FieldName() == "constructor":
		arguments := call.Field("arguments")
		ref.Call = syntax.CountArguments(call, arguments)
		ref.Call.Spread = ref.Call.Spread || arguments.Kind() == "template_string"
	case call.Kind() == "decorator":
		ref.Call = &syntax.Call{Node: call, Spread: true}
	case n.FieldName() == "left":
		ref.Write = call.Kind() == "assignment_expression" || call.Kind() == "for_in_statement" || xref.WordList("||= ??=").Has(call.Field("operator").Text())
	}
}
