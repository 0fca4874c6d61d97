// Package java is all that is known of Java.
package java

import (
	grammar "github.com/smacker/go-tree-sitter/java"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func init() {
	lang.Register(&lang.Language{
		Name: "java", Extensions: []string{".java"}, Nulls: []string{"null"},
		Tests:   lang.Tests{Folders: []string{"androidtest"}},
		Grammar: grammar.GetLanguage, Roles: roles, Slots: slots, Resolved: true,
		Retries: []func(string) string{newer}, Folding: folding,
	})
	syntax.RegisterReader(lang.Java, reader{})
	xref.RegisterResolver(lang.Java, newResolver)
}
