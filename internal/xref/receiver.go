package xref

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// otherReceiver asks whether the receiver may be of another type than it seems,
// in a language where that depends on how the code runs.
func (q *Query) otherReceiver(c *Claim) string {
	if !c.OfMember() || !c.Source.resolver.Rules().Dynamic || c.Expr.Op != syntax.MemberOp {
		return ""
	}
	return q.Ask(c, (*Query).handled, (*Query).handedOver, (*Query).subtype, (*Query).reassigned, (*Query).lent)
}

// subtype asks whether the receiver may be of a derived type, for which the use works.
func (q *Query) subtype(c *Claim) string {
	t := c.Value.On.Defs[0]
	if checked(c) && !c.New || t.Kind != syntax.TypeDecl || q.constructed(c) || c.Value.On.Kind == Definition && !onSelf(c) && !isVariable(c.Source, c.Expr.X) {
		return ""
	}
	heirs, all := q.heirs(t)
	why := ""
	if !all {
		why = "not every subclass of " + t.Name + " is known"
	}
	for _, heir := range heirs {
		q.steps = 0
		switch v := q.Member(c.Source, Value{Kind: Instance, Defs: []Def{heir}}, c.Word, syntax.AnySpace); {
		case checked(c):
			if v.Kind == Definition && (c.Absent() || fitsAny(v.Defs, c.Call, c.Bound)) {
				return "a test of its type may have narrowed the receiver to " + heir.Name
			}
		case v.Kind == Definition && (c.Absent() || fitsAny(v.Defs, c.Call, c.Bound)):
			return Works
		case c.Absent() && (v.Kind != Missing || v.Doubt != "") && c.New:
			return Works
		case c.Absent() && (v.Kind != Missing || v.Doubt != ""):
			why = cmp.Or(why, "the subclass "+heir.Name+" may provide it")
		}
	}
	meantAsBase := t.Is(syntax.Incomplete) || ContainsAny(t.Name, "Mixin", "MixIn", "Base", "Abstract")
	if c.New && c.Absent() && onSelf(c) && !checked(c) && (meantAsBase || q.passedOn(c, t) || slices.ContainsFunc(heirs, func(heir Def) bool { return q.passedOn(c, heir) })) {
		return cmp.Or(why, "a subclass out of sight may provide it")
	}
	return why
}

// passedOn reports whether the class t is listed or is an argument of a call, so
// that running code may derive another from it.
func (q *Query) passedOn(c *Claim, t Def) bool {
	paths, _ := q.Naming(c, t.Name)
	return slices.ContainsFunc(paths, func(p string) bool {
		text, _ := q.Text(p) // the scan has read it
		if !ContainsAny(text, t.Name+")", t.Name+",", t.Name+"]") || q.Load(p) == nil {
			return false
		}
		return slices.ContainsFunc(q.Load(p).Symbols.RefsTo(t.Name), func(ref syntax.Ref) bool {
			list := ref.Node.Parent()
			if list.Is(lang.Tuple, lang.List) {
				if list = list.Parent(); list.Is(lang.Assignment, lang.Variable, lang.Loop) {
					return true
				}
			}
			callee := list.Parent().Slot(lang.Callee).Text()
			return list.Fills(lang.Arguments) && (callee == "type" || !soundsLikeGuard(callee) && !ContainsAny(callee, "assert", "expect", "raises"))
		})
	})
}

// onSelf reports whether the receiver is the object or class whose method holds the use.
func onSelf(c *Claim) bool {
	x := c.Expr.X
	if x == nil || x.Op != syntax.NameOp {
		return x != nil && x.Op == syntax.SelfOp
	}
	decls := visibleDecls(c.Source, x)
	return decls != nil && decls[0].Kind == syntax.VarDecl && decls[0].Is(syntax.Receiver)
}

// constructed reports whether the receiver is made in sight, so that its type is exact.
func (q *Query) constructed(c *Claim) bool {
	makes := func(e *syntax.Expr) bool {
		if e == nil || e.Op != syntax.CallOp {
			return e != nil && e.Op == syntax.NewOp && e.X.Node.Is(lang.Call)
		}
		v := q.meaning(c.Source, e.X)
		return v.Kind == Definition && v.Defs[0].Kind == syntax.TypeDecl
	}
	x := c.Expr.X
	if x == nil || x.Op != syntax.NameOp {
		return makes(x)
	}
	decls := visibleDecls(c.Source, x)
	return len(decls) == 1 && decls[0].Kind == syntax.VarDecl && len(decls[0].Values) > 0 &&
		!slices.ContainsFunc(decls[0].Values, func(e *syntax.Expr) bool { return !makes(e) })
}

