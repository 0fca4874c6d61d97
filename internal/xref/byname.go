package xref

import "github.com/tracecheck/tracecheck/internal/syntax"

// nameMatcher is the [Resolver] of a language that has only an outline. It
// resolves nothing, so uses are matched by name.
type nameMatcher struct {
	Defaults
	rules Rules
}

func (m *nameMatcher) Rules() *Rules                            { return &m.rules }
func (*nameMatcher) Reach(Def) Reach                            { return Reach{} }
func (*nameMatcher) Home(s *Source, _ bool) string              { return s.Path }
func (*nameMatcher) ModuleName(p string) string                 { return Stem(p) }
func (*nameMatcher) Module(*Query, *Source, *syntax.Expr) Value { return Value{Lost: true} }
func (*nameMatcher) Free(*Query, *Source, *syntax.Expr) Value   { return Value{Lost: true} }

func (*nameMatcher) InModule(*Query, *Source, Module, string, syntax.Space) Value {
	return Value{Lost: true}
}

func (*nameMatcher) Attached(*Query, Def, string, syntax.Space) Value {
	return Value{Kind: Missing, Doubt: onlyName}
}

const onlyName = "only the name matches"

// matchName decides whether ref may be a use of d, going by the name alone.
func matchName(d Def, source *Source, ref syntax.Ref) Use {
	use := Use{Ref: ref, Source: source, Tie: ByName, Doubt: onlyName, Bound: true}
	if ref.Expr.Op == syntax.MemberOp && !plausible(d, source, ref) {
		use.Tie = unrelated
	}
	return use.inPlace()
}
