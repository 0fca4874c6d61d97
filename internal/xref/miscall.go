package xref

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Miscall is a function, and calls of it that do not fit.
type Miscall struct {
	Def
	// Uses has those without a doubt first.
	Uses []Use
}

// Miscalls finds the calls that a change wrote and that do not fit their
// function. Those that fitted it before the change are left to [Index.Calls].
func (x *Index) Miscalls(ctx context.Context, files []collect.File) []Miscall {
	look := x.lookingQuery(ctx, files)
	var found []Miscall
	for f, source := range look.changedSources(files) {
		if source.File.Language.Has(lang.Untyped) {
			continue
		}
		for _, ref := range writtenRefs(f, source) {
			if ref.Call == nil || ref.Call.Spread && ref.Call.Takes == 0 || ref.Macro || HasWord(f.Before, ref.Call.Node.Text()) {
				continue
			}
			v, bound := look.callee(source, ref)
			if v.Kind != Definition || v.Doubt != "" || fitsAny(v.Defs, ref.Call, bound) || lang.Of(v.Defs[0].Source.Path).Has(lang.Untyped) {
				continue
			}
			use := Use{Ref: ref, Source: source, Bound: bound}.inPlace()
			if use.Excused || use.Doubt != "" || x.fittedBefore(files, v.Defs[0], use) {
				continue
			}
			i := slices.IndexFunc(found, func(m Miscall) bool { return m.Same(v.Defs[0]) })
			if i < 0 {
				i, found = len(found), append(found, Miscall{Def: v.Defs[0]})
			}
			found[i].Uses = append(found[i].Uses, use)
		}
	}
	q := x.provingQuery(ctx, files)
	q.exact = true
	for i := range found {
		// A doubt about a new call is nearly always the reason that it works.
		found[i].Uses = slices.DeleteFunc(q.certifyCalls(found[i].Uses, files, true), func(u Use) bool { return u.Doubt != "" })
	}
	return slices.DeleteFunc(found, func(m Miscall) bool { return len(m.Uses) == 0 })
}

// fittedBefore reports whether the change altered d, and a call fits what it was.
func (x *Index) fittedBefore(files []collect.File, d Def, use Use) bool {
	i := slices.IndexFunc(files, func(f collect.File) bool { return f.Path == d.Source.Path })
	return i >= 0 && slices.ContainsFunc(x.Revisions(files[i]), func(r Revision) bool {
		return r.After[0].Qualified() == d.Qualified() && fitsAny(r.Before, use.Call, use.Bound)
	})
}

// CertifyCalls weighs calls that seem not to fit their function. It returns those
// that nothing else takes, with the certain ones first.
func (x *Index) CertifyCalls(ctx context.Context, uses []Use, files []collect.File) []Use {
	return x.provingQuery(ctx, files).certifyCalls(uses, files, false)
}

func (q *Query) certifyCalls(uses []Use, files []collect.File, written bool) []Use {
	return q.certifyAll(uses, func(use Use) (Claim, bool) {
		v, bound := q.callee(use.Source, use.Ref)
		if v.Kind != Definition {
			return Claim{}, false
		}
		use.Bound = bound
		return Claim{Use: use, Value: v, Word: v.Defs[0].Name, New: written, Change: files}, !fitsAny(v.Defs, use.Call, bound)
	})
}

// callee is the function that a call runs. bound says that the call supplies a
// receiver apart from its arguments.
func (q *Query) callee(s *Source, ref syntax.Ref) (v Value, bound bool) {
	v = q.Whole(q.meaning(s, ref.Expr))
	functions := slices.DeleteFunc(slices.Clone(v.Defs), func(d Def) bool { return d.Kind != syntax.FuncDecl })
	if v.Kind == Definition && len(functions) > 0 && len(functions) < len(v.Defs) {
		v.Defs, v.Doubt = functions, cmp.Or(v.Doubt, "it is defined more than once")
	}
	if v.Kind == Definition && v.Defs[0].Kind == syntax.VarDecl && !q.exact {
		v = q.Content(v).merged().Doubting("it is called through a variable")
	}
	if v.Kind == Definition && v.Defs[0].Kind == syntax.TypeDecl {
		return q.constructorOf(s, v), true
	}
	return v, isBound(s, ref, v)
}

