package xref

import (
	"cmp"
	"context"
	"slices"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Unmet is a member that an interface, trait or abstract class requires, and the
// places that claim to implement it and do not.
type Unmet struct {
	Required Def
	// Uses has those without a doubt first. The Name of each is the type that lacks the member.
	Uses []Use
}

// pledge is a place that says that a type implements another.
type pledge struct {
	by, to Def
	source *Source
	node   syntax.Node
}

// Unmet finds the implementers that a change leaves without a required member,
// by requiring more or by writing the implementer.
func (x *Index) Unmet(ctx context.Context, files []collect.File) []Unmet {
	look, q := x.lookingQuery(ctx, files), x.provingQuery(ctx, files)
	var found []Unmet
	weigh := func(p pledge) {
		for _, required := range look.unmet(p) {
			use, ok := q.certifyUnmet(p, required, files)
			i := slices.IndexFunc(found, func(u Unmet) bool { return u.Required.Same(required) })
			if ok && i < 0 {
				found = append(found, Unmet{required, []Use{use}})
			} else if ok && !slices.ContainsFunc(found[i].Uses, func(u Use) bool { return u.Node == use.Node }) {
				found[i].Uses = append(found[i].Uses, use)
			}
		}
	}
	for f, source := range look.changedSources(files) {
		before := &Source{}
		if f.Before != "" {
			if before = x.parse(f.Path, f.Before); before == nil {
				continue
			}
		}
		for _, d := range reshaped(before, source) {
			for _, p := range look.pledgesOf(d) {
				weigh(p)
			}
			if f.Before == "" || !slices.ContainsFunc(members(d.Decl), func(m *syntax.Decl) bool { return m.Is(syntax.Required) }) {
				continue
			}
			look.budget += proofBudget
			for _, p := range q.pledgesTo(d) {
				weigh(p)
			}
		}
	}
	for _, u := range found {
		slices.SortStableFunc(u.Uses, func(a, b Use) int { return compareBools(a.Doubt != "", b.Doubt != "") })
	}
	return found
}

func members(d *syntax.Decl) []*syntax.Decl {
	if d.Members == nil {
		return nil
	}
	return d.Members.Decls
}

// reshaped lists the types and typed variables that are new in after, that
// require more, that lost a member, or whose bases changed.
func reshaped(before, after *Source) (changed []Def) {
	key := func(d *syntax.Decl) string {
		text := d.Qualified() + " " + d.Type.LastName()
		for _, base := range d.Bases {
			text += " " + base.LastName()
		}
		return text
	}
	matters := func(d *syntax.Decl) bool {
		return d.Members != nil && (d.Kind == syntax.TypeDecl || d.Kind == syntax.ImplDecl) || asserts(after, d)
	}
	old := map[string]*syntax.Decl{}
	if before.Symbols != nil {
		for _, d := range before.Symbols.Decls {
			if matters(d) {
				old[key(d)] = d
			}
		}
	}
	for _, d := range after.Symbols.Decls {
		if !matters(d) {
			continue
		}
		was := old[key(d)]
		if was == nil || slices.ContainsFunc(members(was), func(m *syntax.Decl) bool { return m.Name != "" && d.Members.Lookup(m.Name) == nil }) ||
			slices.ContainsFunc(members(d), func(m *syntax.Decl) bool {
				return m.Is(syntax.Required) && !slices.ContainsFunc(was.Members.Lookup(m.Name), func(o *syntax.Decl) bool { return o.Is(syntax.Required) })
			}) {
			changed = append(changed, Def{d, after})
		}
	}
	return changed
}

// asserts reports whether d is a variable that ties to a declared type a value
// which does not say what it implements: any in Go, or an object literal.
func asserts(s *Source, d *syntax.Decl) bool {
	if d.Kind != syntax.VarDecl || d.Type == nil || len(d.Values) != 1 || d.Values[0] == nil {
		return false
	}
	literal := d.Values[0].Op == syntax.InlineOp && d.Values[0].Node.Is(lang.Map) && !s.File.Language.Has(lang.Untyped)
	return s.resolver.Rules().ClosedWorld || literal
}

// pledgesOf returns what d promises to implement.
func (q *Query) pledgesOf(d Def) (pledges []pledge) {
	if asserts(d.Source, d.Decl) {
		q.steps = 0
		to, by := q.Instantiate(d.Source, d.Type, nil), q.evaluate(d.Source, d.Values[0])
		if to.Kind == Instance && by.Kind == Instance && to.Doubt+by.Doubt == "" && to.Defs[0].Is(syntax.Abstract) && q.whole(d.Source, d.Type, to.Defs[0]) {
			return []pledge{{by.Defs[0], to.Defs[0], d.Source, d.NameNode}}
		}
		return nil
	}
	if len(d.Bases) == 0 || d.Is(syntax.Abstract|syntax.Incomplete) || d.Source.resolver.Rules().ClosedWorld || d.Source.File.Language.Has(lang.Untyped) {
		return nil
	}
	types := q.wholeAncestry(d)
	if d.Kind == syntax.ImplDecl {
		types = types[:min(2, len(types))] // each supertrait has an impl of its own
	}
	for _, t := range types[1:] {
		if d.Source.resolver.Rules().ClassBodyScope && !t.Is(syntax.Incomplete) {
			continue // only ABCMeta minds abstract methods
		}
		pledges = append(pledges, pledge{d, t, d.Source, cmp.Or(d.NameNode, d.Node.Slot(lang.Type), d.Node)})
	}
	return pledges
}

// whole reports whether the type e requires all that t does. One derived from t,
// such as Partial<T>, has its members but may require fewer.
func (q *Query) whole(s *Source, e *syntax.Expr, t Def) bool {
	if e.Op == syntax.IndexOp {
		e = e.X
	}
	return s.resolver.Rules().ClosedWorld || q.meaning(s, e).holds(t)
}

// wholeAncestry returns t and the types whose every requirement it takes on.
func (q *Query) wholeAncestry(t Def) []Def {
	types := []Def{t}
	for i := 0; i < len(types) && i < maxDepth; i++ {
		for _, e := range types[i].Bases {
			q.steps = 0
			base := q.Instantiate(types[i].Source, e, nil)
			if base.Kind == Instance && !slices.ContainsFunc(types, base.Defs[0].Same) && q.whole(types[i].Source, e, base.Defs[0]) {
				types = append(types, base.Defs...)
			}
		}
	}
	return types
}

// pledgesTo returns the promises to implement t.
func (q *Query) pledgesTo(t Def) (pledges []pledge) {
	var candidates []Def
	rules := t.Source.resolver.Rules()
	if !rules.ClosedWorld {
		heirs, _ := q.heirs(t)
		candidates = slices.Clone(heirs)
	}
	if rules.Structural {
		paths, _ := q.sought(t.Source, t.Name, used)
		for _, p := range paths {
			if !q.Mentions(p, t.Name+" =") || q.Load(p) == nil {
				continue
			}
			for _, d := range q.Load(p).Symbols.Decls {
				if d.Type.LastName() == t.Name {
					candidates = append(candidates, Def{d, q.Load(p)})
				}
			}
		}
	}
	for _, d := range candidates {
		pledges = append(pledges, slices.DeleteFunc(q.pledgesOf(d), func(p pledge) bool { return !p.to.Same(t) })...)
	}
	return pledges
}

// unmet returns the members that a pledge requires, and that no type in sight gives.
func (q *Query) unmet(p pledge) (lacking []Def) {
	for _, required := range members(p.to.Decl) {
		if required.Is(syntax.Required) && required.Name != "" && q.gives(p, required.Name).Kind == Missing {
			lacking = append(lacking, Def{required, p.to.Source})
		}
	}
	return lacking
}

// gives looks for a member of the implementer that is more than a requirement.
func (q *Query) gives(p pledge, name string) Value {
	rules := p.source.resolver.Rules()
	if q.steps = 0; rules.ClosedWorld {
		return q.Member(p.source, Value{Kind: Instance, Defs: []Def{p.by}}, name, syntax.AnySpace)
	}
	types, all := q.Ancestry(p.by)
	if p.by.Kind == syntax.ImplDecl {
		types, all = types[:1], true
	}
	absent := Value{Kind: Missing}
	if !all {
		return Value{}
	}
	for _, t := range types {
		if slices.ContainsFunc(t.Members.Lookup(name), func(d *syntax.Decl) bool { return !d.Is(syntax.Required) || t.Same(p.by) }) ||
			t.Members != nil && t.Members.Open || t.Node.HasError() || t.Is(syntax.Decorated) && !rules.Overloads || t.Is(syntax.Conditional) ||
			t.Name != "" && len(t.Scope.Lookup(t.Name)) > 1 || (rules.Overloads || rules.BoundThis) && t.Source.resolver.Attached(q, t, name, syntax.FuncSpace).Doubt != "" {
			return Value{}
		}
	}
	return absent
}

// certifyUnmet weighs one lacking member. ok is false if it may well be there.
func (q *Query) certifyUnmet(p pledge, required Def, files []collect.File) (use Use, ok bool) {
	v := q.gives(p, required.Name)
	if v.Kind != Missing || v.Doubt != "" || required.Is(syntax.Conditional|syntax.Decorated) && !p.source.resolver.Rules().Overloads {
		return Use{}, false
	}
	// The claim is that of a use of the member on the implementer.
	v.On, v.Gaps = &Value{Kind: Instance, Defs: []Def{p.by}}, []Gap{{p.source.resolver.Home(p.by.Source, true), p.by.Qualified(), required.Name}}
	b := &Break{Name: required.Name, Gaps: v.Gaps, resolver: p.source.resolver, Word: required.Name}
	use = Use{Ref: syntax.Ref{Name: cmp.Or(p.by.Name, p.by.Receiver.LastName(), p.node.Text()), Node: p.node, Expr: &syntax.Expr{Op: syntax.InlineOp, Node: p.node}}, Source: p.source}.inPlace()
	if use.Excused || q.mayBeBuilt(b) || b.resolver.Generates(q, b) {
		return Use{}, false
	}
	use = q.certify(Claim{Use: use, Value: v, Word: required.Name, Break: b, Change: files})
	return use, !use.Excused
}

// OfPledge reports whether the claim is that a type lacks a member which it promised.
func (c *Claim) OfPledge() bool { return c.Expr.Op == syntax.InlineOp }
