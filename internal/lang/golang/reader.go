package golang

import (
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

type reader struct{}

func (r reader) Visit(b *syntax.Builder, n syntax.Node) {
	switch n.Kind() {
	case "package_clause":
		b.Package = n.Child(0).Text()
		b.Declared[n.Child(0)] = &syntax.Decl{Kind: syntax.ModuleDecl, Node: n}
	case "import_spec":
		// Without a name of its own, an import is called what its package says.
		module := syntax.ModuleExpr(n.Field("path"))
		if name := n.Field("name"); name.Kind() == "dot" {
			b.Top.Wildcards = append(b.Top.Wildcards, module)
		} else {
			b.Borrow(b.Top, name, syntax.Node{}, n, module)
		}
	case "function_declaration", "func_literal", "method_elem":
		d := b.Declare(b.Scope, syntax.FuncDecl, n.Field("name"), n)
		if n.Kind() == "method_elem" {
			d.Flags = syntax.Implied | syntax.Required
		}
		r.function(b, d, n)
	case "method_declaration":
		r.method(b, n)
	case "function_type":
		r.function(b, b.Declare(b.Scope, syntax.FuncDecl, syntax.Node{}, n), n)
	case "type_spec", "type_alias":
		r.typeSpec(b, n)
	case "struct_type", "interface_type":
		if b.Scopes[n] == nil {
			b.Declared[n] = b.Declare(b.Scope, syntax.TypeDecl, syntax.Node{}, n)
			b.Enter(syntax.MemberScope, n, b.Declared[n])
			b.Declared[n].Members = b.Scope
		}
	case "field_declaration":
		r.field(b, n)
	case "type_elem":
		if n.Parent().Kind() == "interface_type" && b.Scope.Owner != nil {
			b.Scope.Owner.Bases = append(b.Scope.Owner.Bases, r.Expr(n))
		}
	case "var_spec", "const_spec":
		var names []syntax.Node
		for name := range n.Fields("name") {
			if name.Named() {
				names = append(names, name)
			}
		}
		r.variables(b, n, names, r.Expr(n.Field("type")), n.Field("value"))
	case "short_var_declaration":
		r.variables(b, n, n.Field("left").Parts(), nil, n.Field("right"))
	case "range_clause", "receive_statement":
		if !n.ChildOfKind(":=").Ok() {
			return
		}
		for i, name := range n.Field("left").Parts() {
			var value *syntax.Expr
			if n.Kind() == "range_clause" && i == 1 {
				value = syntax.WrapExpr(syntax.IndexOp, r.Expr(n.Field("right")))
			} else if n.Kind() == "receive_statement" && i == 0 {
				value = r.Expr(n.Field("right"))
			}
			b.Local(name, n, n.EndByte(), nil, value)
		}
	case "type_case", "default_case":
		b.Enter(syntax.BlockScope, n, nil)
		if alias := n.Parent().Field("alias").Child(0); alias.Ok() {
			var only *syntax.Expr
			if !n.ChildOfKind(",").Ok() {
				only = r.Expr(n.Field("type"))
			}
			b.Local(alias, n, 0, only, nil)
		}
	case "block", "if_statement", "for_statement", "expression_switch_statement", "type_switch_statement",
		"expression_case", "communication_case":
		b.Enter(syntax.BlockScope, n, nil)
	}
}

func (r reader) method(b *syntax.Builder, n syntax.Node) {
	// A method is no name of its package, so it stays out of the scope.
	d := b.Declare(b.Top, syntax.FuncDecl, syntax.Node{}, n)
	d.NameNode = n.Field("name")
	d.Name, b.Declared[d.NameNode] = d.NameNode.Text(), d
	receiver := n.Field("receiver").Part(0)
	d.Receiver = r.Expr(receiver.Field("type"))
	r.function(b, d, n)
	if name := receiver.Field("name"); name.Ok() {
		b.Local(name, receiver, n.Field("body").StartByte(), d.Receiver, nil).Flags |= syntax.Parameter
	}
	if d.Receiver != nil {
		for i, argument := range d.Receiver.Args {
			if argument != nil && argument.Op == syntax.NameOp {
				b.TypeParam(argument.Node, i, nil)
			}
		}
	}
}

func (r reader) function(b *syntax.Builder, d *syntax.Decl, n syntax.Node) {
	b.Function(d, n)
	r.typeParams(b, n)
	from := n.EndByte()
	if body := n.Field("body"); body.Ok() {
		from = body.StartByte()
	}
	each := func(list syntax.Node, add func(name, param syntax.Node, declared *syntax.Expr)) {
		for _, p := range parameters(list) {
			declared := r.Expr(p.kind)
			if p.group.Kind() == "variadic_parameter_declaration" {
				declared = syntax.CollectionExpr(declared)
			}
			if p.name.Ok() {
				b.Local(p.name, p.group, from, declared, nil).Flags |= syntax.Parameter
			}
			add(p.name, p.group, declared)
		}
	}
	each(n.Field("parameters"), func(name, param syntax.Node, _ *syntax.Expr) {
		d.Params = append(d.Params, syntax.Param{Name: name.Text(), Rest: param.Kind() == "variadic_parameter_declaration"})
	})
	var results []*syntax.Expr
	if result := n.Field("result"); result.Kind() == "parameter_list" {
		each(result, func(_, _ syntax.Node, declared *syntax.Expr) { results = append(results, declared) })
	} else if result.Ok() {
		results = append(results, r.Expr(result))
	}
	if d.Results = len(results); d.Results == 1 {
		d.Type = results[0]
	} else {
		d.Type = &syntax.Expr{Op: syntax.TupleOp, Args: results}
	}
}

func (r reader) typeParams(b *syntax.Builder, n syntax.Node) {
	index := 0
	for group := range n.Field("type_parameters").Children() {
		for name := range group.Fields("name") {
			if name.Named() {
				b.TypeParam(name, index, r.Expr(group.Field("type")))
				index++
			}
		}
	}
}

func (r reader) typeSpec(b *syntax.Builder, n syntax.Node) {
	d := b.Declare(b.Scope, syntax.TypeDecl, n.Field("name"), n)
	b.Enter(syntax.BlockScope, n, nil)
	r.typeParams(b, n)
	switch body := n.Field("type"); {
	case body.Kind() == "interface_type":
		d.Flags |= syntax.Abstract
		b.Members(d, body)
	case body.Kind() == "struct_type":
		b.Members(d, body)
	case isAlias(n):
		d.Kind, d.Type = syntax.AliasDecl, r.Expr(body)
	default:
		d.Type = r.Expr(body)
	}
}

func (r reader) field(b *syntax.Builder, n syntax.Node) {
	declared := r.Expr(n.Field("type"))
	for name := range n.Fields("name") {
		if name.Named() {
			b.Local(name, n, 0, declared, nil)
		}
	}
	if !n.Field("name").Ok() && b.Scope.Owner != nil {
		b.Scope.Owner.Bases = append(b.Scope.Owner.Bases, declared)
		b.DeclareAs(b.Scope, syntax.VarDecl, declared.LastName(), n).Type = declared
	}
}

func (r reader) variables(b *syntax.Builder, n syntax.Node, names []syntax.Node, declared *syntax.Expr, list syntax.Node) {
	values := syntax.ExprsOf(r, list)
	for i, name := range names {
		var value *syntax.Expr
		if len(values) == len(names) {
			value = values[i]
		} else if len(values) == 1 {
			value = syntax.ResultExpr(values[0], i)
		}
		if n.Kind() != "short_var_declaration" || b.Scope.Lookup(name.Text()) == nil {
			b.Local(name, n, n.EndByte(), declared, value)
		}
	}
}

func (r reader) Expr(n syntax.Node) *syntax.Expr {
	switch n.Kind() {
	case "identifier", "package_identifier", "type_identifier": // a[i][j] may parse as a type
		return syntax.NameExpr(n, syntax.AnySpace)
	case "selector_expression":
		return syntax.MemberExpr(r.Expr(n.Field("operand")), n.Field("field"), syntax.AnySpace)
	case "qualified_type":
		return syntax.MemberExpr(r.Expr(n.Field("package")), n.Field("name"), syntax.AnySpace)
	case "call_expression":
		if name := n.Field("function").Text(); name == "new" || name == "make" {
			return syntax.WrapExpr(syntax.NewOp, r.Expr(n.Field("arguments").Part(0)))
		} else if name == "append" {
			return r.Expr(n.Field("arguments").Part(0))
		}
		return syntax.WrapExpr(syntax.CallOp, r.Expr(n.Field("function")))
	case "composite_literal", "type_assertion_expression", "type_conversion_expression":
		return syntax.WrapExpr(syntax.NewOp, r.Expr(n.Field("type")))
	case "unary_expression":
		if n.Field("operator").Text() == "<-" {
			return syntax.WrapExpr(syntax.IndexOp, r.Expr(n.Field("operand")))
		}
		return r.Expr(n.Field("operand"))
	case "slice_expression":
		return r.Expr(n.Field("operand"))
	case "index_expression":
		return syntax.WrapExpr(syntax.IndexOp, r.Expr(n.Field("operand")))
	case "generic_type":
		return &syntax.Expr{Op: syntax.IndexOp, X: r.Expr(n.Field("type")), Args: syntax.ExprsOf(r, n.Field("type_arguments"))}
	case "parenthesized_expression", "parenthesized_type", "pointer_type", "type_elem", "type_constraint":
		return r.Expr(n.Part(0))
	case "slice_type", "array_type", "implicit_length_array_type":
		return syntax.CollectionExpr(r.Expr(n.Field("element")))
	case "map_type", "channel_type":
		return syntax.CollectionExpr(r.Expr(n.Field("value")))
	case "func_literal", "function_type", "struct_type", "interface_type":
		return &syntax.Expr{Op: syntax.InlineOp, Node: n}
	case "interpreted_string_literal", "raw_string_literal", "int_literal", "float_literal", "true", "false":
		return &syntax.Expr{Op: syntax.BuiltinOp}
	}
	return nil
}

func (r reader) Use(ref *syntax.Ref) {
	n := ref.Node
	switch parent := n.Parent(); {
	case n.FieldName() == "field", n.FieldName() == "name" && parent.Kind() == "qualified_type":
		n = parent
	case parent.Kind() == "literal_element" && parent.Parent().Kind() == "keyed_element" && parent.Parent().Part(0) == parent:
		// The key of a struct literal looks just like a map's, so the literal's type decides.
		if of := parent.Parent().Parent().Parent().Field("type"); of.Kind() != "map_type" && !strings.HasSuffix(of.Kind(), "array_type") && of.Kind() != "slice_type" {
			ref.Expr = syntax.MemberExpr(syntax.WrapExpr(syntax.NewOp, r.Expr(of)), n, syntax.FieldSpace)
		}
		return
	case n.Kind() == "field_identifier", parent.FieldName() == "alias", isKeyword(n):
		return
	}
	ref.Expr = r.Expr(n)
	if kind := n.Parent().Kind(); (kind == "index_expression" || kind == "generic_type") && n.Parent().Child(0) == n {
		n = n.Parent()
	}
	call := n.Parent()
	if call.Kind() == "type_conversion_expression" && n.Kind() == "generic_type" {
		ref.Call = &syntax.Call{Node: call, Spread: true} // f[T](x) parses as a conversion
	}
	if call.Kind() != "call_expression" || n.FieldName() != "function" {
		return
	}
	ref.Call = syntax.CountArguments(call, call.Field("arguments"))
	if ref.Call.Args == 1 && mayYieldSeveral(call.Field("arguments").Part(0)) {
		ref.Call.Spread = true
	}
	if list := call.Parent(); list.FieldName() == "right" && len(list.Parts()) == 1 && list.Kind() == "expression_list" {
		ref.Call.Takes = len(list.Parent().Field("left").Parts())
	}
}

// mayYieldSeveral reports whether an argument is a call, or parses as the conversion that a generic one looks like.
func mayYieldSeveral(n syntax.Node) bool {
	for n.Is(lang.Parentheses) {
		n = n.Part(0)
	}
	return n.Is(lang.Call) || n.Kind() == "type_conversion_expression" && n.Field("type").Is(lang.Generic)
}
