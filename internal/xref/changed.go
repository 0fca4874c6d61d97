package xref

import (
	"context"
	"slices"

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
		r := byName[name]
		if r.Before == nil {
			r.Before = impliedConstructor(before, r.After[0])
		}
		if touched[name] && r.Before != nil && r.After != nil {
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
		if len(s.uses) > 0 && s.unread() > 0 {
			// With one to report, finding them all is worth more time.
			q.budget, s = max(q.budget, brokenBudget/len(subjects)), newSubject(s.Def)
			s.only = subjects[i].only
			q.search([]*subject{s}, quota{every, every}, false)
		}
		if s.unread() > 0 {
			capped = append(capped, s.names[0])
		}
		calls[i] = s.uses
	}
	x.noteCapped(capped)
	x.Note(q.omitted...)
	return calls
}

// impliedConstructor stands for the one with no parameters that a class had
// before it declared d, if it had no other.
func impliedConstructor(before *Source, d Def) []Def {
	if !d.Is(syntax.Constructor) || d.Owner() == nil {
		return nil
	}
	for _, class := range before.Symbols.Decls {
		if class.Kind == syntax.TypeDecl && class.Members != nil && !class.Members.Open && class.Qualified() == d.Owner().Qualified() {
			return []Def{{&syntax.Decl{Name: d.Name, Kind: syntax.FuncDecl, Flags: syntax.Constructor, Node: class.NameNode, Scope: class.Members}, before}}
		}
	}
	return nil
}
