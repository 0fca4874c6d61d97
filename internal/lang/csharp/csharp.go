// Package csharp is all that is known of C#.
package csharp

import (
	grammar "github.com/smacker/go-tree-sitter/csharp"

	"github.com/tracecheck/tracecheck/internal/lang"
)

func init() {
	lang.Register(&lang.Language{
		Name: "csharp", Extensions: []string{".cs"}, Nulls: []string{"null"},
		Grammar: grammar.GetLanguage, Roles: roles, Slots: slots, Mask: mask, Retries: []func(string) string{newer, flattened},
	})
}
