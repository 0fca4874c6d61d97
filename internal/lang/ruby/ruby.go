// Package ruby is all that is known of Ruby.
package ruby

import (
	"strings"

	grammar "github.com/smacker/go-tree-sitter/ruby"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/lang/guard"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

func init() {
	lang.Register(&lang.Language{
		Name: "ruby", Extensions: []string{".rb", ".rake", "rakefile"}, Nulls: []string{"nil"},
		Traits: lang.LineBased | lang.Truthy | lang.Unbuilt, Tests: lang.Tests{Folders: []string{"spec"}},
		// The scanner keeps the length of a heredoc's word in one byte, and can write past its buffer.
		Grammar: guard.BoundState(grammar.GetLanguage), Roles: roles, Slots: slots,
	})
	syntax.RegisterReader("ruby", reader{})
}

const (
	// definers make a method of each symbol that they are given.
	definers xref.WordList = `attr attr_reader attr_writer attr_accessor cattr_reader cattr_accessor mattr_reader mattr_accessor
		class_attribute attribute alias_attribute define_method define_singleton_method delegate def_delegator def_delegators
		new define let let! subject scope enum has_one has_many belongs_to store_accessor set`
	// core classes are only ever reopened.
	core xref.WordList = `Object BasicObject Kernel Module Class String Symbol Array Hash Integer Float Numeric Range Regexp Time
		Date File IO Proc Set Enumerable Comparable Exception NilClass TrueClass FalseClass`
)

// reader adds to the table what Ruby declares by calling.
type reader struct{ syntax.TableReader }

func (r reader) Visit(b *syntax.Builder, n syntax.Node) {
	r.TableReader.Visit(b, n)
	switch n.Kind() {
	case "method":
		if d := b.Declared[n]; d.Name == "initialize" {
			d.Flags |= syntax.Constructor
		}
	case "class", "module":
		if d := b.Scope.Owner; core.Has(d.Name) {
			d.Kind = syntax.ImplDecl
		} else if n.Kind() == "module" && onlyNests(n) {
			d.Kind = syntax.ModuleDecl
		}
	case "call":
		method := n.Field("method").Text()
		for i, argument := range n.Field("arguments").Parts() {
			if argument.Kind() == "simple_symbol" && (definers.Has(method) || method == "alias_method" && i == 0) {
				d := b.DeclareAs(b.Home(), syntax.FuncDecl, strings.TrimPrefix(argument.Text(), ":"), n)
				if method == "attr_reader" || method == "attr_accessor" {
					d.NameNode = argument // these surely declare it, so its loss is followed up
				}
			}
		}
	case "alias":
		if name := n.Field("name"); name.Kind() == "simple_symbol" {
			b.DeclareAs(b.Home(), syntax.FuncDecl, name.Text()[1:], n)
		}
	}
}

// onlyNests reports whether a module is just a namespace, which any file or gem may open.
func onlyNests(module syntax.Node) bool {
	for _, n := range module.Field("body").Parts() {
		if !n.Is(lang.Owner) {
			return false
		}
	}
	return true
}

func (r reader) Use(ref *syntax.Ref) {
	r.TableReader.Use(ref)
	n := ref.Node
	if n.Parent().Is(lang.Member) && n.Fills(lang.Property) {
		n = n.Parent()
	}
	if n.Fills(lang.Object) && n.Parent().Field("method").Text() == "new" {
		ref.Call = &syntax.Call{Node: n.Parent(), Spread: true}
	}
}
