package xref

import (
	"context"
	"slices"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Revision is a named function that a change edited, in both versions. Each
// side lists its overloads.
type Revision struct {
	Before, After []Def
}

// Revisions pairs the functions of a file that have one qualified name in both
// versions, and whose lines the change touched.
func (x *Index) Revisions(f collect.File) []Revision {
	if f.Before == "" || f.After == "" || len(f.Hunks) == 0 || x.resolverOf(f.Path) == nil {
		return nil
	}
	before, after := x.parse(f.Path, f.Before), x.parse(f.Path, f.After)
	if before == nil || after == nil {
		return nil
	}
	var names []string
	byName := map[string]*Revision{}
	touched := map[string]bool{}
	for _, source := range []*Source{after, before} {
		side := func(h collect.Hunk) collect.Range {
			if source == before {
				return h.Before
			}
			return h.After
		}
		for _, d := range source.Symbols.Decls {
			if d.Kind != syntax.FuncDecl || d.Name == "" {
				continue
			}
			name := d.Qualified()
			if byName[name] == nil {
				byName[name], names = &Revision{}, append(names, name)
			}
			if r := byName[name]; source == before {
				r.Before = append(r.Before, Def{d, source})
			} else {
				r.After = append(r.After, Def{d, source})
			}
			i, _ := slices.BinarySearchFunc(f.Hunks, d.Node.Line(), func(h collect.Hunk, line int) int { return side(h).End - line })
			touched[name] = touched[name] || i < len(f.Hunks) && side(f.Hunks[i]).Overlaps(lineRange(d.Node))
		}
	}
	var revisions []Revision
	for _, name := range names {
		if r := byName[name]; touched[name] && r.Before != nil && r.After != nil {
			revisions = append(revisions, *r)
		}
	}
	return revisions
}

// Calls finds, in one scan, those calls of each function that only accepts. The
// files in parsed are already in the cache, and count against no budget.
func (x *Index) Calls(ctx context.Context, functions []Def, parsed []string, only func(function int, call *syntax.Call) bool) [][]Use {
	const every = 1 << 30
	q := x.newQuery(ctx, proofBudget, parsed...)
	subjects := make([]*subject, len(functions))
	for i, d := range functions {
		if q.sources[d.Source.Path] == nil {
			q.sources[d.Source.Path] = d.Source
		}
		subjects[i] = newSubject(Def{d.Decl, q.sources[d.Source.Path]})
		subjects[i].only = func(call *syntax.Call) bool { return only(i, call) }
	}
	q.search(subjects, quota{every, every}, false)
	calls := make([][]Use, len(functions))
	var capped []string
	for i, s := range subjects {
		if len(s.uses) > 0 && s.unparsed > 0 {
			// With one to report, finding them all is worth more time.
			q.budget, s = max(q.budget, brokenBudget/len(subjects)), newSubject(s.Def)
			s.only = subjects[i].only
			q.search([]*subject{s}, quota{every, every}, false)
		}
		if s.unparsed > 0 {
			capped = append(capped, s.names[0])
		}
		namesakes := sync.OnceValue(func() []hit {
			p := &probe{name: s.Name, resolver: s.Source.resolver, from: s.Source.Path, needs: given}
			q.scan([]*probe{p}, false)
			return p.hits
		})
		for _, use := range s.uses {
			use.Overridden = q.overriddenFor(s.Def, use, namesakes)
			calls[i] = append(calls[i], use)
		}
	}
	x.noteCapped(capped)
	x.Note(q.omitted...)
	return calls
}

// overriddenFor reports whether a method other than d may take a call that
// resolves to d: a base's overload in Java, or a subclass's override in Python.
func (q *Query) overriddenFor(d Def, use Use, namesakes func() []hit) bool {
	rules := d.Source.resolver.Rules()
	if !d.IsMember() || d.Is(syntax.Constructor) || d.Owner() == nil {
		return false
	}
	owner := Def{d.Owner(), d.Source}
	if q.steps = 0; rules.Overloads {
		return slices.ContainsFunc(q.bases(Value{Defs: []Def{owner}}), func(base Value) bool {
			v := q.Member(d.Source, base, d.Name, syntax.FuncSpace)
			return v.Kind != Missing || v.Doubt != ""
		})
	}
	if !rules.ClassBodyScope || !use.Bound {
		return false
	}
	return slices.ContainsFunc(namesakes(), func(h hit) bool {
		if !q.Mentions(h.path, "def "+d.Name) {
			return false
		}
		s := q.Load(h.path)
		return s == nil || slices.ContainsFunc(s.Symbols.Decls, func(other *syntax.Decl) bool {
			return other.Name == d.Name && other != d.Decl && other.Owner() != nil && q.derives(Def{other.Owner(), s}, owner) &&
				Misfit(other, use.Call, true) == ""
		})
	})
}
