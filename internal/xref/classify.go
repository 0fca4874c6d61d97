package xref

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// classify decides whether ref is a use of d.
func (q *Query) classify(d Def, source *Source, ref syntax.Ref) Use {
	use := Use{Ref: ref, Source: source, Tie: unrelated}
	rules := source.resolver.Rules()
	if rules.ByName || d.Source.byName() {
		return matchName(d, source, ref)
	}
	qualified := ref.Expr.Op == syntax.MemberOp
	isField := ref.Write || ref.Expr.Space == syntax.FieldSpace && ref.Call == nil
	if isField && d.Kind == syntax.FuncDecl || rules.Structural && rules.ClosedWorld && d.IsMember() && !qualified {
		return use
	}
	v := q.Whole(q.meaning(source, ref.Expr))
	if v.Kind == Definition && !v.holds(d) && v.Defs[0].Kind == syntax.VarDecl && ref.Call != nil {
		// A variable may hold the function, or a method taken from something unknown.
		variable := v.Defs[0]
		if held := q.Content(v).merged(); held.holds(d) {
			v = held.Doubting("it is called through a variable")
		} else if held.Kind == Unknown && variable.Local() && len(variable.Values) > 0 && variable.Values[0].LastName() == d.Name {
			v, qualified = Value{}, true
		}
	}
	if d.Is(syntax.Constructor) && ref.Name != d.Name {
		if ref.Call == nil {
			return use
		}
		if v.Kind == Definition {
			if v = q.constructorOf(source, v); !v.holds(d) {
				return use
			}
		}
	}
	if rules.Overloads && d.Kind == syntax.FuncDecl && ref.Call == nil && !ref.Import && len(v.Defs) > 1 {
		use.rivals = len(v.Defs) - 1 // a method reference
	}
	if rules.Overloads && ref.Call != nil && d.Kind == syntax.FuncDecl {
		// Whatever the receiver is, d's own class must pick d for these arguments.
		if own, _ := q.picked(source, ref.Call, d); !slices.ContainsFunc(own, d.Same) {
			return use
		}
		if v.Kind == Definition && v.Defs[0].Kind == syntax.FuncDecl {
			if v.Defs, use.rivals = q.picked(source, ref.Call, v.Defs[0]); v.Defs == nil {
				return use
			}
		}
	}
	use.Doubt, use.Bound = v.Doubt, isBound(source, ref, v)
	switch {
	case v.holds(d):
		if use.Tie = Direct; use.rivals > 0 {
			use.Tie, use.Doubt = Dispatch, "another overload may take the call"
		}
	case !rules.Dynamic && Misfit(d.Decl, ref.Call, true) != "" && Misfit(d.Decl, ref.Call, false) != "":
		return use
	case q.dispatches(d, ref, v):
		use.Tie, use.Doubt = Dispatch, "the receiver may be of another type"
	case v.Lost && v.Kind != Definition && (qualified || !d.IsMember() || d.Is(syntax.Constructor)),
		(v.Kind == Unknown || v.Kind == Null || v.Partial) && qualified && ref.Call != nil && (d.IsMember() || d.Local()) && !d.Is(syntax.Constructor):
		if qualified && !plausible(d, source, ref) {
			return use
		}
		use.Tie, use.Doubt = ByName, onlyName
	default:
		return use
	}
	return use.inPlace()
}

// plausible rules out a match by a name that the language's own collections and
// streams have too, unless something ties the file to d's type.
func plausible(d Def, source *Source, ref syntax.Ref) bool {
	const everyday WordList = `add append clear close contains copy delete extend filter find get has insert is_empty items iter join
		keys len length map next pop push put remove replace set size sort split toString update values write Close String`
	owner, receiver := d.ownerName(), ref.Expr.X.LastName()
	return !everyday.Has(d.Name) || source.Path == d.Source.Path || HasWord(source.File.Text, owner) ||
		len(receiver) > 2 && owner != "" && (related(receiver, owner) || related(owner, receiver))
}

// related reports whether name holds part, whatever their case and underscores.
func related(part, name string) bool {
	plain := func(s string) string { return strings.ToLower(strings.ReplaceAll(s, "_", "")) }
	return strings.Contains(plain(name), plain(part))
}

// dispatches reports whether a reference that resolved to v may reach the method d as it runs.
func (q *Query) dispatches(d Def, ref syntax.Ref, v Value) bool {
	if !d.IsMember() || d.Is(syntax.Constructor|syntax.Static) || v.On == nil || v.On.Kind != Instance ||
		v.Kind != Definition && v.Kind != Missing || ref.Expr.X != nil && ref.Expr.X.Op == syntax.SuperOp {
		return false
	}
	receiver := v.On.Defs[0]
	if block := d.Owner(); block != nil && block.Kind == syntax.ImplDecl {
		return block.Bases != nil && q.meaning(d.Source, &syntax.Expr{Op: syntax.NewOp, X: block.Bases[0]}).isInstanceOf(receiver)
	}
	owner, ok := q.ownerOf(d)
	rules := d.Source.resolver.Rules()
	switch {
	case !ok:
		return false
	case rules.Structural && v.Kind == Definition && (receiver.Is(syntax.Abstract) || receiver.Node.Is(lang.ObjectType)):
		return q.derives(owner, receiver) || q.implements(owner, receiver)
	case rules.ClosedWorld:
		return v.Kind == Definition && v.Defs[0].Is(syntax.Abstract) && q.implements(owner, Def{v.Defs[0].Owner(), v.Defs[0].Source})
	}
	return q.derives(owner, receiver) || d.Is(syntax.Abstract) && v.Kind == Definition && q.derives(receiver, owner)
}

func (v Value) isInstanceOf(t Def) bool { return v.Kind == Instance && v.Defs[0].Same(t) }

// implements reports whether t has every method that the interface declares itself.
func (q *Query) implements(t, iface Def) bool {
	if iface.Decl == nil || iface.Members == nil {
		return false
	}
	for _, method := range iface.Members.Decls {
		q.steps = 0
		if method.Kind != syntax.FuncDecl {
			continue
		}
		v := q.Member(t.Source, Value{Kind: Instance, Defs: []Def{t}}, method.Name, syntax.AnySpace)
		if v.Kind == Missing && v.Doubt == "" || v.Kind == Missing && t.Kind == syntax.ObjectDecl {
			return false
		}
	}
	return true
}

func inTest(s *Source, n syntax.Node) bool { return lang.IsTest(s.Path) || s.File.InTest(n.Line()) }
