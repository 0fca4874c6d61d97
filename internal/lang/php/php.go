// Package php is all that is known of PHP.
package php

import (
	"strings"

	grammar "github.com/smacker/go-tree-sitter/php"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

func init() {
	lang.Register(&lang.Language{
		Name: "php", Extensions: []string{".php"}, Nulls: []string{"null", "NULL"}, Traits: lang.Truthy | lang.Unbuilt,
		Grammar: grammar.GetLanguage, Roles: roles, Slots: slots, Mask: mask, Retries: []func(string) string{newer},
	})
	syntax.RegisterReader("php", reader{})
}

// reader adds define() to the table, and leaves out variables and properties,
// whose names never mean a function, class or constant.
type reader struct{ syntax.TableReader }

func (r reader) Visit(b *syntax.Builder, n syntax.Node) {
	r.TableReader.Visit(b, n)
	switch n.Kind() {
	case "method_declaration":
		if d := b.Declared[n]; d.Name == "__construct" {
			d.Flags |= syntax.Constructor
		}
	case "function_call_expression":
		if name := n.Field("arguments").Part(0).Part(0); name.Is(lang.Quoted) && strings.TrimPrefix(n.Field("function").Text(), `\`) == "define" {
			b.DeclareAs(b.Top, syntax.VarDecl, name.Part(0).Text(), n).NameNode = name.Part(0)
		}
	}
}

func (r reader) Use(ref *syntax.Ref) {
	switch ref.Node.Parent().Kind() {
	case "variable_name", "member_access_expression", "nullsafe_member_access_expression", "namespace_name", "namespace_aliasing_clause":
	default:
		r.TableReader.Use(ref)
	}
}