// reassigned asks whether other code puts something else in the field or the
// module's variable that holds the receiver.
func (q *Query) reassigned(c *Claim) string {
	if !c.New || checked(c) || c.Expr.X == nil {
		return ""
	}
	holder := q.meaning(c.Source, c.Expr.X)
	if holder.Kind != Definition || holder.Defs[0].Kind != syntax.VarDecl || holder.Defs[0].Local() || holder.Defs[0].Type != nil {
		return ""
	}
	d, about := holder.Defs[0], *c
	about.Word = d.Name
	rivals := q.Rivals(&about)
	for _, write := range rivals.writes {
		if v := q.meaning(write.Source, write.Expr); !v.holds(d) || d.Owner() == nil || !d.Owner().Node.Contains(write.Node) {
			if v.Kind != Definition || v.holds(d) || d.Owner() != nil && v.On != nil && len(v.On.Defs) > 0 && q.derives(v.On.Defs[0], Def{d.Owner(), d.Source}) {
				return write.Source.Path + " may put something else in " + d.Name
			}
		}
	}
	return rivals.unseen
}

// handled asks whether the function tests the receiver's type, or hands it to
// code that may give it members, on the way to the use.
func (q *Query) handled(c *Claim) string {
	receiver := c.Node.Parent().Slot(lang.Object)
	for receiver.Is(lang.Parentheses, lang.Transparent) {
		receiver = receiver.Part(0)
	}
	if !receiver.Ok() {
		return ""
	}
	region, end := c.Source.File.Root(), c.Node
	for n := c.Node; n.Ok(); n = n.Parent() {
		if n.Is(lang.Function) {
			region = n
		}
		if end == c.Node && n.Parent().Is(lang.Block) {
			end = n
		}
	}
	why := ""
	region.Walk(func(n syntax.Node) bool {
		if why != "" || n.StartByte() >= end.EndByte() {
			return false
		}
		if n != receiver && n.Text() == receiver.Text() && !n.Fills(lang.Property) {
			why = q.handling(c, n)
		}
		return true
	})
	return why
}

// handling says what one mention of the receiver may do to it.
func (q *Query) handling(c *Claim, n syntax.Node) string {
	const narrowed = "a test of the receiver's type may narrow it"
	parent := n.Parent()
	switch {
	case parent.Is(lang.Binary) && parent.Slot(lang.Operator).Text() == "instanceof",
		parent.Is(lang.Switch), parent.Is(lang.Parentheses) && parent.Parent().Is(lang.Switch),
		parent.Is(lang.Member) && (soundsLikeGuard(parent.Slot(lang.Property).Text()) || ContainsAny(parent.Text(), "__class__", ".constructor")):
		return narrowed
	}
	callee := takerOf(n)
	if !callee.Ok() {
		return ""
	}
	switch v, name := q.taker(c.Source, callee); {
	case v.Kind == Definition:
		for _, d := range v.Defs {
			header, _, _ := strings.Cut(d.Node.Text(), "{\n")
			if ContainsAny(header, "TypeGuard", "TypeIs", "asserts ") || HasWord(header, "is") && soundsLikeGuard(d.Name) || predicate(d) {
				return narrowed
			}
		}
		if !checked(c) && c.Absent() && q.Widens(v) {
			return name + " may give the receiver members"
		}
		if !checked(c) && soundsLikeGuard(name) {
			return narrowed
		}
	case inspecting.Has(name):
	case soundsLikeGuard(name) || c.New && checked(c) && !callee.Parent().Parent().Is(lang.ExpressionStatement, lang.Declaration):
		return narrowed
	case c.New && c.Absent() && !checked(c):
		return name + " may give the receiver members"
	}
	return ""
}

// predicate reports whether a function's result is declared as "x is T".
func predicate(d Def) bool {
	return HasWord(cmp.Or(d.Node.Slot(lang.Result), d.Node.Slot(lang.Value).Slot(lang.Result)).Text(), "is")
}

func soundsLikeGuard(name string) bool {
	words := lang.Words(name)
	return len(words) > 0 && WordList("is has can assert ensure isinstance issubclass hasattr getattr type instance").Has(words[0])
}
