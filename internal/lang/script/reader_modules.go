package script

import (
	"cmp"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func (r reader) imports(b *syntax.Builder, n syntax.Node) {
	if clause := n.ChildOfKind("import_require_clause"); clause.Ok() {
		b.Borrow(b.Scope, clause.Child(0), syntax.Node{}, n, syntax.ModuleExpr(clause.Field("source")))
		return
	}
	module := syntax.ModuleExpr(n.Field("source"))
	clause := n.ChildOfKind("import_clause")
	if !clause.Ok() {
		b.Borrow(b.Scope, syntax.Node{}, syntax.Node{}, n, module)
	}
	for item := range clause.Children() {
		switch item.Kind() {
		case "identifier":
			b.Borrow(b.Scope, item, item, n, &syntax.Expr{Op: syntax.MemberOp, X: module, Name: syntax.DefaultExport, Node: item})
		case "namespace_import":
			b.Borrow(b.Scope, item.Child(0), syntax.Node{}, n, module)
		case "named_imports":
			r.specifiers(b, b.Scope, item, module)
		}
	}
}

// specifiers declares the names in braces, which are module's or else local.
func (reader) specifiers(b *syntax.Builder, scope *syntax.Scope, list syntax.Node, module *syntax.Expr) {
	for _, item := range list.Parts() {
		source := unquoted(item.Field("name"))
		name := cmp.Or(unquoted(item.Field("alias")), source)
		value := syntax.NameExpr(source, syntax.AnySpace)
		if module != nil {
			value = syntax.MemberExpr(module, source, syntax.AnySpace)
		}
		b.Borrow(scope, name, source, item, value)
	}
}

// unquoted returns the text within a name that is written as a string.
func unquoted(name syntax.Node) syntax.Node {
	if name.Kind() == "string" {
		return name.Child(0)
	}
	return name
}

func (r reader) exports(b *syntax.Builder, n syntax.Node) {
	if b.Scope != b.Top {
		return
	}
	var module *syntax.Expr
	if source := n.Field("source"); source.Ok() {
		module = syntax.ModuleExpr(source)
	}
	export := func(name string, value *syntax.Expr) {
		b.DeclareAs(b.Exports, syntax.ImportDecl, name, n).Values = []*syntax.Expr{value}
	}
	declaration := n.Field("declaration")
	switch {
	case n.ChildOfKind("export_clause").Ok():
		r.specifiers(b, b.Exports, n.ChildOfKind("export_clause"), module)
	case n.ChildOfKind("namespace_export").Ok():
		b.Borrow(b.Exports, unquoted(n.ChildOfKind("namespace_export").Child(0)), syntax.Node{}, n, module)
	case module != nil:
		b.Exports.Wildcards = append(b.Exports.Wildcards, module)
		b.Borrow(b.Exports, syntax.Node{}, syntax.Node{}, n, module)
	case n.Field("value").Ok():
		export(syntax.DefaultExport, r.Expr(n.Field("value")))
	case n.ChildOfKind("=").Ok():
		export(syntax.WholeExport, r.Expr(n.Part(0)))
	case declaration.Ok():
		first := len(b.Top.Decls)
		b.Later = append(b.Later, func() {
			for _, d := range b.Top.Decls[first:] {
				if !declaration.Contains(d.NameNode) {
					break
				}
				name := d.Name
				if n.ChildOfKind("default").Ok() {
					name = syntax.DefaultExport
				}
				if b.Exports.Lookup(name) == nil {
					export(name, &syntax.Expr{Op: syntax.NameOp, Name: d.Name, Node: n})
				}
			}
		})
	}
}

func isExportsObject(n syntax.Node) bool {
	return n.Text() == "exports" || n.Text() == "module.exports"
}

// commonExport records an assignment to a CommonJS module's exports, and
// reports whether n is one.
func (r reader) commonExport(b *syntax.Builder, n syntax.Node) bool {
	left, value := n.Field("left"), n.Field("right")
	switch {
	case left.Text() == "module.exports":
		whole := r.Expr(value)
		holder := n.Parent()
		for holder.Kind() == "assignment_expression" {
			holder = holder.Parent()
		}
		if holder.Kind() == "variable_declarator" {
			whole = syntax.NameExpr(holder.Field("name"), syntax.AnySpace)
		}
		b.DeclareAs(b.Exports, syntax.ImportDecl, syntax.WholeExport, n).Values = []*syntax.Expr{whole}
	case left.Field("object").Kind() == "this" && b.Scope == b.Top: // which there is the exports
		b.Exports.Open = true
	case !isExportsObject(left.Field("object")):
		return false
	case left.Kind() != "member_expression":
		b.Exports.Open = true
	default:
		if d := r.define(b, b.Exports, left.Field("property"), n, nil, value); value.Kind() == "identifier" {
			d.Kind = syntax.ImportDecl
		}
	}
	return true
}

// widening notes a call that may give members to one of its arguments.
func (r reader) widening(b *syntax.Builder, call syntax.Node) {
	function, arguments := call.Field("function").Text(), call.Field("arguments")
	if xref.WordList("Object.assign Object.defineProperty Object.defineProperties Object.setPrototypeOf Reflect.set Reflect.defineProperty").Has(function) {
		if target := arguments.Part(0); target.Kind() != "object" {
			b.Widened = append(b.Widened, &syntax.Expr{Op: syntax.MemberOp, X: r.Expr(target), Node: call})
		}
		return
	}
	if call.Parent().Kind() != "expression_statement" || strings.HasPrefix(function, "console.") || !call.Language().Has(lang.Untyped) {
		return
	}
	// A helper that is given a class, its prototype or an object as the file loads may be a mixin.
	scope := b.Scope
	for argument := range arguments.Children() {
		b.Later = append(b.Later, func() {
			owners := b.Top.Lookup(strings.TrimSuffix(argument.Text(), ".prototype"))
			if scope != b.Top {
				owners = nil
			}
			if this := scope.This(); argument.Kind() == "this" && this != nil && call.Field("function").Field("object").Kind() != "this" {
				owners = []*syntax.Decl{this}
			}
			for _, owner := range owners {
				if owner.Members != nil {
					owner.Members.Open = true
				}
			}
		})
	}
}

// dynamicExports notes a call that is handed the exports, or a class's
// prototype, and may add to them.
func (reader) dynamicExports(b *syntax.Builder, call syntax.Node) {
	first := call.Field("arguments").Part(0)
	for argument := range call.Field("arguments").Children() {
		b.Exports.Open = b.Exports.Open || isExportsObject(argument)
	}
	if !strings.HasPrefix(call.Field("function").Text(), "Object.") && first.Field("property").Text() != "prototype" {
		return
	}
	scope, name := b.Scope, strings.TrimSuffix(first.Text(), ".prototype")
	if call.Field("function").Text() == "Object.assign" || strings.Contains(call.Field("function").Text(), "Propert") || name != first.Text() {
		b.Later = append(b.Later, func() {
			owners := b.Top.Lookup(name)
			if name == "this" && scope.This() != nil {
				owners = []*syntax.Decl{scope.This()}
			}
			for _, owner := range owners {
				if owner.Members != nil {
					owner.Members.Open = true
				}
			}
		})
	}
}

// awaitedModule returns the module that a callback gets from import().then(), or nil.
func (reader) awaitedModule(callback syntax.Node) *syntax.Expr {
	arguments := callback.Parent()
	if arguments.Kind() != "arguments" {
		return nil
	}
	then := arguments.Parent().Field("function")
	load := then.Field("object")
	source := load.Field("arguments").Part(0)
	if then.Field("property").Text() != "then" || load.Field("function").Kind() != "import" || source.Kind() != "string" || arguments.Part(0) != callback {
		return nil
	}
	return syntax.ModuleExpr(source)
}