// isBound reports whether calling v supplies a receiver apart from the arguments.
// In the body of a Python class, a method is still a plain function.
func isBound(s *Source, ref syntax.Ref, v Value) bool {
	if s.resolver.Rules().SealedModules && strings.HasSuffix(s.File.Text[:ref.Node.StartByte()], ".") {
		return true // in Rust a dot follows a value, even one that is spelt as its type is
	}
	return v.On == nil && !s.resolver.Rules().ClassBodyScope || v.On != nil && v.On.Kind == Instance
}

func fitsAny(defs []Def, call *syntax.Call, bound bool) bool {
	return slices.ContainsFunc(defs, func(d Def) bool { return d.Is(syntax.Property) || Misfit(d.Decl, call, bound) == "" })
}

// otherCallee asks whether something other than the function found may take a call.
func (q *Query) otherCallee(c *Claim) string {
	if c.Break != nil {
		return ""
	}
	d, rules := c.Value.Defs[0], c.Source.resolver.Rules()
	switch {
	case c.Source.File.Language.Has(lang.Untyped) || d.Source.File.Language.Has(lang.Untyped):
		return "JavaScript allows any number of arguments"
	case d.Node.Slot(lang.Parameters).HasError(), d.Node.Slot(lang.Value).Slot(lang.Parameters).HasError():
		return d.Source.Path + " has a syntax error"
	case rules.Overloads:
		return q.otherOverload(c)
	case d.Is(syntax.Decorated):
		return "a decorator may change its signature"
	case rules.ClassBodyScope && (len(c.Value.Defs) > 1 || len(d.Scope.Lookup(d.Name)) > 1):
		return "it is defined more than once"
	case rules.ClassBodyScope && len(d.Scope.Wildcards) > 0:
		return "a wildcard import may replace it"
	case rules.ClassBodyScope && d.Is(syntax.Constructor):
		types, all := q.Ancestry(c.Value.On.Defs[0])
		if !all || slices.ContainsFunc(types, func(t Def) bool { return t.Is(syntax.Decorated) || t.Members.Lookup("__new__") != nil }) {
			return "a base type may construct it in another way"
		}
	case rules.BoundThis && d.Owner() != nil:
		// An interface merges with a class or an interface of its name.
		for _, rival := range q.Rivals(c).Defs {
			owner := rival.Owner()
			if owner != nil && owner.Name == d.Owner().Name && !c.Value.holds(rival) && (owner.Is(syntax.Abstract) || d.Owner().Is(syntax.Abstract)) {
				return "another declaration of " + d.Owner().Name + " may add an overload"
			}
		}
	}
	return ""
}

// otherOverload looks in every supertype and static import, and among what the compiler adds.
func (q *Query) otherOverload(c *Claim) string {
	d, on := c.Value.Defs[0], c.Value.On
	if on == nil || len(on.Defs) == 0 {
		return "its class is not known"
	}
	types, all := q.Ancestry(on.Defs[0])
	if d.Is(syntax.Constructor) {
		types, all = types[:1], true
	}
	why := ""
	for _, t := range types {
		for _, other := range Visible(t.Members.Lookup(d.Name), &syntax.Expr{Space: syntax.FuncSpace}) {
			if Misfit(other, c.Call, true) == "" {
				return Works
			}
		}
		if t.Members.Open || t.Node.HasError() || t.Source.resolver.Attached(q, t, d.Name, syntax.FuncSpace).Doubt != "" {
			why = "the compiler or Lombok may add an overload"
		}
	}
	top := c.Source.Symbols.Top
	switch bare := c.Expr.Op == syntax.NameOp && !d.Is(syntax.Constructor); {
	case !all:
		return Works
	case bare && on.Kind == Definition && len(top.Wildcards)+len(top.Lookup(c.Name)) > 1:
		return cmp.Or(why, "another static import may add an overload")
	case bare && d.Is(syntax.Private|syntax.Internal) && !on.Defs[0].Same(Def{d.Owner(), d.Source}) && on.Defs[0].Owner() != nil:
		return cmp.Or(why, "it may not be inherited, and mean a method of an outer class")
	}
	return why
}
