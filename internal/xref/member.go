package xref

import (
	"slices"
	"strconv"

	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Member looks name up on a module, a type or an instance.
func (q *Query) Member(from *Source, on Value, name string, space syntax.Space) Value {
	return on.each(func(on Value) Value {
		switch on.Kind {
		case IsModule:
			if on.Module.Inline != nil && !from.resolver.Rules().SealedModules {
				if s := q.Load(on.Module.Path); s != nil {
					return q.InFile(s, on.Module.Inline.Members, name, space).Doubting("a namespace may be continued elsewhere")
				}
			}
			return from.resolver.InModule(q, from, on.Module, name, space)
		case Foreign:
			v := Value{Kind: Foreign, Name: name, On: &on}
			if on.isAbsentModule() {
				v.Gaps = on.Gaps
			}
			return v
		case Missing:
			if on.isAbsentModule() {
				return on
			}
			return Value{}
		case Definition:
			if d := on.Defs[0]; d.Kind == syntax.AliasDecl || d.Kind == syntax.TypeParamDecl {
				if on = q.instanceOf(on.Defs, nil, nil); on.Kind != Instance {
					return Value{}
				}
				on.Kind = Definition
			}
		case Tuple:
			if index, err := strconv.Atoi(name); err == nil {
				return part(from, on, index)
			}
			return Value{}
		case Instance:
		default:
			return Value{Lost: on.Lost}
		}
		v := q.InType(from, on, name, space)
		if v.Kind == Missing {
			v.Name = ""
		}
		if v.On == nil || len(v.On.Args) == 0 {
			v.On = &on
		} else {
			v.On = &Value{Kind: on.Kind, Defs: on.Defs, Args: v.On.Args} // those of the base that declares it
		}
		return v.Doubting(on.Doubt)
	}).merged()
}

func (v Value) isAbsentModule() bool { return len(v.Gaps) > 0 && v.Gaps[0].Name == "" }

// InType looks name up in the type of on, and then in its bases.
func (q *Query) InType(from *Source, on Value, name string, space syntax.Space) Value {
	absent := Value{Kind: Missing}
	for _, t := range on.Defs {
		if decls := Visible(t.Members.Lookup(name), &syntax.Expr{Space: space}); len(decls) > 0 {
			return q.Declared(t.Source, decls)
		}
		if t.Kind == syntax.FuncDecl && t.Members == nil {
			return Value{Kind: Foreign, Name: name}
		}
		key := Lookup{t.Source.Path, t.Members, name}
		if q.Active[key] && t.Members != nil {
			return absent
		}
		q.Active[key] = true
		defer delete(q.Active, key)
		v := t.Source.resolver.Attached(q, t, name, space)
		if v.Found() {
			return v
		}
		absent.absorb(v, "")
		if t.Name != "" {
			absent.Gaps = append(absent.Gaps, Gap{t.Source.resolver.Home(t.Source, true), t.Qualified(), name})
		}
		switch {
		case t.Members != nil && t.Members.Open, t.Kind != syntax.TypeDecl:
			absent = absent.Doubting("members may be added to " + t.Name + " elsewhere")
		case t.Is(syntax.Decorated) && !t.Source.resolver.Rules().Overloads:
			absent = absent.Doubting("a decorator or macro may add members to " + t.Name)
		case t.Name != "" && t.Source.resolver.Rules().BoundThis && len(t.Scope.Lookup(t.Name)) > len(on.Defs):
			absent = absent.Doubting("another declaration of " + t.Name + " may add it")
		case t.Node.HasError():
			absent = absent.Doubting(t.Source.Path + " has a syntax error")
		}
	}
	bases := q.bases(on)
	for i, base := range bases {
		v := q.Member(from, base, name, space)
		if !v.Found() {
			absent.absorb(v, "a base type outside the repository may provide it")
			continue
		}
		rules := from.resolver.Rules()
		if rules.ClassBodyScope {
			v = v.Doubting(absent.Doubt) // an earlier base wins
		}
		// What a base only inherits may yield to a later base, and Go picks the shallowest.
		inherited := len(v.Defs) > 0 && len(base.Defs) > 0 && v.Defs[0].ownerName() != base.Defs[0].Name
		if q.Thorough && (inherited && (rules.ClassBodyScope || rules.ClosedWorld) || rules.BoundThis) {
			for j, other := range bases {
				if rival := q.Member(from, other, name, space); j != i && (rival.Kind != Missing || rival.Doubt != "") && (j > i || rules.ClosedWorld) &&
					!slices.EqualFunc(rival.Defs, v.Defs, Def.Same) && (!rules.BoundThis || on.Defs[0].Is(syntax.Abstract)) {
					return v.Doubting("another base type may provide it")
				}
			}
		}
		return v
	}
	return absent
}

// constructorOf is what runs when the type that v means is called.
func (q *Query) constructorOf(from *Source, v Value) Value {
	name := from.resolver.Rules().Constructor
	if v.Kind != Definition || v.Defs[0].Kind != syntax.TypeDecl || name == "" {
		return Value{}
	}
	if v.Defs[0].Is(syntax.Decorated) || v.Defs[0].Members.Lookup("__new__") != nil {
		v = v.Doubting("the class may be constructed in another way")
	}
	if v.Defs[0].Members.Lookup(name) == nil {
		if from.resolver.Rules().Overloads {
			return Value{}
		}
		v = v.Doubting("the constructor is inherited")
	}
	v.Kind = Instance
	return q.Member(from, v, name, syntax.AnySpace)
}
