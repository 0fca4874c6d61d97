package xref

import (
	"cmp"
	"slices"
)

// ValueKind is the sort of a [Value].
type ValueKind uint8

// The sorts of value.
const (
	Unknown    ValueKind = iota
	Null                 // has no members, and gives way to any alternative
	Foreign              // the language's own, or from outside the repository
	Missing              // not where the code looks for it
	IsModule             // a module or package of the repository
	Definition           // a function, type or variable itself
	Instance             // a value of the type in defs
	Tuple                // args in order
	Either               // one of args
)

// Value is what an expression stands for.
type Value struct {
	Kind ValueKind
	// Defs holds more than one for overloads and alternatives.
	Defs   []Def
	Module Module
	// Name is what a foreign thing is called.
	Name string
	// Args holds type arguments, or the parts of a tuple or of a choice.
	Args []Value
	// On is what a member was looked up on.
	On *Value
	// Gaps lists where a missing name was looked for. A foreign name has them
	// too when the repository could have been what defined it.
	Gaps []Gap
	// Doubt says why the answer may be wrong.
	Doubt string
	// Lost marks an unknown that an import or a file out of reach is to blame for.
	Lost bool
	// Trusted marks an unknown that a module is taken to declare, as its text holds the name.
	Trusted bool
	// Partial says that there are further alternatives, which are unknown.
	Partial bool
}

// Defined is the value that is the definitions themselves.
func Defined(defs ...Def) Value { return Value{Kind: Definition, Defs: defs} }

// ModuleAt is the module in a file or folder.
func ModuleAt(p string) Value { return Value{Kind: IsModule, Module: Module{Path: p}} }

// Doubting gives v a doubt, unless it has one.
func (v Value) Doubting(doubt string) Value {
	v.Doubt = cmp.Or(v.Doubt, doubt)
	return v
}

// Found reports whether v is something in the repository.
func (v Value) Found() bool { return v.Kind == Definition || v.Kind == IsModule }

func (v Value) holds(d Def) bool { return v.Kind == Definition && slices.ContainsFunc(v.Defs, d.Same) }

// absorb adds to the missing value v another place where the search failed.
func (v *Value) absorb(other Value, doubt string) {
	v.Gaps = slices.Concat(v.Gaps, other.Gaps)
	v.Lost = v.Lost || other.Lost
	if other.Kind != Missing {
		v.Doubt = cmp.Or(v.Doubt, doubt)
	}
	v.Doubt = cmp.Or(v.Doubt, other.Doubt)
}

const maxAlternatives = 6

// oneOf is a value that may be any of arms.
func oneOf(arms []Value) Value {
	var kept []Value
	for _, arm := range arms {
		parts := []Value{arm}
		if arm.Kind == Either {
			parts = arm.Args
		}
		for _, part := range parts {
			repeated := slices.IndexFunc(kept, func(k Value) bool {
				return k.Kind == part.Kind && k.Kind != Tuple && k.Name == part.Name && k.Module == part.Module &&
					(k.Kind != Missing || slices.Equal(k.Gaps, part.Gaps)) &&
					slices.EqualFunc(k.Defs, part.Defs, Def.Same)
			})
			if repeated >= 0 {
				kept[repeated] = kept[repeated].Doubting(part.Doubt).Doubting(arm.Doubt)
			} else if part.Kind != Null {
				kept = append(kept, part.Doubting(arm.Doubt))
			}
		}
	}
	switch {
	case len(kept) == 0:
		return Value{Kind: Null}
	case len(kept) == 1:
		return kept[0]
	case len(kept) > maxAlternatives:
		kept = append(kept[:maxAlternatives], Value{})
	}
	return Value{Kind: Either, Args: kept}
}

// each applies f to v, or to every alternative of v.
func (v Value) each(f func(Value) Value) Value {
	if v.Kind != Either {
		return f(v).Doubting(v.Doubt)
	}
	arms := make([]Value, len(v.Args))
	for i, arm := range v.Args {
		arms[i] = f(arm).Doubting(arm.Doubt)
	}
	return oneOf(arms).Doubting(v.Doubt)
}

// merged turns a choice of answers to one lookup into a single answer.
func (v Value) merged() Value {
	if v.Kind != Either {
		return v
	}
	const several = "it has more than one possible meaning"
	found, absent := Value{}, Value{Kind: Missing, Doubt: v.Doubt}
	allForeign := true
	for _, arm := range v.Args {
		switch {
		case arm.Kind == Definition && found.Kind == Definition:
			found.Defs = slices.Concat(found.Defs, arm.Defs)
		case arm.Found() && !found.Found():
			found = arm
		default:
			absent.absorb(arm, several)
			absent.On = cmp.Or(absent.On, arm.On)
			absent.Partial = absent.Partial || arm.Kind == Unknown
		}
		allForeign = allForeign && arm.Kind == Foreign
	}
	switch {
	case found.Found():
		found.Partial = found.Partial || absent.Partial
		return found.Doubting(several)
	case allForeign:
		return v.Args[0].Doubting(several)
	case len(absent.Gaps) == 0:
		return Value{Lost: absent.Lost}
	}
	return absent
}
