package swift

import "github.com/tracecheck/tracecheck/internal/lang"

var roles = map[lang.Role]string{
	lang.Function: `function_declaration protocol_function_declaration init_declaration deinit_declaration computed_property
		willset_didset_block`,
	lang.Constructor:   "init_declaration",
	lang.Closure:       "lambda_literal",
	lang.Owner:         "class_declaration protocol_declaration",
	lang.Declarator:    "pattern parameter lambda_parameter enum_entry guard_statement if_statement",
	lang.Variant:       "enum_entry",
	lang.Alias:         "typealias_declaration associatedtype_declaration type_parameter",
	lang.Identifier:    "simple_identifier type_identifier",
	lang.Comment:       "comment multiline_comment",
	lang.Call:          "call_expression constructor_expression",
	lang.Argument:      "value_argument",
	lang.Member:        "navigation_expression",
	lang.Decorator:     "attribute",
	lang.Block:         "source_file statements",
	lang.Quoted:        "line_string_literal multi_line_string_literal raw_string_literal regex_literal",
	lang.Interpolation: "interpolated_expression",
	lang.Variable:      "simple_identifier",
	lang.Self:          "self_expression",
	lang.Number:        "integer_literal real_literal hex_literal",
	lang.List:          "array_literal",
	lang.Map:           "dictionary_literal",
	lang.Binary: `additive_expression multiplicative_expression comparison_expression equality_expression
		conjunction_expression disjunction_expression`,
	lang.Generic:     "user_type",
	lang.Assignment:  "assignment",
	lang.Declaration: "property_declaration",
	lang.If:          "if_statement guard_statement",
	lang.Choice:      "ternary_expression",
	lang.Loop:        "for_statement while_statement repeat_while_statement",
	lang.While:       "while_statement",
	lang.Switch:      "switch_statement",
	lang.Case:        "switch_entry",
	lang.Jump:        "control_transfer_statement",
	lang.Try:         "do_statement",
	lang.Handler:     "catch_block",
	lang.Import:      "import_declaration",
}

var slots = map[string]lang.Slots{
	"class_declaration": {lang.Title: "@type_identifier", lang.Holder: "name/!type_identifier"},
	"typealias_declaration associatedtype_declaration type_parameter": {lang.Title: "@type_identifier"},
	"parameter lambda_parameter":                                      {lang.Title: "@simple_identifier#-1"},
	"pattern":                                                         {lang.Title: "bound_identifier @value_binding_pattern/^/@simple_identifier"},
	"deinit_declaration":                                              {lang.Title: "@deinit"},
	"computed_property willset_didset_block": {
		lang.Title: "^property_declaration/name/bound_identifier ^/@subscript",
		lang.Body:  "#0",
	},
	"user_type":              {lang.Core: "@type_identifier#-1"},
	"call_expression":        {lang.Callee: "#0", lang.Arguments: "@call_suffix/@value_arguments"},
	"constructor_expression": {lang.Callee: "#0", lang.Arguments: "@constructor_suffix/@value_arguments"},
	"value_argument":         {lang.Key: "name/#0"},
	"navigation_expression":  {lang.Object: "target", lang.Property: "suffix/suffix"},
	"assignment":             {lang.Left: "target", lang.Right: "result"},
	"if_statement guard_statement": {
		lang.Title:     "bound_identifier",
		lang.Condition: "#0/!value_binding_pattern bound_identifier",
		lang.Then:      "@statements",
	},
	"if_statement":       {lang.Otherwise: "@statements#1 @if_statement"},
	"ternary_expression": {lang.Then: "if_true", lang.Otherwise: "if_false"},
	"for_statement while_statement repeat_while_statement do_statement lambda_literal": {
		lang.Body: "@statements",
	},
	"switch_statement": {lang.Tested: "expr"},
	"catch_block":      {lang.Caught: "error", lang.Body: "@statements"},
}
