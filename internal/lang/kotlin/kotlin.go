// Package kotlin is all that is known of Kotlin.
package kotlin

import (
	grammar "github.com/smacker/go-tree-sitter/kotlin"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/lang/guard"
)

func init() {
	lang.Register(&lang.Language{
		Name: "kotlin", Kin: lang.Java, Extensions: []string{".kt", ".kts"}, Nulls: []string{"null"},
		Tests: lang.Tests{Folders: []string{"androidtest", "commontest", "jvmtest", "jstest", "nativetest", "iostest", "testfixtures"}},
		// The scanner aborts within 1,024 open strings.
		Grammar: guard.BoundState(grammar.GetLanguage), Roles: roles, Slots: slots, Retries: []func(string) string{newer},
	})
}
