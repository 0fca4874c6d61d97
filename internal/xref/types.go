package xref

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// maxInferred is how many assignments or returns a type is inferred from.
const maxInferred = 8

// Content replaces a variable, a property or an object by what it holds.
func (q *Query) Content(v Value) Value {
	if v.Kind != Definition {
		return v
	}
	var arms []Value
	var same []Def
	for _, d := range v.Defs {
		switch {
		case d.Kind == syntax.ObjectDecl:
			arms = append(arms, Value{Kind: Instance, Defs: []Def{d}})
		case d.Is(syntax.Property) && d.Source.resolver.Rules().ClassBodyScope && (v.On == nil || v.On.Kind != Instance):
			arms = append(arms, Value{}) // the property itself, and not its value
		case d.Kind == syntax.VarDecl, d.Is(syntax.Property) && len(d.Params) <= 1 && (d.Type != nil || d.Values != nil):
			arms = append(arms, q.held(d, v.On))
		case !d.Is(syntax.Property):
			same = append(same, d)
		}
	}
	if len(same) == len(v.Defs) {
		return v
	}
	if same != nil {
		arms = append(arms, Defined(same...))
	}
	if v.Partial {
		arms = append(arms, Value{})
	}
	return oneOf(arms).Doubting(v.Doubt)
}

// held is what a variable holds or a function returns. on gives type arguments.
func (q *Query) held(d Def, on *Value) Value {
	if d.Kind == syntax.VarDecl && d.Is(syntax.Receiver) {
		method := d.Scope.Owner
		class := []Def{{method.Owner(), d.Source}}
		if method.Is(syntax.Receiver) || method.Name == "__new__" {
			return Defined(class...)
		}
		return Value{Kind: Instance, Defs: class}
	}
	if d.Type != nil && on != nil && len(on.Args) > 0 && !q.exact {
		return q.Instantiate(d.Source, d.Type, on)
	}
	if v, ok := q.contents[d]; ok {
		return v
	}
	q.contents[d] = Value{Kind: Null} // what a cycle adds
	var v Value
	if d.Type != nil {
		v = q.Instantiate(d.Source, d.Type, nil)
	} else if len(d.Values) > 0 {
		arms := make([]Value, min(len(d.Values), maxInferred+1))
		for i := range min(len(d.Values), maxInferred) {
			arms[i] = q.evaluate(d.Source, d.Values[i])
		}
		v = oneOf(arms)
	}
	if v.Kind == Missing || q.exact && uncertain(d) {
		v = Value{}
	}
	if d.Is(syntax.Undescribed) {
		v = v.Doubting("the declared type of " + d.Name + " may allow it")
	}
	if d.Kind == syntax.FuncDecl && d.Is(syntax.Decorated) && d.Source.resolver.Rules().Dynamic {
		v = v.Doubting("a decorator may change what " + d.Name + " returns")
	}
	q.contents[d] = v
	return v
}

// uncertain reports whether what d holds or returns may not be what its
// declaration suggests.
func uncertain(d Def) bool {
	rules := d.Source.resolver.Rules()
	switch {
	case !rules.Dynamic:
		return d.Is(syntax.Async)
	case d.Kind == syntax.FuncDecl:
		return d.Type == nil || d.Is(syntax.Async) && rules.ClassBodyScope && !d.Is(syntax.Property)
	case !rules.ClassBodyScope:
		return false
	case d.Type != nil:
		return d.Local() && len(d.Values) > 1 // nothing holds a new value to the annotation
	}
	// What a class's body assigns may be a descriptor, or become a member of an enum.
	return d.Owner() != nil && d.Source.Symbols.ScopeAt(d.Node) == d.Scope
}

// Instantiate is a value of the type e. on gives the arguments for type parameters.
func (q *Query) Instantiate(s *Source, e *syntax.Expr, on *Value) Value {
	if q.steps++; e == nil || q.depth > maxDepth || q.steps > maxSteps {
		return Value{}
	}
	q.depth++
	defer func() { q.depth-- }()
	describe := func(arg *syntax.Expr) Value { return q.Instantiate(s, arg, on) }
	var args []Value
	switch e.Op {
	case syntax.TupleOp, syntax.EitherOp:
		return combine(e, describe)
	case syntax.IndexOp:
		args = combine(e, describe).Args
		if e.X == nil && len(args) == 0 {
			return Value{}
		} else if e.X == nil {
			return Value{Kind: Foreign, Args: args}
		}
		e = e.X
	}
	rules := s.resolver.Rules()
	return q.resolve(s, e).each(func(t Value) Value {
		switch {
		case t.Kind == Foreign && rules.Transparent.Has(t.Name) && len(args) > 0:
			if q.exact && !rules.Dynamic || strings.EqualFold(t.Name, "type") {
				return args[0].Doubting(t.Name + " has members of its own")
			}
			return args[0]
		case t.Kind == Foreign && !rules.Opaque.Has(t.Name):
			return Value{Kind: Foreign, Name: t.Name, Args: args, On: t.On}
		case t.Kind == Instance, t.Kind == Null:
			return t
		case t.Kind == IsModule:
			t = q.Whole(t)
		}
		if t.Kind != Definition {
			return Value{}
		}
		return q.instanceOf(t.Defs, args, on)
	})
}

