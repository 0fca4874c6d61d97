// Package python is all that is known of Python.
package python

import (
	grammar "github.com/smacker/go-tree-sitter/python"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func init() {
	lang.Register(&lang.Language{
		Name: "python", Extensions: []string{".py", ".pyi", ".pyw"}, Nulls: []string{"None"},
		Traits:  lang.Indented | lang.Truthy | lang.Unbuilt,
		Grammar: grammar.GetLanguage, Roles: roles, Slots: slots, Resolved: true,
		Retries: []func(string) string{newer},
	})
	syntax.RegisterReader(lang.Python, reader{})
	xref.RegisterResolver(lang.Python, newResolver)
}
