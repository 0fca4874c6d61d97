package script

import (
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// reader reads JavaScript, TypeScript and TSX.
type reader struct{}

func (r reader) Visit(b *syntax.Builder, n syntax.Node) {
	if n == b.Top.Node {
		b.Exports = &syntax.Scope{Kind: syntax.FileScope, Node: n}
	}
	switch n.Kind() {
	case "import_statement":
		r.imports(b, n)
	case "export_statement":
		r.exports(b, n)
	case "import_alias":
		b.Local(n.Child(0), n, 0, nil, nil)
		b.DeclareAs(b.Scope, syntax.AliasDecl, n.Child(0).Text(), n) // it may be a type too
	case "function_declaration", "generator_function_declaration", "function_signature":
		r.function(b, b.Declare(b.Scope, syntax.FuncDecl, n.Field("name"), n), n)
	case "method_definition", "method_signature", "abstract_method_signature":
		r.function(b, b.Declare(b.Scope, syntax.FuncDecl, n.Field("name"), n), n)
	case "arrow_function", "function_expression", "generator_function", "function_type", "call_signature",
		"construct_signature", "constructor_type":
		d := r.inline(b, syntax.FuncDecl, n)
		r.function(b, d, n)
		if name := n.Field("name"); name.Ok() {
			b.Borrow(b.Scope, name, syntax.Node{}, n, &syntax.Expr{Op: syntax.InlineOp, Node: n})
		}
	case "class_declaration", "abstract_class_declaration", "interface_declaration", "enum_declaration":
		r.class(b, b.Declare(b.Scope, syntax.TypeDecl, n.Field("name"), n), n)
	case "class":
		r.class(b, r.inline(b, syntax.TypeDecl, n), n)
	case "type_alias_declaration":
		if value := n.Field("value"); value.Kind() == "object_type" { // as good as an interface
			d := b.Declare(b.Scope, syntax.TypeDecl, n.Field("name"), n)
			d.Flags = syntax.Abstract
			b.Enter(syntax.BlockScope, n, nil)
			r.typeParams(b, n)
			b.Members(d, value)
			b.Declared[value] = d
			return
		}
		b.Declare(b.Scope, syntax.AliasDecl, n.Field("name"), n).Type = r.Expr(n.Field("value"))
		b.Enter(syntax.BlockScope, n, nil)
		r.typeParams(b, n)
	case "internal_module", "module":
		name := n.Field("name")
		b.Members(b.Declare(b.Scope, syntax.ModuleDecl, name, n), n.Field("body"))
		if name.Kind() == "nested_identifier" { // A.B declares A
			for name.Field("object").Ok() {
				name = name.Field("object")
			}
			b.Local(name, n, 0, nil, nil)
		}
	case "infer_type", "mapped_type_clause":
		b.Declare(enclosingBlock(b.Scope), syntax.TypeParamDecl, n.Child(0), n).Index = unbound
	case "conditional_type":
		b.Enter(syntax.BlockScope, n, nil)
	case "augmented_assignment_expression":
		r.assignment(b, n)
	case "object", "object_type":
		if b.Scopes[n] == nil {
			d := r.inline(b, syntax.ObjectDecl, n)
			b.Enter(syntax.MemberScope, n, d)
			d.Members = b.Scope
		}
		for child := range n.Children() {
			if child.Kind() == "shorthand_property_identifier" {
				b.Borrow(b.Scope, child, child, child, syntax.NameExpr(child, syntax.AnySpace))
			}
		}
	case "spread_element", "index_signature", "computed_property_name":
		b.Scope.Open = b.Scope.Open || b.Scope.Kind == syntax.MemberScope
	case "pair":
		r.define(b, b.Scope, n.Field("key"), n, nil, n.Field("value"))
	case "public_field_definition", "property_signature":
		r.define(b, b.Scope, n.Field("name"), n, r.Expr(n.Field("type")), n.Field("value")).Flags |= scriptFlags(n)
	case "field_definition":
		r.define(b, b.Scope, n.Field("property"), n, nil, n.Field("value")).Flags |= scriptFlags(n)
	case "enum_body":
		for member := range n.Children() {
			if member.Kind() == "enum_assignment" {
				member = member.Field("name")
			}
			b.Declare(b.Scope, syntax.VarDecl, member, member)
		}
	case "variable_declarator":
		scope := b.Scope
		if n.Parent().Kind() == "variable_declaration" && scope.Kind == syntax.BlockScope {
			scope = b.FunctionScope()
		}
		if name := n.Field("name"); name.Kind() == "identifier" {
			r.define(b, scope, name, n, r.Expr(n.Field("type")), n.Field("value"))
		} else {
			value := r.Expr(n.Field("value"))
			if n.Field("type").Ok() && (value.Root() == nil || value.Root().Op != syntax.ModuleOp) {
				value = syntax.WrapExpr(syntax.NewOp, r.Expr(n.Field("type")))
			}
			r.destructure(b, scope, name, n, value)
		}
	case "assignment_expression":
		r.assignment(b, n)
	case "call_expression":
		r.widening(b, n)
		r.dynamicExports(b, n)
	case "return_statement":
		b.Returns(r.Expr(n.Part(0)))
	case "for_in_statement":
		b.Enter(syntax.BlockScope, n, nil)
		if n.Field("kind").Ok() {
			scope, element := b.Scope, syntax.WrapExpr(syntax.IndexOp, r.Expr(n.Field("right")))
			if n.Field("kind").Text() == "var" {
				scope = b.FunctionScope()
			}
			if !n.ChildOfKind("of").Ok() {
				element = nil
			}
			r.destructure(b, scope, n.Field("left"), n.Field("left"), element)
		}
	case "catch_clause":
		b.Enter(syntax.BlockScope, n, nil)
		r.destructure(b, b.Scope, n.Field("parameter"), n.Field("parameter"), nil)
	case "statement_block", "for_statement", "switch_body":
		b.Enter(syntax.BlockScope, n, nil)
	}
}

// unbound is the position of a type parameter that takes no argument.
const unbound = 1 << 30

// enclosingBlock is the nearest scope that is neither a type's members nor a function type's parameters.
func enclosingBlock(scope *syntax.Scope) *syntax.Scope {
	for scope.Kind == syntax.MemberScope || scope.Kind == syntax.FuncScope && scope.Owner.Is(syntax.Abstract) {
		scope = scope.Parent
	}
	return scope
}

// inline returns the declaration that already names the expression n, or an
// anonymous one.
func (reader) inline(b *syntax.Builder, kind syntax.DeclKind, n syntax.Node) *syntax.Decl {
	if b.Declared[n] == nil {
		b.Declared[n] = b.Declare(b.Scope, kind, syntax.Node{}, n)
	}
	return b.Declared[n]
}

// inlineKind says what kind of thing an expression creates, if it is written out.
func inlineKind(value syntax.Node) syntax.DeclKind {
	switch value.Kind() {
	case "arrow_function", "function_expression", "generator_function":
		return syntax.FuncDecl
	case "class":
		return syntax.TypeDecl
	case "object":
		return syntax.ObjectDecl
	}
	return syntax.VarDecl
}

// sealed returns what `Object.freeze` or `as const` is applied to, as in an object that serves as an enum.
func sealed(value syntax.Node) syntax.Node {
	switch {
	case value.Kind() == "as_expression" && !value.Child(1).Ok():
		return sealed(value.Child(0))
	case value.Kind() == "call_expression" && value.Field("function").Text() == "Object.freeze":
		return sealed(value.Field("arguments").Part(0))
	}
	return value
}

// define declares name as holding value. A function, class or object that is
// written in place becomes the declaration itself.
func (r reader) define(b *syntax.Builder, scope *syntax.Scope, name, n syntax.Node, declared *syntax.Expr, value syntax.Node) *syntax.Decl {
	if object := sealed(value); object.Kind() == "object" {
		value = object
	}
	kind := inlineKind(value)
	annotated := n.Field("type").Ok()
	if kind == syntax.ObjectDecl && annotated {
		kind = syntax.VarDecl
	}
	d := b.Declare(scope, kind, unquoted(name), n)
	if kind != syntax.VarDecl {
		b.Declared[value] = d
		if annotated {
			d.Flags |= syntax.Decorated // callers see the declared type, not the parameters written here
		}
		return d
	}
	// With no type and no first value, TypeScript may take it as any.
	implicit := !annotated && !n.Language().Has(lang.Untyped) && n.Kind() != "pair" && (!value.Ok() || value.Kind() == "null" || value.Kind() == "undefined")
	if d.Type = declared; annotated && declared == nil || implicit {
		d.Flags |= syntax.Undescribed
	}
	if value.Ok() {
		d.Values = []*syntax.Expr{r.Expr(value)}
		if root := d.Values[0].Root(); root != nil && root.Op == syntax.ModuleOp {
			d.Kind = syntax.ImportDecl
			if imported := d.Values[0]; imported != root {
				b.Borrowed[imported.Node] = imported
			}
		}
	}
	return d
}

// destructure declares the names of a pattern that takes value apart.
func (r reader) destructure(b *syntax.Builder, scope *syntax.Scope, pattern, n syntax.Node, value *syntax.Expr) {
	switch pattern.Kind() {
	case "identifier", "shorthand_property_identifier_pattern":
		d := b.Declare(scope, syntax.VarDecl, pattern, n)
		d.Values = []*syntax.Expr{value}
		if root := value.Root(); root != nil && root.Op == syntax.ModuleOp {
			d.Kind = syntax.ImportDecl
		}
	case "assignment_pattern", "object_assignment_pattern":
		r.destructure(b, scope, pattern.Field("left"), n, syntax.EitherExpr(value, nil))
	case "rest_pattern":
		r.destructure(b, scope, pattern.Child(0), n, nil)
	case "array_pattern":
		for i, part := range pattern.Parts() {
			r.destructure(b, scope, part, n, syntax.ResultExpr(value, i))
		}
	case "object_pattern":
		for _, part := range pattern.Parts() {
			key := part
			if part.Kind() == "pair_pattern" {
				key, part = part.Field("key"), part.Field("value")
			} else if part.Kind() == "object_assignment_pattern" {
				key = part.Field("left")
			}
			member := syntax.MemberExpr(value, key, syntax.AnySpace)
			if key.Kind() == "computed_property_name" || key.Kind() == "string" || key.Kind() == "rest_pattern" {
				member = nil
			} else if !strings.HasSuffix(part.Kind(), "assignment_pattern") {
				b.Borrowed[key] = member
			}
			r.destructure(b, scope, part, n, member)
		}
	}
}

func scriptFlags(n syntax.Node) (flags syntax.Flags) {
	for child := range n.AllChildren() {
		switch child.Kind() {
		case "static":
			flags |= syntax.Static
		case "async":
			flags |= syntax.Async
		case "get", "set":
			flags |= syntax.Property
		case "decorator":
			flags |= syntax.Decorated
		case "private_property_identifier":
			flags |= syntax.Private
		case "accessibility_modifier":
			if child.Text() == "private" {
				flags |= syntax.Unexported
			}
		case "abstract":
			flags |= syntax.Required
		}
	}
	if strings.HasSuffix(n.Kind(), "_signature") && n.Parent().Kind() != "class_body" && n.Field("name").Kind() == "property_identifier" {
		flags |= syntax.Required
	}
	if n.ChildOfKind("?").Ok() {
		flags &^= syntax.Required
	}
	if n.Prev().Kind() == "decorator" {
		flags |= syntax.Decorated
	}
	return flags
}

func (r reader) function(b *syntax.Builder, d *syntax.Decl, n syntax.Node) {
	d.Flags |= scriptFlags(n)
	if d.Type = r.Expr(n.Field("return_type")); d.Type == nil && n.Field("return_type").Ok() {
		d.Flags |= syntax.Undescribed
	}
	if n.Kind() == "method_definition" && d.Name == "constructor" {
		d.Flags |= syntax.Constructor
	}
	b.Function(d, n)
	r.typeParams(b, n)
	if body := n.Field("body"); n.Kind() == "arrow_function" {
		d.Flags |= syntax.Lexical
		if body.Kind() != "statement_block" {
			d.Values = []*syntax.Expr{r.Expr(body)}
		}
	}
	params := n.Field("parameters").Parts()
	if only := n.Field("parameter"); only.Ok() {
		params = []syntax.Node{only}
	}
	for i, param := range params {
		pattern, declared := param, r.Expr(param.Field("type"))
		if param.Field("pattern").Ok() {
			pattern = param.Field("pattern")
		}
		if pattern.Kind() == "this" {
			b.DeclareAs(b.Scope, syntax.VarDecl, "this", param).Type = declared
			continue
		}
		name, _, _ := strings.Cut(pattern.Text(), "=")
		d.Params = append(d.Params, syntax.Param{
			Name: strings.Join(strings.Fields(name), " "), Rest: pattern.Kind() == "rest_pattern",
			Optional: param.Kind() == "optional_parameter" || param.Kind() == "assignment_pattern" || param.Field("value").Ok() ||
				strings.Contains(param.Field("type").Text(), "void") && !strings.Contains(param.Field("type").Text(), "=>"),
		})
		if module := r.awaitedModule(n); module != nil && i == 0 {
			r.destructure(b, b.Scope, pattern, param, module)
			continue
		}
		if pattern.Kind() != "identifier" {
			r.destructure(b, b.Scope, pattern, param, syntax.WrapExpr(syntax.NewOp, declared))
			continue
		}
		b.Local(pattern, param, 0, declared, syntax.EitherExpr(r.Expr(param.Field("value")), nil)).Flags |= syntax.Parameter
		if d.Is(syntax.Constructor) && (param.ChildOfKind("accessibility_modifier").Ok() || param.ChildOfKind("readonly").Ok() || param.ChildOfKind("override_modifier").Ok()) {
			field := b.DeclareAs(d.Scope, syntax.VarDecl, pattern.Text(), param)
			field.Type, field.Values = declared, []*syntax.Expr{r.Expr(param.Field("value")), nil}
		}
	}
}

func (r reader) typeParams(b *syntax.Builder, n syntax.Node) {
	for i, param := range n.Field("type_parameters").Parts() {
		b.TypeParam(param.Field("name"), i, r.Expr(param.Field("constraint").Child(0)))
	}
}

func (r reader) class(b *syntax.Builder, d *syntax.Decl, n syntax.Node) {
	d.Flags |= scriptFlags(n) & syntax.Decorated
	if n.Kind() == "interface_declaration" {
		d.Flags |= syntax.Abstract
	} else if n.Kind() == "abstract_class_declaration" || n.Parent().Kind() == "ambient_declaration" {
		d.Flags |= syntax.Incomplete
	}
	b.Enter(syntax.BlockScope, n, nil)
	r.typeParams(b, n)
	if name := n.Field("name"); n.Kind() == "class" && name.Ok() {
		b.Borrow(b.Scope, name, syntax.Node{}, n, &syntax.Expr{Op: syntax.InlineOp, Node: n})
	}
	d.Bases = syntax.ExprsOf(r, n.ChildOfKind("extends_type_clause"))
	for _, clause := range n.ChildOfKind("class_heritage").Parts() {
		switch clause.Kind() {
		case "extends_clause":
			d.Bases = append(d.Bases, r.Expr(clause.Field("value")))
		case "implements_clause":
			d.Bases = append(d.Bases, syntax.ExprsOf(r, clause)...)
		default:
			d.Bases = append(d.Bases, r.Expr(clause))
		}
	}
	b.Members(d, n.Field("body"))
}
