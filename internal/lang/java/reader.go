package java

import (
	"strings"

	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

type reader struct{}

func (r reader) Visit(b *syntax.Builder, n syntax.Node) {
	switch n.Kind() {
	case "package_declaration":
		for child := range n.Children() {
			if strings.HasSuffix(child.Kind(), "identifier") {
				b.Package = child.Text()
			}
		}
	case "import_declaration":
		path := n.Part(0)
		value := javaPath(b, path)
		if n.ChildOfKind("asterisk").Ok() {
			b.Top.Wildcards = append(b.Top.Wildcards, value)
		} else if name := path.Field("name"); name.Ok() {
			b.Borrow(b.Top, name, name, n, value)
		}
	case "class_declaration", "interface_declaration", "enum_declaration", "record_declaration", "annotation_type_declaration":
		r.class(b, n)
	case "object_creation_expression":
		if body := n.ChildOfKind("class_body"); body.Ok() {
			d := b.Declare(b.Scope, syntax.TypeDecl, syntax.Node{}, n)
			d.Bases = []*syntax.Expr{r.Expr(n.Field("type"))}
			b.Members(d, body)
		}
	case "enum_constant":
		owner := b.Scope.Owner
		if owner == nil {
			return
		}
		b.Local(n.Field("name"), n, 0, syntax.NameExpr(owner.NameNode, syntax.TypeSpace), nil).Flags |= syntax.Static
		if body := n.Field("body"); body.Ok() {
			d := b.Declare(b.Scope, syntax.TypeDecl, syntax.Node{}, n)
			d.Bases = []*syntax.Expr{syntax.NameExpr(owner.NameNode, syntax.TypeSpace)}
			b.Members(d, body)
		}
	case "method_declaration", "annotation_type_element_declaration":
		r.function(b, b.Declare(b.Scope, syntax.FuncDecl, n.Field("name"), n), n)
	case "constructor_declaration":
		d := b.DeclareAs(b.Scope, syntax.FuncDecl, syntax.Initializer, n)
		d.Flags, d.NameNode = syntax.Constructor, n.Field("name")
		b.Declared[d.NameNode] = d
		r.function(b, d, n)
	case "lambda_expression":
		b.Enter(syntax.BlockScope, n, nil)
		params := n.Field("parameters").Parts()
		if only := n.Field("parameters"); only.Kind() == "identifier" {
			params = []syntax.Node{only}
		}
		for _, param := range params {
			if param.Kind() == "identifier" {
				b.Local(param, param, 0, nil, nil)
			} else {
				b.Local(param.Field("name"), param, 0, r.Expr(param.Field("type")), nil)
			}
		}
	case "field_declaration", "constant_declaration", "local_variable_declaration":
		for one := range n.Fields("declarator") {
			if one.Named() {
				b.Local(one.Field("name"), n, one.StartByte(), r.Expr(n.Field("type")), r.Expr(one.Field("value"))).Flags |= javaFlags(b, n)
			}
		}
	case "resource":
		b.Local(n.Field("name"), n, 0, r.Expr(n.Field("type")), r.Expr(n.Field("value")))
	case "catch_formal_parameter":
		b.Local(n.Field("name"), n, 0, syntax.EitherExpr(syntax.ExprsOf(r, n.ChildOfKind("catch_type"))...), nil)
	case "instanceof_expression":
		b.Local(n.Field("name"), n, n.StartByte(), r.Expr(n.Field("right")), nil).Flags |= syntax.Tentative
	case "type_pattern", "record_pattern_component":
		b.Local(n.Child(1), n, n.StartByte(), r.Expr(n.Child(0)), nil)
	case "enhanced_for_statement":
		b.Enter(syntax.BlockScope, n, nil)
		b.Local(n.Field("name"), n.Field("name"), n.Field("body").StartByte(), r.Expr(n.Field("type")), syntax.WrapExpr(syntax.IndexOp, r.Expr(n.Field("value"))))
	case "block", "for_statement", "catch_clause", "try_with_resources_statement", "switch_block", "switch_rule":
		b.Enter(syntax.BlockScope, n, nil)
	}
}

// javaPath describes an imported name as members of the package that it starts with.
func javaPath(b *syntax.Builder, path syntax.Node) *syntax.Expr {
	if path.Kind() != "scoped_identifier" {
		return syntax.ModuleExpr(path)
	}
	e := syntax.MemberExpr(javaPath(b, path.Field("scope")), path.Field("name"), syntax.AnySpace)
	b.Borrowed[e.Node] = e
	return e
}

func javaFlags(b *syntax.Builder, n syntax.Node) syntax.Flags {
	flags := syntax.Internal
	if b.Scope.Owner != nil && b.Scope.Owner.Is(syntax.Abstract) {
		flags = 0
	}
	for modifier := range n.ChildOfKind("modifiers").AllChildren() {
		switch modifier.Kind() {
		case "public", "protected":
			flags &^= syntax.Internal
		case "private":
			flags |= syntax.Private
		case "static":
			flags |= syntax.Static
		case "abstract":
			flags |= syntax.Incomplete
		case "annotation", "marker_annotation":
			switch modifier.Field("name").Text() {
			case "Override", "Deprecated", "SuppressWarnings", "SafeVarargs", "FunctionalInterface", "Nullable", "NonNull":
			default:
				flags |= syntax.Decorated
			}
		}
	}
	return flags
}

func (r reader) class(b *syntax.Builder, n syntax.Node) {
	d := b.Declare(b.Scope, syntax.TypeDecl, n.Field("name"), n)
	d.Flags = javaFlags(b, n)
	if n.Kind() == "interface_declaration" {
		d.Flags |= syntax.Abstract
	} else if n.Kind() == "enum_declaration" {
		d.Flags |= syntax.Incomplete // its constants may have bodies
	}
	b.Enter(syntax.BlockScope, n, nil)
	r.typeParams(b, n)
	d.Bases = syntax.ExprsOf(r, n.Field("superclass"))
	d.Bases = append(d.Bases, syntax.ExprsOf(r, n.Field("interfaces").Child(0))...)
	d.Bases = append(d.Bases, syntax.ExprsOf(r, n.ChildOfKind("extends_interfaces").Child(0))...)
	b.Members(d, n.Field("body"))
	d.Members.Open = xref.ContainsAny(b.File.Text, "lombok", "manifold.") // these give any class members
	canonical := &syntax.Decl{Name: syntax.Initializer, Kind: syntax.FuncDecl, Flags: syntax.Constructor, Node: n, NameNode: d.NameNode}
	if n.Kind() == "record_declaration" {
		d.Members.Add(canonical)
		b.Decls = append(b.Decls, canonical)
	}
	for _, component := range n.Field("parameters").Parts() {
		name, declared, rest := r.parameter(component)
		canonical.Params = append(canonical.Params, syntax.Param{Name: name.Text(), Rest: rest})
		b.Declare(d.Members, syntax.VarDecl, name, component).Type = declared
		b.DeclareAs(d.Members, syntax.FuncDecl, name.Text(), component).Type = declared
	}
}

// parameter reads a method's parameter or a record's component.
func (r reader) parameter(n syntax.Node) (name syntax.Node, declared *syntax.Expr, rest bool) {
	if n.Kind() != "spread_parameter" {
		return n.Field("name"), r.Expr(n.Field("type")), false
	}
	declarator := n.ChildOfKind("variable_declarator")
	return declarator.Field("name"), syntax.CollectionExpr(r.Expr(declarator.Prev())), true
}

func (r reader) typeParams(b *syntax.Builder, n syntax.Node) {
	for i, param := range n.Field("type_parameters").Parts() {
		b.TypeParam(param.ChildOfKind("type_identifier"), i, r.Expr(param.ChildOfKind("type_bound").Child(0)))
	}
}

func (r reader) function(b *syntax.Builder, d *syntax.Decl, n syntax.Node) {
	d.Flags |= javaFlags(b, n)
	if n.Kind() == "method_declaration" && !n.Field("body").Ok() && !n.ChildOfKind("modifiers").ChildOfKind("native").Ok() {
		d.Flags |= syntax.Required
	}
	d.Type = r.Expr(n.Field("type"))
	b.Function(d, n)
	r.typeParams(b, n)
	for _, param := range n.Field("parameters").Parts() {
		name, declared, rest := r.parameter(param)
		if name.Ok() {
			b.Local(name, param, 0, declared, nil).Flags |= syntax.Parameter
			d.Params = append(d.Params, syntax.Param{Name: name.Text(), Rest: rest})
		}
	}
}

func (r reader) Expr(n syntax.Node) *syntax.Expr {
	switch n.Kind() {
	case "identifier":
		return syntax.NameExpr(n, syntax.FieldSpace)
	case "type_identifier":
		if n.Text() != "var" {
			return syntax.NameExpr(n, syntax.TypeSpace)
		}
	case "field_access":
		if n.Field("field").Kind() == "this" {
			return syntax.WrapExpr(syntax.NewOp, r.Expr(n.Field("object")))
		}
		return syntax.MemberExpr(r.Expr(n.Field("object")), n.Field("field"), syntax.FieldSpace)
	case "scoped_type_identifier":
		parts := n.Parts()
		return syntax.MemberExpr(r.Expr(n.Child(0)), parts[len(parts)-1], syntax.TypeSpace)
	case "method_invocation":
		return syntax.WrapExpr(syntax.CallOp, r.callee(n))
	case "object_creation_expression", "cast_expression":
		if n.ChildOfKind("class_body").Ok() || n.ChildOfKind("&").Ok() {
			return nil // an anonymous class or an intersection has more members
		}
		return syntax.WrapExpr(syntax.NewOp, r.Expr(n.Field("type")))
	case "generic_type":
		return &syntax.Expr{Op: syntax.IndexOp, X: r.Expr(n.Child(0)), Args: syntax.ExprsOf(r, n.ChildOfKind("type_arguments"))}
	case "array_type":
		return syntax.CollectionExpr(r.Expr(n.Field("element")))
	case "array_access":
		return syntax.WrapExpr(syntax.IndexOp, r.Expr(n.Field("array")))
	case "parenthesized_expression", "annotated_type", "wildcard":
		if parts := n.Parts(); len(parts) > 0 {
			return r.Expr(parts[len(parts)-1])
		}
	case "ternary_expression":
		return syntax.EitherExpr(r.Expr(n.Field("consequence")), r.Expr(n.Field("alternative")))
	case "this":
		return &syntax.Expr{Op: syntax.SelfOp, Node: n}
	case "super":
		return &syntax.Expr{Op: syntax.SuperOp, Node: n}
	case "string_literal", "integral_type", "floating_point_type", "boolean_type", "class_literal":
		return &syntax.Expr{Op: syntax.BuiltinOp}
	case "null_literal":
		return &syntax.Expr{Op: syntax.NullOp}
	}
	return nil
}

func (r reader) callee(call syntax.Node) *syntax.Expr {
	if object := call.Field("object"); object.Ok() {
		return syntax.MemberExpr(r.Expr(object), call.Field("name"), syntax.FuncSpace)
	}
	return syntax.NameExpr(call.Field("name"), syntax.FuncSpace)
}

func (r reader) Use(ref *syntax.Ref) {
	n := ref.Node
	switch parent := n.Parent(); {
	case parent.Kind() == "method_invocation" && n.FieldName() == "name":
		ref.Expr, ref.Call = r.callee(parent), syntax.CountArguments(parent, parent.Field("arguments"))
		return
	case parent.Kind() == "method_reference" && n.Prev().Ok():
		ref.Expr = syntax.MemberExpr(r.Expr(parent.Child(0)), n, syntax.FuncSpace)
		return
	case n.FieldName() == "field", parent.Kind() == "scoped_type_identifier" && n.Prev().Ok():
		n = parent
	case n.FieldName() == "key", parent.Kind() == "scoped_identifier", parent.Kind() == "switch_label", parent.Kind() == "package_declaration",
		parent.Kind() == "compact_constructor_declaration", parent.Kind() == "import_declaration",
		parent.Kind() == "labeled_statement", parent.Kind() == "break_statement", parent.Kind() == "continue_statement":
		return
	}
	ref.Expr = r.Expr(n)
	if n.Parent().Kind() == "generic_type" {
		n = n.Parent()
	}
	if call := n.Parent(); call.Kind() == "object_creation_expression" && n.FieldName() == "type" {
		ref.Call = syntax.CountArguments(call, call.Field("arguments"))
	}
}
