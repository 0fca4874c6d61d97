package python

import (
	"strings"

	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

type reader struct{}

func (r reader) Visit(b *syntax.Builder, n syntax.Node) {
	switch n.Kind() {
	case "import_statement", "import_from_statement":
		r.imports(b, n)
	case "function_definition", "lambda":
		r.function(b, n)
	case "class_definition":
		r.class(b, n)
	case "assignment":
		value := r.Expr(n.Field("right"))
		if !n.Field("right").Ok() {
			value = &syntax.Expr{Op: syntax.NullOp}
		}
		r.bind(b, n.Field("left"), n, r.annotation(n.Field("type")), value)
	case "augmented_assignment":
		r.rebind(b, n.Field("left"))
	case "nonlocal_statement":
		for name := range n.Children() {
			r.rebind(b, name)
		}
	case "attribute":
		if n.Field("attribute").Text() == "__dict__" {
			b.Widened = append(b.Widened, &syntax.Expr{Op: syntax.MemberOp, X: r.Expr(n.Field("object")), Node: n})
		}
		b.Top.Open = b.Top.Open || xref.WordList("f_globals __globals__").Has(n.Field("attribute").Text())
	case "decorator":
		b.Top.Open = b.Top.Open || strings.HasSuffix(n.Text(), "global_enum")
	case "named_expression":
		r.bind(b, n.Field("name"), n, nil, r.Expr(n.Field("value")))
	case "for_statement", "for_in_clause":
		r.bind(b, n.Field("left"), n.Field("left"), nil, syntax.WrapExpr(syntax.IndexOp, r.Expr(n.Field("right"))))
	case "as_pattern":
		value := r.Expr(n.Child(0))
		if n.Parent().Kind() != "with_item" {
			value = syntax.WrapExpr(syntax.NewOp, value)
		}
		// What __enter__ returns is usually, but not always, the object itself.
		r.bind(b, n.Field("alias"), n, nil, syntax.EitherExpr(value, nil))
		if n.Parent().Kind() == "case_pattern" {
			r.bind(b, n.Child(1), n, nil, nil)
		}
	case "except_clause":
		if n.ChildOfKind(",").Ok() { // as Python 2 binds the exception
			r.bind(b, n.Child(1), n, nil, nil)
		}
	case "type_parameter":
		if n.FieldName() == "type_parameters" {
			r.typeParams(b, n)
		}
	case "case_pattern", "splat_pattern", "keyword_pattern":
		if name := n.Part(-1); !strings.Contains(name.Text(), ".") && name.Kind() == "dotted_name" {
			r.bind(b, name.Child(0), n, nil, nil)
		} else if n.Kind() == "splat_pattern" {
			r.bind(b, name, n, nil, nil)
		}
	case "type_alias_statement":
		name, _, _ := strings.Cut(n.Child(0).Text(), "[")
		b.DeclareAs(b.Scope, syntax.AliasDecl, name, n).Type = r.annotation(n.Child(1))
	case "global_statement":
		// The statement defines nothing, but the function's assignments then do.
		scope := b.FunctionScope()
		for name := range n.Children() {
			b.Declared[name] = &syntax.Decl{Kind: syntax.VarDecl, Node: n}
			b.Later = append(b.Later, func() {
				if scope.Lookup(name.Text()) != nil {
					b.Assign(b.Top, name, n, nil, nil)
				}
			})
		}
	case "list_comprehension", "set_comprehension", "dictionary_comprehension", "generator_expression":
		b.Enter(syntax.BlockScope, n, nil)
	case "return_statement":
		b.Returns(r.Expr(n.Part(0)))
	case "call":
		r.dynamicNames(b, n)
	case "subscript":
		b.Top.Open = b.Top.Open || strings.HasSuffix(n.Field("value").Text(), "modules") && xref.HasWord(n.Text(), "__name__")
	}
}

// typeParams declares the names in the brackets of `def f[T, *U]` or of a class.
func (r reader) typeParams(b *syntax.Builder, list syntax.Node) {
	for _, name := range list.Parts() {
		for name.Ok() && name.Kind() != "identifier" {
			name = name.Child(0)
		}
		r.bind(b, name, list, nil, nil)
	}
}

func (r reader) imports(b *syntax.Builder, n syntax.Node) {
	var from *syntax.Expr
	if module := n.Field("module_name"); module.Ok() {
		from = pythonModule(b, module)
	}
	if n.ChildOfKind("wildcard_import").Ok() {
		b.Scope.Wildcards = append(b.Scope.Wildcards, from)
	}
	for item := range n.Fields("name") {
		path, alias := item, item.Field("alias")
		if alias.Ok() {
			path = item.Field("name")
		}
		first := path.Child(0)
		switch {
		case !item.Named():
		case from != nil && alias.Ok():
			b.Borrow(b.Scope, alias, first, n, syntax.MemberExpr(from, first, syntax.AnySpace))
		case from != nil:
			b.Borrow(b.Scope, first, first, n, syntax.MemberExpr(from, first, syntax.AnySpace))
		case alias.Ok():
			b.Borrow(b.Scope, alias, syntax.Node{}, n, pythonModule(b, path))
		default:
			pythonModule(b, path)
			b.Borrow(b.Scope, first, syntax.Node{}, n, syntax.ModuleExpr(first))
		}
	}
}

// pythonModule describes a dotted path, each of whose names stands for a module.
func pythonModule(b *syntax.Builder, path syntax.Node) *syntax.Expr {
	module := &syntax.Expr{Op: syntax.ModuleOp, Name: path.ChildOfKind("import_prefix").Text(), Node: path}
	separator := ""
	path.Walk(func(n syntax.Node) bool {
		if n.Kind() == "identifier" {
			module = &syntax.Expr{Op: syntax.ModuleOp, Name: module.Name + separator + n.Text(), Node: n}
			b.Borrowed[n], separator = module, "."
		}
		return true
	})
	return module
}

// pythonDecorators returns the flags that a definition's decorators give it.
func pythonDecorators(n syntax.Node) (flags syntax.Flags) {
	if n.Parent().Kind() != "decorated_definition" {
		return 0
	}
	for decorator := range n.Parent().Children() {
		if decorator.Kind() != "decorator" {
			continue
		}
		name, _, _ := strings.Cut(decorator.Child(0).Text(), "(")
		switch name[strings.LastIndexByte(name, '.')+1:] {
		case "staticmethod":
			flags |= syntax.Static
		case "classmethod":
			flags |= syntax.Receiver
		case "property", "cached_property", "setter", "deleter":
			flags |= syntax.Property
		case "abstractmethod":
			flags |= syntax.Abstract | syntax.Required
		case "overload":
			flags |= syntax.Abstract
		case "override", "final", "dataclass":
		default:
			flags |= syntax.Decorated
		}
	}
	return flags
}

func (r reader) function(b *syntax.Builder, n syntax.Node) {
	d := b.Declare(b.Scope, syntax.FuncDecl, n.Field("name"), n)
	d.Flags, d.Type = pythonDecorators(n), r.annotation(n.Field("return_type"))
	if n.ChildOfKind("async").Ok() {
		d.Flags |= syntax.Async
	}
	if d.Name == "__init_subclass__" || d.Name == "__class_getitem__" {
		d.Flags |= syntax.Receiver
	}
	if d.Name == "__init__" {
		d.Flags |= syntax.Constructor
	}
	b.Function(d, n)
	keywordOnly := false
	for i, param := range n.Field("parameters").Parts() {
		name := param
		if param.Field("name").Ok() {
			name = param.Field("name")
		} else if param.Kind() == "typed_parameter" {
			name = param.Child(0)
		}
		p := syntax.Param{Optional: param.Field("value").Ok(), KeywordOnly: keywordOnly}
		declared := r.annotation(param.Field("type"))
		switch name.Kind() {
		case "keyword_separator":
			keywordOnly = true
			continue
		case "positional_separator":
			for j := range d.Params {
				d.Params[j].PositionalOnly = true
			}
			continue
		case "list_splat_pattern", "dictionary_splat_pattern":
			p.Rest, p.KeywordOnly, keywordOnly = true, name.Kind() == "dictionary_splat_pattern", true
			if name, declared = name.Child(0), syntax.CollectionExpr(declared); p.KeywordOnly {
				declared = &syntax.Expr{Op: syntax.BuiltinOp}
			}
		}
		local := b.Local(name, param, 0, declared, nil)
		local.Flags |= syntax.Parameter
		if p.Name = name.Text(); i == 0 && !p.Rest && d.Owner() != nil && !d.Is(syntax.Static) && d.Name != "" {
			p.Self = true
			local.Flags |= syntax.Receiver
		}
		d.Params = append(d.Params, p)
	}
}

func (r reader) class(b *syntax.Builder, n syntax.Node) {
	d := b.Declare(b.Scope, syntax.TypeDecl, n.Field("name"), n)
	d.Flags = pythonDecorators(n) & syntax.Decorated
	for _, base := range n.Field("superclasses").Parts() {
		if base.Kind() != "keyword_argument" {
			d.Bases = append(d.Bases, r.annotation(base))
		} else if !strings.HasSuffix(base.Field("value").Text(), "ABCMeta") {
			d.Flags |= syntax.Decorated
		}
	}
	if xref.HasWord(n.Field("superclasses").Text(), "ABC") || xref.ContainsAny(n.Field("superclasses").Text(), "ABCMeta", "Protocol") {
		d.Flags |= syntax.Incomplete
	}
	b.Members(d, n.Field("body"))
	b.Later = append(b.Later, func() { dataclassConstructor(b, d) })
}

// bind records the names that an assignment's target gives a value.
func (r reader) bind(b *syntax.Builder, target, statement syntax.Node, declared, value *syntax.Expr) {
	scope := b.Scope
	if statement.Kind() == "named_expression" {
		// In a function's header, it binds the name outside the function.
		for scope.Parent != nil && (scope.Kind == syntax.BlockScope || !scope.Node.Field("body").Contains(statement) && scope.Kind == syntax.FuncScope) {
			scope = scope.Parent
		}
	}
	switch target.Kind() {
	case "identifier":
		b.Assign(scope, target, statement, declared, value)
	case "attribute":
		method := b.FunctionScope().Owner
		if method == nil || len(method.Params) == 0 || !method.Params[0].Self || method.Params[0].Name != target.Field("object").Text() {
			return
		}
		b.Later = append(b.Later, func() { b.Assign(method.Scope, target.Field("attribute"), statement, declared, value) })
	case "as_pattern_target", "parenthesized_expression":
		r.bind(b, target.Child(0), statement, nil, value)
	case "list_splat_pattern", "list_splat":
		r.bind(b, target.Child(0), statement, nil, nil)
	case "pattern_list", "tuple_pattern", "list_pattern", "tuple", "list":
		for i, part := range target.Parts() {
			if strings.HasPrefix(part.Kind(), "list_splat") {
				value = nil // the positions after it are not known
			}
			r.bind(b, part, statement, nil, syntax.ResultExpr(value, i))
		}
	}
}

// annotation describes a type, which may be written within a string.
func (r reader) annotation(n syntax.Node) *syntax.Expr {
	switch n.Kind() {
	case "type":
		return r.annotation(n.Child(0))
	case "string":
		text := strings.Trim(n.Text(), `"'`)
		if inner, ok := strings.CutPrefix(text, "Optional["); ok {
			text = strings.TrimSuffix(inner, "]")
		}
		text, _, _ = strings.Cut(strings.TrimSuffix(text, " | None"), "[")
		var e *syntax.Expr
		for name := range strings.SplitSeq(text, ".") {
			next := &syntax.Expr{Op: syntax.NameOp, Name: name, Node: n, X: e}
			if e != nil {
				next.Op = syntax.MemberOp
			}
			e = next
		}
		return e
	case "subscript", "generic_type":
		e := &syntax.Expr{Op: syntax.IndexOp, X: r.Expr(n.Child(0))}
		arguments := n.Parts()[1:]
		if n.Kind() == "generic_type" {
			arguments = n.Child(1).Parts()
		}
		for _, argument := range arguments {
			e.Args = append(e.Args, r.annotation(argument))
		}
		switch e.X.LastName() {
		case "Optional", "Union":
			e.Op, e.X = syntax.EitherOp, nil
		case "Tuple", "tuple":
			e.Op, e.X = syntax.TupleOp, nil
		}
		return e
	case "binary_operator", "union_type":
		return syntax.EitherExpr(r.annotation(n.Child(0)), r.annotation(n.Child(1)))
	case "member_type":
		return syntax.MemberExpr(r.annotation(n.Child(0)), n.Child(1), syntax.AnySpace)
	}
	return r.Expr(n)
}

func (r reader) Expr(n syntax.Node) *syntax.Expr {
	switch n.Kind() {
	case "identifier":
		return syntax.NameExpr(n, syntax.AnySpace)
	case "attribute":
		return syntax.MemberExpr(r.Expr(n.Field("object")), n.Field("attribute"), syntax.AnySpace)
	case "call":
		switch n.Field("function").Text() {
		case "super":
			return &syntax.Expr{Op: syntax.SuperOp, Node: n}
		case "cast", "typing.cast":
			return syntax.WrapExpr(syntax.NewOp, r.annotation(n.Field("arguments").Part(0)))
		}
		return syntax.WrapExpr(syntax.CallOp, r.Expr(n.Field("function")))
	case "subscript":
		if n.Field("subscript").Kind() == "slice" {
			return nil
		}
		return syntax.WrapExpr(syntax.IndexOp, r.Expr(n.Field("value")))
	case "yield":
		return syntax.EitherExpr(syntax.WrapExpr(syntax.UnwrapOp, r.Expr(n.Part(0))), nil)
	case "await":
		return syntax.WrapExpr(syntax.UnwrapOp, r.Expr(n.Part(0)))
	case "parenthesized_expression":
		return r.Expr(n.Part(0))
	case "assignment":
		return r.Expr(n.Field("right"))
	case "boolean_operator":
		return syntax.EitherExpr(r.Expr(n.Field("left")), r.Expr(n.Field("right")))
	case "conditional_expression":
		return syntax.EitherExpr(r.Expr(n.Child(0)), r.Expr(n.Child(2)))
	case "tuple", "expression_list":
		return &syntax.Expr{Op: syntax.TupleOp, Args: syntax.ExprsOf(r, n)}
	case "string", "concatenated_string", "integer", "float", "true", "false", "list", "set", "dictionary",
		"list_comprehension", "set_comprehension", "dictionary_comprehension":
		return &syntax.Expr{Op: syntax.BuiltinOp}
	case "none":
		return &syntax.Expr{Op: syntax.NullOp}
	}
	return nil
}

func (r reader) Use(ref *syntax.Ref) {
	n := ref.Node
	switch parent := n.Parent(); {
	case n.FieldName() == "attribute":
		n = parent
	case parent.Kind() == "member_type":
		ref.Expr = r.annotation(parent)
		return
	case parent.Kind() == "dotted_name" && parent.Parent().Kind() == "case_pattern" && parent.Child(1) == n:
		ref.Expr = syntax.MemberExpr(r.Expr(n.Prev()), n, syntax.AnySpace)
		return
	case n.FieldName() == "name", parent.Kind() == "keyword_pattern", parent.Kind() == "dotted_name" && n.Prev().Ok(),
		parent.Parent().Kind() == "future_import_statement":
		return
	}
	ref.Expr = r.Expr(n)
	call := n.Parent()
	ref.Write = n.FieldName() == "left" && call.Kind() == "assignment" || call.Kind() == "pattern_list" ||
		call.Kind() == "tuple_pattern" || call.Kind() == "as_pattern_target"
	if call.Kind() == "decorator" {
		ref.Call = &syntax.Call{Node: call, Spread: true}
	}
	if n.FieldName() != "function" {
		return
	}
	arguments := call.Field("arguments")
	ref.Call = &syntax.Call{Node: call, Spread: arguments.HasError()}
	if arguments.Kind() == "generator_expression" {
		ref.Call.Args = 1
		return
	}
	for _, argument := range arguments.Parts() {
		switch argument.Kind() {
		case "keyword_argument":
			ref.Call.Keywords = append(ref.Call.Keywords, argument.Field("name").Text())
		case "list_splat", "dictionary_splat", "parenthesized_list_splat":
			ref.Call.Spread = true
		default:
			ref.Call.Args++
		}
	}
}
