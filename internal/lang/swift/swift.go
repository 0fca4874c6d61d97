// Package swift is all that is known of Swift.
package swift

import (
	grammar "github.com/smacker/go-tree-sitter/swift"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/lang/guard"
)

func init() {
	lang.Register(&lang.Language{
		Name: "swift", Extensions: []string{".swift"}, Nulls: []string{"nil"},
		// The scanner keeps four bytes in an allocation of none.
		Grammar: guard.AllocateState(grammar.GetLanguage), Roles: roles, Slots: slots,
		Mask: mask, Retries: []func(string) string{func(text string) string { return newer(mask(text)) }},
	})
}
