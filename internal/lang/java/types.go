package java

import (
	"cmp"
	"strings"

	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// typeOf is as much of a static type as overloads are told apart by. The zero
// value is an unknown type.
type typeOf struct {
	// name has no package and no type arguments.
	name string
	dims int
	// class is set for one of the repository's own.
	class xref.Def
	// variable marks a type parameter, and unsure a class that could not be read.
	variable, unsure bool
}

const nullType, lambdaType = "null", "->"

func (t typeOf) isPrimitive() bool { return t.dims == 0 && widenings[t.name] != "" }

func (t typeOf) mayBeInterface() bool {
	if t.class.Decl != nil {
		return t.class.Is(syntax.Abstract)
	}
	_, known := library[t.name]
	return t.name != "Object" && (!known || interfaces.Has(t.name))
}

// library lists all the supertypes, bar Object, of some much-used classes of the JDK.
var library = map[string]xref.WordList{
	"String": "CharSequence Comparable Serializable", "CharSequence": "", "Appendable": "",
	"StringBuilder": "CharSequence Appendable Comparable Serializable", "StringBuffer": "CharSequence Appendable Comparable Serializable",
	"Boolean": "Comparable Serializable", "Character": "Comparable Serializable", "Number": "Serializable",
	"Byte": numbers, "Short": numbers, "Integer": numbers, "Long": numbers, "Float": numbers, "Double": numbers, "BigDecimal": numbers, "BigInteger": numbers,
	"Iterable": "", "Collection": "Iterable", "List": "Collection Iterable", "Set": "Collection Iterable", "Map": "", "Iterator": "",
	"ArrayList": "List Collection Iterable AbstractList Serializable", "HashSet": "Set Collection Iterable AbstractSet Serializable",
	"HashMap": "Map AbstractMap Serializable", "Properties": "Map Hashtable Dictionary Serializable",
	"File": "Comparable Serializable", "Path": "Comparable Iterable", "URL": "Serializable", "URI": "Comparable Serializable", "Charset": "Comparable",
	"InputStream": streams, "OutputStream": streams + " Flushable", "Reader": streams + " Readable", "Writer": streams + " Flushable Appendable",
	"Class": "Type AnnotatedElement Serializable", "Type": "", "Pattern": "Serializable", "Duration": "Comparable TemporalAmount Serializable",
	"Throwable": "Serializable", "Exception": "Throwable Serializable", "Object": "",
}

const (
	numbers    xref.WordList = "Number Comparable Serializable"
	streams    xref.WordList = "Closeable AutoCloseable"
	interfaces xref.WordList = "CharSequence Appendable Iterable Collection List Set Map Iterator Path Type"
	// finals can have no subclass.
	finals xref.WordList = "String StringBuilder StringBuffer Boolean Character Byte Short Integer Long Float Double Class URL URI Pattern Duration"
)

// family finds, by the last word of its name, the class of the JDK that one extends, as FileReader does Reader.
func family(name string) string {
	for _, base := range []string{"InputStream", "OutputStream", "Reader", "Writer", "Exception"} {
		if strings.HasSuffix(name, base) {
			return base
		}
	}
	return name
}

// typer works out types. depth bounds its recursion through arguments and variables.
type typer struct {
	*xref.Query
	depth int
}

// extends says whether one class is another or a subtype of it.
func (t typer) extends(sub, super typeOf) fit {
	const maxBases = 32
	switch {
	case super.name == "Object":
		return surely
	case sub.variable || super.variable || sub.unsure:
		return perhaps
	}
	result := never
	for types, i := []typeOf{sub}, 0; i < len(types); i++ {
		one := types[i]
		supertypes, known := library[family(one.name)]
		switch {
		case one.name == super.name && (one.class.Same(super.class) || super.unsure):
			return surely
		case one.unsure || i == maxBases:
			return perhaps
		case one.class.Decl != nil:
			if one.class.Node.Kind() == "enum_declaration" && super.name == "Enum" {
				return surely
			}
			for _, base := range one.class.Bases {
				types = append(types, t.named(one.class.Source, base))
			}
		case super.class.Decl != nil: // a library's class extends none of ours
		case supertypes.Has(super.name) || family(one.name) == super.name:
			return surely
		case !finals.Has(super.name) && (!known || family(one.name) != one.name && family(one.name) == family(super.name)):
			result = perhaps
		}
	}
	return result
}

// named looks up the class that an expression names.
func (t typer) named(s *xref.Source, e *syntax.Expr) typeOf {
	for e != nil && e.Op == syntax.IndexOp {
		e = e.X
	}
	result := typeOf{name: e.LastName()}
	switch v := t.Meaning(s, e); {
	case v.Kind == xref.Foreign:
	case v.Kind != xref.Definition:
		result.unsure = true
	case v.Defs[0].Kind == syntax.TypeParamDecl:
		result.variable = true
	default:
		result.class = v.Defs[0]
	}
	return result
}

// written reads a type as the source spells it.
func (t typer) written(s *xref.Source, n syntax.Node) typeOf {
	switch n.Kind() {
	case "array_type":
		return t.written(s, n.Field("element")).array(n.Field("dimensions"))
	case "annotated_type":
		return t.written(s, n.Part(-1))
	case "integral_type", "floating_point_type", "boolean_type":
		return typeOf{name: n.Text()}
	}
	return t.named(s, reader{}.Expr(n))
}

func (t typeOf) array(dimensions syntax.Node) typeOf {
	t.dims += strings.Count(dimensions.Text(), "[")
	return t
}

func (t typer) ofParameter(s *xref.Source, n syntax.Node) typeOf {
	if n.Kind() != "spread_parameter" {
		return t.written(s, n.Field("type")).array(n.Field("dimensions"))
	}
	element := t.written(s, n.ChildOfKind("variable_declarator").Prev())
	element.dims++
	return element
}

func (t typer) ofParameters(d xref.Def) (params []typeOf) {
	if d.Node.Kind() == "formal_parameter" {
		return nil // a record's accessor
	}
	for _, n := range d.Node.Field("parameters").Parts() {
		if n.Kind() != "receiver_parameter" {
			params = append(params, t.ofParameter(d.Source, n))
		}
	}
	return params
}

var literals = map[string]string{
	"string_literal": "String", "character_literal": "char", "true": "boolean", "false": "boolean", "instanceof_expression": "boolean",
	"null_literal": nullType, "class_literal": "Class", "lambda_expression": lambdaType, "method_reference": lambdaType,
}

// results gives what some much-used methods return, whichever class of the JDK they are called on.
var results = map[string]xref.WordList{
	"String":   "toString substring trim strip toLowerCase toUpperCase getMessage getSimpleName",
	"int":      "size hashCode indexOf lastIndexOf compareTo ordinal parseInt intValue",
	"boolean":  "equals equalsIgnoreCase isEmpty contains containsKey startsWith endsWith hasNext booleanValue",
	"long":     "longValue parseLong currentTimeMillis nanoTime",
	"short":    "shortValue",
	"byte":     "byteValue",
	"double":   "doubleValue parseDouble",
	"float":    "floatValue",
	"char":     "charAt",
	"Iterator": "iterator",
}

// ofValue is the type of an expression, where that is plain.
func (t typer) ofValue(s *xref.Source, n syntax.Node) typeOf {
	const maxDepth = 4
	if t.depth++; t.depth > maxDepth {
		return typeOf{}
	}
	switch kind := n.Kind(); {
	case literals[kind] != "":
		return typeOf{name: literals[kind]}
	case strings.HasSuffix(kind, "integer_literal"):
		return suffixed(n, "lL", "long", "int")
	case strings.HasSuffix(kind, "floating_point_literal"):
		return suffixed(n, "fF", "float", "double")
	}
	switch n.Kind() {
	case "parenthesized_expression", "unary_expression", "update_expression":
		return t.ofValue(s, n.Part(0))
	case "cast_expression", "object_creation_expression":
		return t.written(s, n.Field("type"))
	case "array_creation_expression":
		array := t.written(s, n.Field("type"))
		for dimensions := range n.Fields("dimensions") {
			if array.dims++; dimensions.Kind() == "dimensions" {
				array.dims += strings.Count(dimensions.Text(), "[") - 1
			}
		}
		return array
	case "array_access":
		if array := t.ofValue(s, n.Field("array")); array.dims > 0 {
			array.dims--
			return array
		}
	case "ternary_expression":
		if a, b := t.ofValue(s, n.Field("consequence")), t.ofValue(s, n.Field("alternative")); a == b {
			return a
		}
	case "binary_expression":
		return t.ofOperation(s, n)
	case "this":
		if v := t.Meaning(s, reader{}.Expr(n)); v.Kind == xref.Instance {
			return typeOf{name: cmp.Or(v.Defs[0].Name, "anonymous"), class: v.Defs[0]}
		}
	case "identifier", "field_access":
		return t.ofVariable(s, n)
	case "method_invocation":
		return t.ofCall(s, n)
	}
	return typeOf{}
}

func suffixed(n syntax.Node, suffixes, with, without string) typeOf {
	if strings.TrimRight(n.Text(), suffixes) != n.Text() {
		return typeOf{name: with}
	}
	return typeOf{name: without}
}

func (t typer) ofOperation(s *xref.Source, n syntax.Node) typeOf {
	operator := n.Field("operator").Text()
	if xref.WordList("== != < > <= >= && ||").Has(operator) {
		return typeOf{name: "boolean"}
	}
	t.depth-- // a sum of many terms is still plain
	right := t.ofValue(s, n.Field("right"))
	if right.name == "String" {
		return right
	}
	left := t.ofValue(s, n.Field("left"))
	switch {
	case left.name == "String", left.name == "boolean":
		return left
	case !left.isPrimitive() || !right.isPrimitive():
		return typeOf{}
	}
	for _, name := range []string{"double", "float", "long"} {
		if left.name == name || right.name == name {
			return typeOf{name: name}
		}
	}
	return typeOf{name: "int"}
}

func (t typer) ofVariable(s *xref.Source, n syntax.Node) typeOf {
	if n.Field("field").Text() == "length" && t.ofValue(s, n.Field("object")).dims > 0 {
		return typeOf{name: "int"}
	}
	v := t.Meaning(s, reader{}.Expr(n))
	if v.Kind != xref.Definition || len(v.Defs) > 1 || v.Defs[0].Kind != syntax.VarDecl {
		return typeOf{}
	}
	d := v.Defs[0]
	declarator := d.NameNode.Parent()
	switch declared := d.Node.Field("type"); {
	case d.Is(syntax.Parameter):
		return t.ofParameter(d.Source, d.Node).seenFrom(v)
	case declared.Text() == "var":
		return t.ofValue(d.Source, declarator.Field("value"))
	case declared.Ok():
		return t.written(d.Source, declared).array(declarator.Field("dimensions")).seenFrom(v)
	case declarator.Kind() == "enhanced_for_statement":
		return t.written(d.Source, declarator.Field("type"))
	case d.Type != nil && d.Type.Op == syntax.NameOp:
		return t.named(d.Source, d.Type)
	}
	return typeOf{}
}

// seenFrom forgets a member's type parameter, which may stand for anything where the member is used.
func (t typeOf) seenFrom(member xref.Value) typeOf {
	if t.variable && !member.Defs[0].Local() {
		return typeOf{}
	}
	return t
}

func (t typer) ofCall(s *xref.Source, n syntax.Node) (result typeOf) {
	v := t.Meaning(s, reader{}.callee(n))
	if v.Kind != xref.Definition || v.Defs[0].Kind != syntax.FuncDecl {
		name := n.Field("name").Text()
		if n.Field("object").Text() == "String" {
			return typeOf{name: "String"}
		}
		for returned, methods := range results {
			if methods.Has(name) && (v.Kind == xref.Foreign || name == "toString") {
				return typeOf{name: returned}
			}
		}
		return typeOf{}
	}
	all, _ := t.Overloads(v.Defs[0])
	for i, d := range t.pick(s, n.Field("arguments"), all) {
		returned := t.written(d.Source, d.Node.Field("type")).seenFrom(v)
		if i > 0 && returned != result {
			return typeOf{}
		}
		result = returned
	}
	return result
}
