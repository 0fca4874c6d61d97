package java

import (
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// fit says whether an argument can be passed for a parameter.
type fit uint8

const (
	never fit = iota
	perhaps
	surely
)

// The compiler tries three ways to fit a call, and stops at the first that does.
const (
	bySubtype = iota
	byBoxing
	byVarargs
)

// overload is a method, and how a call fits it.
type overload struct {
	xref.Def
	params []typeOf
	// earliest is the first way in which the call may fit, and certain the first in which it surely does, or -1.
	earliest, certain int
}

// Pick drops the overloads that a call cannot fit, and those that lose to one that it surely fits.
func (*resolver) Pick(q *xref.Query, from *xref.Source, call *syntax.Call, overloads []xref.Def) []xref.Def {
	return typer{Query: q}.pick(from, call.Node.Field("arguments"), overloads)
}

func (t typer) pick(from *xref.Source, arguments syntax.Node, overloads []xref.Def) (picked []xref.Def) {
	if !arguments.Ok() || arguments.HasError() {
		return overloads
	}
	nodes := arguments.Parts()
	args := sync.OnceValue(func() (args []typeOf) {
		for _, n := range nodes {
			args = append(args, t.ofValue(from, n))
		}
		return args
	})
	var fitting []overload
	for _, d := range overloads {
		if xref.Misfit(d.Decl, &syntax.Call{Args: len(nodes)}, true) != "" {
			continue
		}
		o := overload{Def: d, params: t.ofParameters(d), earliest: -1, certain: -1}
		for way := bySubtype; way <= byVarargs && o.certain < 0; way++ {
			f := t.fitsAll(args(), o, way)
			if f >= perhaps && o.earliest < 0 {
				o.earliest = way
			}
			if f == surely {
				o.certain = way
			}
		}
		if o.earliest >= 0 && !slices.ContainsFunc(fitting, o.overriddenBy) {
			fitting = append(fitting, o)
		}
	}
	for _, o := range fitting {
		if !slices.ContainsFunc(fitting, func(rival overload) bool { return t.beats(rival, o) }) {
			picked = append(picked, o.Def)
		}
	}
	return picked
}

func (o overload) overriddenBy(other overload) bool {
	return other.Scope != o.Scope && slices.EqualFunc(other.params, o.params, func(a, b typeOf) bool {
		return a.dims == b.dims && (a.name == b.name || b.variable)
	})
}

// beats reports whether the compiler prefers a to b, whatever is not known of the arguments.
func (t typer) beats(a, b overload) bool {
	if a.certain < 0 || a.certain != b.earliest || len(a.params) != len(b.params) {
		return a.certain >= 0 && a.certain < b.earliest
	}
	narrower := func(x, y overload) bool { return t.fitsAll(x.params, y, bySubtype) == surely }
	return narrower(a, b) && !narrower(b, a)
}

func (t typer) fitsAll(args []typeOf, o overload, way int) fit {
	last := len(o.params) - 1
	if way == byVarargs && (last < 0 || len(o.Params) <= last || !o.Params[last].Rest) || way != byVarargs && len(args) != len(o.params) {
		return never
	}
	worst := surely
	for i, arg := range args {
		param := o.params[min(i, last)]
		if way == byVarargs && i >= last {
			param.dims--
		}
		worst = min(worst, t.fits(arg, param, way != bySubtype))
	}
	return worst
}

// widenings lists what each primitive type passes for, and then its box.
var widenings = map[string]xref.WordList{
	"byte": "byte short int long float double Byte", "short": "short int long float double Short", "char": "char int long float double Character",
	"int": "int long float double Integer", "long": "long float double Long", "float": "float double Float", "double": "double Double",
	"boolean": "boolean Boolean",
}

func boxOf(primitive string) string {
	list := string(widenings[primitive])
	return list[strings.LastIndexByte(list, ' ')+1:]
}

func (t typer) fits(arg, param typeOf, boxing bool) fit {
	switch {
	case arg.name == "" || param.name == "":
		return perhaps
	case arg.isPrimitive() && param.isPrimitive():
		return when(widenings[arg.name].Has(param.name))
	case arg.isPrimitive() && boxing:
		return t.fits(typeOf{name: boxOf(arg.name)}, param, false)
	case param.isPrimitive() && boxing && arg.dims == 0:
		for primitive, wider := range widenings {
			if boxOf(primitive) == arg.name {
				return when(wider.Has(param.name))
			}
		}
		return min(perhaps, when(arg.variable))
	case arg.isPrimitive() || param.isPrimitive():
		return never
	case arg.name == nullType:
		return surely
	case arg.name == lambdaType:
		return min(perhaps, when(param.dims == 0 && param.mayBeInterface()))
	case arg.dims != param.dims:
		return when(arg.dims > param.dims && (param.name == "Object" || param.variable))
	case widenings[arg.name] != "" || widenings[param.name] != "":
		return when(arg.name == param.name) // arrays of them
	}
	return t.extends(arg, param)
}

func when(holds bool) fit {
	if holds {
		return surely
	}
	return never
}
