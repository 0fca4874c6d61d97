package ruby

import "github.com/tracecheck/tracecheck/internal/lang"

var roles = map[lang.Role]string{
	lang.Function: "method singleton_method do_block",
	lang.Closure:  "block lambda",
	lang.Owner:    "class module",
	lang.Declarator: `assignment operator_assignment optional_parameter keyword_parameter splat_parameter hash_splat_parameter
		block_parameter alias`,
	lang.Binder: `method_parameters block_parameters lambda_parameters destructured_parameter left_assignment_list
		exception_variable`,
	lang.Identifier:    "identifier constant operator",
	lang.Comment:       "comment",
	lang.Call:          "call",
	lang.MethodCall:    "call",
	lang.Member:        "scope_resolution",
	lang.Block:         "program body_statement block_body then else do begin ensure",
	lang.Quoted:        "string heredoc_body subshell regex character simple_symbol delimited_symbol string_array symbol_array",
	lang.Regex:         "regex",
	lang.Interpolation: "interpolation",
	lang.Variable:      "identifier constant instance_variable class_variable global_variable",
	lang.Self:          "self",
	lang.Number:        "integer float",
	lang.Parentheses:   "parenthesized_statements",
	lang.List:          "array",
	lang.Map:           "hash",
	lang.Index:         "element_reference",
	lang.Binary:        "binary",
	lang.Unary:         "unary",
	lang.Assignment:    "assignment operator_assignment",
	lang.If:            "if unless if_modifier unless_modifier",
	lang.Choice:        "elsif conditional",
	lang.Loop:          "while until for while_modifier until_modifier",
	lang.While:         "while until",
	lang.Switch:        "case",
	lang.Case:          "when",
	lang.Return:        "return",
	lang.Jump:          "break next redo retry",
	lang.Try:           "begin body_statement",
	lang.Handler:       "rescue",
	lang.CaughtList:    "exceptions",
	lang.Finally:       "ensure",
}

var slots = map[string]lang.Slots{
	"assignment operator_assignment": {lang.Title: "left"},
	"setter":                         {lang.Core: "name"},
	"scope_resolution":               {lang.Core: "name", lang.Object: "scope", lang.Property: "name"},
	"call":                           {lang.Object: "receiver", lang.Name: "method"},
	"element_reference":              {lang.Key: "#1"},
	"if_modifier unless_modifier":    {lang.Then: "body"},
	"case":                           {lang.Tested: "value"},
	"begin body_statement":           {lang.Body: "!program"},
	"rescue":                         {lang.Caught: "exceptions", lang.Binding: "variable/#0"},
}
