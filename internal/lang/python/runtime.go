package python

import (
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// dynamicNames notes a call that may give names to the module or to an object.
func (r reader) dynamicNames(b *syntax.Builder, call syntax.Node) {
	function, arguments := call.Field("function").Text(), call.Field("arguments")
	atTop := b.FunctionScope() == b.Top
	switch name := function[strings.LastIndexByte(function, '.')+1:]; {
	case function == "globals", name == "exec", name == "exec_", name == "execfile", name == "_convert_",
		arguments.Part(0).Text() == "__name__" && xref.ContainsAny(function, "import", "modules."):
		b.Top.Open = true
	case function == "locals", function == "vars" && !arguments.Part(0).Ok():
		b.Top.Open = b.Top.Open || atTop
	case function == "setattr", name == "__setattr__", function == "vars", name == "update_wrapper":
		e := &syntax.Expr{Op: syntax.MemberOp, X: r.Expr(arguments.Part(0)), Node: call}
		if key := arguments.Part(1); key.Kind() == "string" && !key.ChildOfKind("interpolation").Ok() {
			e.Name = key.ChildOfKind("string_content").Text()
		}
		b.Widened = append(b.Widened, e)
	case atTop && call.Parent().Kind() == "expression_statement" && function != "print":
		// A helper that is given the module's name or a class may add to it.
		for _, argument := range arguments.Parts() {
			b.Top.Open = b.Top.Open || argument.Text() == "__name__" || argument.Field("value").Text() == "__name__"
			b.Later = append(b.Later, func() {
				for _, d := range b.Top.Lookup(argument.Text()) {
					if d.Members != nil {
						d.Members.Open = true
					}
				}
			})
		}
	}
}

// rebind notes that a variable, here or in a function around, is given a value of no known type.
func (reader) rebind(b *syntax.Builder, name syntax.Node) {
	scope := b.Scope
	b.Later = append(b.Later, func() {
		for ; scope != nil; scope = scope.Parent {
			for _, d := range scope.Lookup(name.Text()) {
				if d.Kind == syntax.VarDecl {
					d.Values = append(d.Values, nil)
				}
			}
		}
	})
}

// dataclassConstructor declares the __init__ that a plain dataclass or a named tuple is given.
func dataclassConstructor(b *syntax.Builder, class *syntax.Decl) {
	decorator := class.Node.Prev().Text()
	isDataclass := class.Node.Prev().Kind() == "decorator" && xref.HasWord(decorator, "dataclass") && class.Bases == nil &&
		!strings.Contains(decorator, "init") && !xref.ContainsAny(b.File.Text, "pydantic", "attr.", "marshmallow") && strings.Contains(b.File.Text, "dataclasses")
	isTuple := len(class.Bases) == 1 && class.Bases[0].LastName() == "NamedTuple"
	if !isDataclass && !isTuple || class.Is(syntax.Decorated) || class.Members.Lookup("__init__") != nil {
		return
	}
	params := []syntax.Param{{Name: "self", Self: true}}
	for _, statement := range class.Node.Field("body").Parts() {
		field := statement.Child(0)
		declared, value := field.Field("type").Text(), field.Field("right")
		switch {
		case statement.Kind() != "expression_statement" && !statement.Is(lang.Function, lang.Decorated, lang.Owner), xref.HasWord(declared, "KW_ONLY"),
			value.Kind() == "call" && xref.ContainsAny(value.Text(), "init", "kw_only"):
			return // which fields it takes, or how, is not plain
		case field.Kind() == "assignment" && declared != "" && !xref.HasWord(declared, "ClassVar"):
			name := field.Field("left").Text()
			needed := !value.Ok() && len(class.Members.Lookup(name)) == 1 && len(class.Members.Lookup(name)[0].Values) == 1
			params = append(params, syntax.Param{Name: name, Optional: !needed, KeywordOnly: strings.Contains(decorator, "kw_only=True")})
		}
	}
	d := b.DeclareAs(class.Members, syntax.FuncDecl, "__init__", class.Node)
	d.Flags, d.NameNode, d.Params = syntax.Constructor, class.NameNode, params
}
