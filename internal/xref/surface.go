package xref

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// PublicName is something that a file offers to code in other packages.
type PublicName struct {
	Name string // qualified
	Line int
	// Signature is a function's parameters and result, with no white space.
	Signature string
}

// Surface lists the public names of one version of a file. It reports false if
// the text cannot be trusted to show them all.
func (x *Index) Surface(path, text string) (names []PublicName, known bool) {
	if text == "" {
		return nil, true
	}
	if x.resolverOf(path) == nil || lang.IsTest(path) {
		return nil, false
	}
	source := x.parse(path, text)
	if source == nil || source.File.HasErrors() {
		return nil, false
	}
	for _, d := range source.Symbols.Decls {
		if !public(Def{d, source}) {
			continue
		}
		name := PublicName{Name: d.Qualified(), Line: d.Node.Line()}
		if d.Kind == syntax.FuncDecl {
			name.Signature = strings.Join(strings.Fields(d.Node.Slot(lang.Parameters).Text()+d.Node.Slot(lang.Result).Text()), "")
			name.Signature = strings.ReplaceAll(name.Signature, ",)", ")")
		}
		names = append(names, name)
	}
	return names, true
}

func public(d Def) bool {
	hidden := strings.HasPrefix(d.Name, "_") && !d.Is(syntax.Constructor) || strings.HasPrefix(d.Name, "#")
	if d.Name == "" || hidden || !nameable(d.Decl) || d.Is(syntax.Private|syntax.Internal) || inTest(d.Source, d.Node) {
		return false
	}
	if owner := d.Owner(); owner != nil && owner.Kind != syntax.ImplDecl && !public(Def{owner, d.Source}) {
		return false
	}
	if exports := d.Source.Symbols.Exports; exports != nil && len(exports.Decls) > 0 && d.Scope == d.Source.Symbols.Top {
		return slices.ContainsFunc(exports.Decls, func(e *syntax.Decl) bool {
			return e.Name == d.Name || len(e.Values) > 0 && e.Values[0] != nil && e.Values[0].LastName() == d.Name
		})
	}
	reach := d.Source.resolver.Reach(d)
	return reach.Prefix == "" && !reach.Flat
}