func (q *Query) instanceOf(types []Def, args []Value, on *Value) Value {
	switch d := types[0]; d.Kind {
	case syntax.AliasDecl:
		return q.Instantiate(d.Source, d.Type, &Value{Args: args})
	case syntax.TypeParamDecl:
		ofType := d.Scope.Kind != syntax.FuncScope || d.Scope.Owner.Receiver != nil
		if ofType && !q.exact && on != nil && d.Index < len(on.Args) {
			return on.Args[d.Index]
		}
		if bound := q.Instantiate(d.Source, d.Type, nil); bound.Kind == Instance || bound.Kind == Either {
			return bound.Doubting("its type is a type parameter")
		}
		return Value{}
	case syntax.VarDecl:
		if held := q.Content(Defined(d)); held.Kind == Definition && held.Defs[0].Kind == syntax.TypeDecl {
			return Value{Kind: Instance, Defs: held.Defs, Args: args, Doubt: held.Doubt}
		}
		return Value{}
	case syntax.FuncDecl:
		if d.Is(syntax.Abstract) {
			return Defined(d) // a function type
		}
	}
	return Value{Kind: Instance, Defs: types, Args: args}
}

// Whole is the value that has replaced a CommonJS module's exports, if any.
func (q *Query) Whole(v Value) Value {
	if v.Kind != IsModule || v.Module.Inline != nil {
		return v
	}
	if r := q.resolverOf(v.Module.Path); r != nil && r.Rules().WholeExports {
		if s := q.Load(v.Module.Path); s != nil && s.Symbols.Exports.Lookup(syntax.WholeExport) != nil {
			return q.InFile(s, s.Symbols.Exports, syntax.WholeExport, syntax.AnySpace).Doubting(v.Doubt)
		}
	}
	return v
}

// result is what calling callee from s yields.
func (q *Query) result(s *Source, callee Value) Value {
	rules := s.resolver.Rules()
	switch callee = q.Whole(callee); callee.Kind {
	case Foreign:
		switch on := callee.On; {
		case q.exact:
		case on != nil && len(on.Args) > 0 && rules.Peeling.Has(callee.Name):
			return unwrap(*on)
		case on != nil && len(on.Args) > 0 && rules.Keeping.Has(callee.Name):
			return *on
		case rules.ClosedWorld && (on == nil || len(on.Args) == 0 && !rules.Generic.Has(on.Name)), rules.Dynamic && Capitalised(callee.Name):
			return Value{Kind: Foreign}
		}
	case Instance:
		if d := callee.Defs[0]; d.Kind == syntax.TypeDecl && d.Type != nil {
			return q.result(s, q.Underlying(callee))
		}
	case Definition:
		var arms []Value
		if q.exact && rules.Overloads && callee.Defs[0].Kind == syntax.FuncDecl {
			var open bool
			if callee.Defs, open = q.Overloads(callee.Defs[0]); open || callee.On == nil || len(q.bases(*callee.On)) > 1 {
				return Value{}
			}
		}
		if q.exact && len(callee.Defs) > maxAlternatives {
			return Value{}
		}
		for _, d := range callee.Defs[:min(len(callee.Defs), maxAlternatives)] {
			switch {
			case d.Kind == syntax.FuncDecl:
				arms = append(arms, q.held(d, callee.On))
			case d.Kind == syntax.TypeDecl && d.Node.Is(lang.Variant):
				arms = append(arms, Value{Kind: Instance, Defs: []Def{{d.Owner(), d.Source}}})
			default:
				arms = append(arms, q.instanceOf([]Def{d}, nil, nil))
			}
		}
		return oneOf(arms)
	}
	return Value{}
}

// Capitalised reports whether name starts with an ASCII capital.
func Capitalised(name string) bool { return name != "" && 'A' <= name[0] && name[0] <= 'Z' }

// Underlying is what an instance of a Go type such as `type List []Item` is made of.
func (q *Query) Underlying(v Value) Value {
	return q.Instantiate(v.Defs[0].Source, v.Defs[0].Type, &v)
}

// element is what indexing or iterating v yields.
func (q *Query) element(v Value) Value {
	switch {
	case v.Kind == Definition:
		return v // given its type arguments
	case v.Kind == Instance && v.Defs[0].Kind == syntax.TypeDecl && v.Defs[0].Type != nil:
		if v = q.Underlying(v); v.Kind != Foreign {
			return Value{}
		}
	case v.Kind != Foreign:
		return Value{}
	}
	const lists WordList = "list List Sequence Iterable set Set Array ReadonlyArray Vec"
	if q.exact && v.Name != "" && (!lists.Has(v.Name) || len(v.Args) != 1) {
		return Value{}
	}
	switch len(v.Args) {
	case 0:
		return Value{}
	case 1:
		return v.Args[0]
	}
	if v.Name == "Record" {
		return v.Args[1]
	}
	return v.Args[len(v.Args)-1].Doubting("it may be a key and not a value")
}

