// Package golang is all that is known of Go.
package golang

import (
	grammar "github.com/smacker/go-tree-sitter/golang"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func init() {
	lang.Register(&lang.Language{
		Name: "go", Extensions: []string{".go"}, Nulls: []string{"nil"},
		Grammar: grammar.GetLanguage, Roles: roles, Slots: slots, Resolved: true,
		Retries: []func(string) string{newer}, Folding: folding,
	})
	syntax.RegisterReader(lang.Go, reader{})
	xref.RegisterResolver(lang.Go, newResolver)
}
