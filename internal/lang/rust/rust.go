// Package rust is all that is known of Rust.
package rust

import (
	grammar "github.com/smacker/go-tree-sitter/rust"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func init() {
	lang.Register(&lang.Language{
		Name: "rust", Extensions: []string{".rs"}, Nulls: []string{"None"},
		Tests:   lang.Tests{Marks: marksTest},
		Grammar: grammar.GetLanguage, Roles: roles, Slots: slots, Resolved: true,
		Retries: []func(string) string{newer}, Folding: folding,
	})
	syntax.RegisterReader(lang.Rust, reader{})
	xref.RegisterResolver(lang.Rust, newResolver)
}

func marksTest(attribute string) bool {
	return xref.HasWord(attribute, "test") && !xref.HasWord(attribute, "not")
}
