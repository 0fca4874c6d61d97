package xref

import (
	"slices"

	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Meaning is what an expression in s refers to. For a resolver's use while it
// answers, since it shares the steps that are left.
func (q *Query) Meaning(s *Source, e *syntax.Expr) Value { return q.resolve(s, e) }

// Bases returns an instance of each base of a type that can add members.
func (q *Query) Bases(t Def) []Value { return q.bases(Value{Defs: []Def{t}}) }

// Overloads returns the methods that share the name of first in its class, and
// then in its bases. open says that a base which is out of sight may have more.
func (q *Query) Overloads(first Def) (all []Def, open bool) {
	for _, d := range first.Scope.Lookup(first.Name) {
		if d.Kind == syntax.FuncDecl {
			all = append(all, Def{d, first.Source})
		}
	}
	if first.Owner() == nil || first.Is(syntax.Constructor) {
		return all, false
	}
	for types, i := []Def{{first.Owner(), first.Source}}, 0; i < len(types) && i < maxDepth; i++ {
		for _, base := range q.Bases(types[i]) {
			if base.Kind != Instance {
				open = true
			} else if t := base.Defs[0]; !slices.ContainsFunc(types, t.Same) {
				types = append(types, t)
				for _, d := range Visible(t.Members.Lookup(first.Name), &syntax.Expr{Space: syntax.FuncSpace}) {
					all = append(all, Def{d, t.Source})
				}
			}
		}
	}
	return all, open
}

// picked narrows what a call's name means to the overloads that its arguments
// allow. A call that fits none may be what a change broke, so it keeps them all,
// unless a base that is out of sight may take it.
func (q *Query) picked(source *Source, call *syntax.Call, first Def) (defs []Def, rivals int) {
	q.steps = 0
	all, open := q.Overloads(first)
	if len(all) == 1 && !open {
		return all, 0
	}
	if defs = source.resolver.Pick(q, source, call, all); defs == nil && !open {
		return slices.DeleteFunc(all, func(d Def) bool { return d.Scope != first.Scope }), 0
	}
	return defs, max(0, len(defs)-1)
}

// dropUnlikely leaves out, once s has a certain caller, the calls that could as
// well be those of two or more other overloads.
func (q *Query) dropUnlikely(s *subject) {
	if s.have.callers == 0 {
		return
	}
	all := len(s.uses)
	if s.uses = slices.DeleteFunc(s.uses, func(u Use) bool { return u.rivals > 1 }); len(s.uses) < all {
		q.Omit("left out %s of %s that could go to any of several overloads", clip.Count(all-len(s.uses), "call"), s.Name)
	}
}