// part is the value at index among those that v yields.
func part(s *Source, v Value, index int) Value {
	switch {
	case v.Kind == Tuple && index < len(v.Args):
		return v.Args[index]
	case s.resolver.Rules().ClosedWorld && (index == 0 || v.Kind == Foreign && len(v.Args) == 0):
		return v // as in Go's `v, ok := m[key]`
	}
	return Value{}
}

// unwrapped is what awaiting v, or taking its option or result off, yields.
func (q *Query) unwrapped(v Value) Value {
	if q.exact && (v.Kind != Foreign || !WordList("Promise Option Result").Has(v.Name)) {
		return Value{}
	}
	return unwrap(v)
}

// unwrap takes off a promise, an option, a result or a map.
func unwrap(v Value) Value {
	const keyed WordList = "Map HashMap BTreeMap FxHashMap IndexMap TreeMap WeakMap ConcurrentMap Dict dict Mapping Coroutine"
	switch {
	case v.Kind != Foreign:
		return v
	case len(v.Args) == 0:
		return Value{}
	case keyed.Has(v.Name):
		return v.Args[len(v.Args)-1]
	}
	return v.Args[0]
}

// self is the object that `this` or `self` stands for, or the type that `Self` does.
func (q *Query) self(s *Source, e *syntax.Expr) Value {
	scope := s.Symbols.ScopeAt(e.Node)
	if s.resolver.Rules().BoundThis {
		if declared := q.name(s, &syntax.Expr{Name: "this", Node: e.Node}); declared.Kind == Definition {
			return q.Content(declared)
		}
		owner := scope.This()
		if owner == nil {
			return Value{}
		}
		v := Value{Kind: Instance, Defs: []Def{{owner, s}}}
		if owner.Kind != syntax.TypeDecl {
			v.Doubt = "`this` depends on how the function is called"
		}
		return v
	}
	for ; scope != nil; scope = scope.Parent {
		if scope.Kind != syntax.MemberScope {
			continue
		}
		v := Value{Kind: Instance, Defs: []Def{{scope.Owner, s}}}
		if scope.Owner.Receiver != nil {
			v = q.Instantiate(s, scope.Owner.Receiver, nil)
		}
		if v.Kind == Instance && e.Space == syntax.TypeSpace {
			v.Kind = Definition
		}
		return v
	}
	return Value{}
}

// super is an instance of the enclosing class's bases.
func (q *Query) super(s *Source, e *syntax.Expr) Value {
	for scope := s.Symbols.ScopeAt(e.Node); scope != nil; scope = scope.Parent {
		if scope.Kind == syntax.MemberScope && scope.Owner.Kind == syntax.TypeDecl {
			v := oneOf(q.bases(Value{Defs: []Def{{scope.Owner, s}}}))
			if s.resolver.Rules().ClassBodyScope {
				return v.Doubting("super() follows the order of a subclass's bases")
			}
			return v
		}
	}
	return Value{}
}

// bases returns an instance of each base of the type of v that can add members.
func (q *Query) bases(v Value) []Value {
	var bases []Value
	for _, d := range v.Defs {
		for _, e := range d.Bases {
			base := q.Instantiate(d.Source, e, &v)
			if !isInert(base, d.Source.resolver.Rules()) {
				bases = append(bases, base)
			}
		}
	}
	return bases
}

// isInert reports whether a base type adds no member of note.
func isInert(base Value, rules *Rules) bool {
	home := base.On
	for home != nil && home.On != nil {
		home = home.On
	}
	return base.Kind == Foreign && rules.InertBases.Has(base.Name) && (home == nil || rules.InertHomes == "" || rules.InertHomes.Has(home.Name))
}

// derives reports whether t is ancestor or inherits from it.
func (q *Query) derives(t, ancestor Def) bool {
	for seen, i := []Def{t}, 0; i < len(seen) && i < maxDepth; i++ {
		if seen[i].Same(ancestor) {
			return true
		}
		q.steps = 0
		for _, base := range q.bases(Value{Defs: seen[i : i+1]}) {
			if base.Kind == Instance && !slices.ContainsFunc(seen, base.Defs[0].Same) {
				seen = append(seen, base.Defs...)
			}
		}
	}
	return false
}

// ownerOf is the type that d is a member of.
func (q *Query) ownerOf(d Def) (Def, bool) {
	receiver := d.Receiver
	if owner := d.Owner(); owner != nil && owner.Receiver == nil {
		return Def{owner, d.Source}, d.IsMember()
	} else if owner != nil {
		receiver = owner.Receiver
	}
	q.steps = 0
	if v := q.Instantiate(d.Source, receiver, nil); v.Kind == Instance {
		return v.Defs[0], true
	}
	return Def{}, false
}
