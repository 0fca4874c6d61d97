// Package script is all that is known of JavaScript and TypeScript, and of the
// Vue and Svelte components that hold them.
package script

import (
	sitter "github.com/smacker/go-tree-sitter"
	"github.com/smacker/go-tree-sitter/javascript"
	"github.com/smacker/go-tree-sitter/typescript/tsx"
	"github.com/smacker/go-tree-sitter/typescript/typescript"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func init() {
	lang.Register(
		dialect("javascript", javascript.GetLanguage, lang.Unbuilt|lang.Untyped, ".js", ".jsx", ".mjs", ".cjs"),
		dialect("typescript", typescript.GetLanguage, 0, ".ts", ".mts", ".cts"),
		dialect("tsx", tsx.GetLanguage, 0, ".tsx"),
		vue.language(), svelte.language(),
	)
	syntax.RegisterReader(lang.Script, reader{})
	xref.RegisterResolver(lang.Script, newResolver)
}

func dialect(name string, grammar func() *sitter.Language, traits lang.Traits, extensions ...string) *lang.Language {
	return &lang.Language{
		Name: name, Family: lang.Script, Extensions: extensions, Traits: traits | lang.Truthy, Nulls: []string{"null", "undefined"},
		Grammar: grammar, Roles: roles, Slots: slots, Resolved: true,
		Retries: []func(string) string{newer},
	}
}
