package golang

import (
	"go/token"
	"slices"

	"github.com/tracecheck/tracecheck/internal/syntax"
)

// parameter is one entry of a list of parameters or results. Its name or its type may be absent.
type parameter struct{ name, kind, group syntax.Node }

// parameters reads a list by Go's rule that all its entries have names, or none.
// The grammar takes the first names of a long group for types, and the types in
// (int, map[K]V) for names.
func parameters(list syntax.Node) (all []parameter) {
	for _, group := range list.Parts() {
		if !group.Field("name").Ok() {
			all = append(all, parameter{kind: group.Field("type"), group: group})
		}
		for name := range group.Fields("name") {
			if name.Named() {
				all = append(all, parameter{name, group.Field("type"), group})
			}
		}
	}
	named := len(all) > 0 && all[len(all)-1].name.Ok() && !slices.ContainsFunc(all, func(p parameter) bool { return isKeyword(p.name) })
	for i, p := range slices.Backward(all) {
		switch {
		case named && !p.name.Ok():
			all[i] = parameter{p.kind, all[i+1].kind, all[i+1].group}
		case !named && p.name.Ok():
			all[i] = parameter{group: p.group}
		}
	}
	return all
}

// isKeyword reports whether the grammar took the start of a type for a name.
func isKeyword(name syntax.Node) bool { return token.IsKeyword(name.Text()) }
