package xref

import (
	"slices"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// meaning is what the expression e in s refers to.
func (q *Query) meaning(s *Source, e *syntax.Expr) Value {
	q.steps = 0
	return q.resolve(s, e)
}

// resolve follows imports, and stops at a variable rather than at its content.
func (q *Query) resolve(s *Source, e *syntax.Expr) Value {
	if q.steps++; e == nil || q.depth > maxDepth || q.steps > maxSteps {
		return Value{}
	}
	q.depth++
	defer func() { q.depth-- }()
	switch e.Op {
	case syntax.NameOp:
		return q.name(s, e)
	case syntax.MemberOp:
		return q.Member(s, q.evaluate(s, e.X), e.Name, e.Space)
	case syntax.ModuleOp:
		return s.resolver.Module(q, s, e)
	case syntax.CallOp:
		return q.evaluate(s, e.X).each(func(callee Value) Value {
			if callee.Kind == Missing && callee.On != nil && e.X.Name == "clone" && !q.exact {
				return *callee.On // by a derive, or inherited
			}
			return q.result(s, callee)
		})
	case syntax.NewOp:
		return q.Instantiate(s, e.X, nil)
	case syntax.SelfOp:
		return q.self(s, e)
	case syntax.SuperOp:
		return q.super(s, e)
	case syntax.IndexOp:
		return q.evaluate(s, e.X).each(q.element)
	case syntax.ResultOp:
		return q.evaluate(s, e.X).each(func(v Value) Value {
			if q.exact && s.resolver.Rules().SealedModules {
				return Value{} // a pattern may skip parts
			}
			return part(s, v, e.Index)
		})
	case syntax.UnwrapOp:
		return q.evaluate(s, e.X).each(q.unwrapped)
	case syntax.TupleOp, syntax.EitherOp:
		return combine(e, func(arg *syntax.Expr) Value { return q.evaluate(s, arg) })
	case syntax.InlineOp:
		if d := s.Symbols.DeclOf(e.Node); d != nil {
			return Defined(Def{d, s})
		}
	case syntax.BuiltinOp:
		return Value{Kind: Foreign}
	case syntax.NullOp:
		return Value{Kind: Null}
	}
	return Value{}
}

// evaluate is what e holds.
func (q *Query) evaluate(s *Source, e *syntax.Expr) Value { return q.Content(q.resolve(s, e)) }

// Evaluated is the value of e, found afresh.
func (q *Query) Evaluated(s *Source, e *syntax.Expr) Value { return q.Content(q.meaning(s, e)) }

func combine(e *syntax.Expr, describe func(*syntax.Expr) Value) Value {
	parts := make([]Value, len(e.Args))
	for i, arg := range e.Args {
		parts[i] = describe(arg)
	}
	if e.Op == syntax.EitherOp {
		return oneOf(parts)
	}
	return Value{Kind: Tuple, Args: parts}
}

// name looks a bare name up through the scopes around it.
func (q *Query) name(s *Source, e *syntax.Expr) Value {
	rules := s.resolver.Rules()
	innermost := s.Symbols.ScopeAt(e.Node)
	absent := Value{Kind: Missing}
	for scope := innermost; scope != nil; scope = scope.Parent {
		var v Value
		inner := scope.Kind == syntax.MemberScope && scope.Owner.Kind == syntax.ModuleDecl
		switch {
		case scope.Kind != syntax.MemberScope || inner || rules.ClassBodyScope && (scope == innermost || runsInBody(e.Node, scope.Node)):
			v = q.InScope(s, scope, e)
		case rules.ImplicitThis:
			v = q.Member(s, Value{Kind: Instance, Defs: []Def{{scope.Owner, s}}}, e.Name, e.Space)
		default:
			continue
		}
		if v.Kind != Missing || len(v.Gaps) > 0 && v.Name != "" {
			return v.Doubting(absent.Doubt)
		}
		absent.absorb(v, "")
		if inner && rules.SealedModules {
			break
		} else if inner {
			absent = absent.Doubting("a namespace may be continued elsewhere")
		}
	}
	v := s.resolver.Free(q, s, e)
	if !v.Found() && len(v.Gaps) > 0 {
		v.Gaps = slices.Concat(v.Gaps, absent.Gaps)
		v.Lost = v.Lost || absent.Lost
		return v.Doubting(absent.Doubt)
	}
	return v
}

// runsInBody reports whether n is evaluated as the class's body is, like a
// method's default value, and not within an inner function or class.
func runsInBody(n, body syntax.Node) bool {
	for ; n.Ok() && n != body; n = n.Parent() {
		if n.Parent().Is(lang.Function, lang.Closure, lang.Owner) && n.Fills(lang.Body) {
			return false
		}
	}
	return n.Ok()
}

// InScope looks the name e up in one scope and in what its wildcards bring in.
// A missing result has a name if the scope does declare it, by a broken import.
func (q *Query) InScope(s *Source, scope *syntax.Scope, e *syntax.Expr) Value {
	if decls := Visible(scope.Lookup(e.Name), e); len(decls) > 0 {
		v := q.Declared(s, decls)
		if v.Kind == Missing {
			v.Name = e.Name
		}
		return v
	}
	absent := Value{Kind: Missing}
	if scope.Kind == syntax.FuncScope || scope.Kind == syntax.BlockScope {
		if len(scope.Wildcards) == 0 {
			return absent
		}
	} else {
		absent.Gaps = []Gap{GapAt(s, scope, e.Name)}
	}
	if scope.Open {
		absent.Doubt = "a macro or running code may add names to " + s.Path
	} else if s.File.HasErrors() && s.Unparsed(e.Name) {
		absent.Doubt = s.Path + " has a syntax error"
	}
	key := Lookup{s.Path, scope, e.Name}
	if len(scope.Wildcards) == 0 || q.Active[key] {
		return absent
	}
	q.Active[key] = true
	defer delete(q.Active, key)
	if s.resolver.Rules().ExportList != "" {
		return q.lastBound(s, scope, e, absent)
	}
	for _, wildcard := range scope.Wildcards {
		if root := wildcard.Root(); root != nil && root.Node == e.Node {
			continue
		}
		v := q.Member(s, q.evaluate(s, wildcard), e.Name, e.Space)
		if s.resolver.Rules().Overloads {
			// A Java wildcard brings in no package, and yields to the file's own package.
			if v.Kind == IsModule {
				continue
			}
			if v.Found() {
				if own := s.resolver.Free(q, s, e); own.Kind == Definition {
					return own
				}
			}
		}
		if v.Found() || v.Trusted {
			return v
		}
		absent.absorb(v, "a wildcard import in "+s.Path+" may provide it")
	}
	return absent
}

// Unparsed reports whether an error in s could hide a declaration of name.
func (s *Source) Unparsed(name string) bool {
	hidden := false
	s.File.Root().Skim(func(n syntax.Node) bool {
		if n.IsError() {
			// Recovery may spoil the statements on either side too.
			text := s.File.Lines(n.Line()-1, n.EndLine()+1)
			hidden = hidden || HasWord(text, name) || n.Parent() == s.File.Root()
		}
		return !hidden && !n.IsError()
	})
	return hidden
}

// Visible keeps the declarations that the name e can mean.
func Visible(decls []*syntax.Decl, e *syntax.Expr) []*syntax.Decl {
	var best []*syntax.Decl
	bestFit := 1
	for _, d := range decls {
		fit := fitness(d, e.Space)
		if d.From > e.Node.StartByte() && e.Node.Ok() || d.Kind == syntax.ImportDecl && importsFrom(d, e) {
			continue
		}
		switch {
		case fit > bestFit, fit == bestFit && d.From > 0: // a later local shadows an earlier one
			best, bestFit = []*syntax.Decl{d}, fit
		case fit == bestFit:
			best = append(best, d)
		}
	}
	return best
}

// importsFrom reports whether e is the start of the import d's own path.
func importsFrom(d *syntax.Decl, e *syntax.Expr) bool {
	root := d.Values[0].Root()
	return root != nil && root.Op == syntax.NameOp && root.Node == e.Node
}

// fitness is 0 for a declaration that a space rules out, and 2 for one that it prefers.
func fitness(d *syntax.Decl, space syntax.Space) int {
	typeOnly := d.Kind == syntax.AliasDecl || d.Kind == syntax.ModuleDecl || d.Kind == syntax.TypeDecl && d.Is(syntax.Abstract)
	switch {
	case space == syntax.AnySpace && typeOnly, space == syntax.TypeSpace && d.Kind == syntax.ImportDecl:
		return 1
	case space == syntax.TypeSpace && (d.Kind == syntax.VarDecl || d.Kind == syntax.FuncDecl),
		space == syntax.FuncSpace && d.Kind != syntax.FuncDecl && d.Kind != syntax.ImportDecl,
		space == syntax.FieldSpace && d.Kind == syntax.FuncDecl:
		return 0
	}
	return 2
}

// Declared is the meaning of a name that has these declarations in s.
func (q *Query) Declared(s *Source, decls []*syntax.Decl) Value {
	var arms []Value
	var defs []Def
	for _, d := range decls {
		switch {
		case d.Kind == syntax.ImportDecl:
			arms = append(arms, q.imported(Def{d, s}))
		case d.Kind == syntax.ModuleDecl && d.Members == nil:
			arms = append(arms, s.resolver.Module(q, s, &syntax.Expr{Op: syntax.ModuleOp, Name: d.Name, Node: d.NameNode}))
		case d.Kind == syntax.ModuleDecl:
			arms = append(arms, Value{Kind: IsModule, Module: Module{Path: s.Path, Inline: d}})
		default:
			defs = append(defs, Def{d, s})
		}
	}
	if defs != nil {
		arms = append(arms, Defined(defs...))
	}
	v := oneOf(arms).merged()
	if slices.ContainsFunc(decls, func(d *syntax.Decl) bool { return d.Is(syntax.Conditional) }) {
		return v.Doubting("it exists in some builds only")
	}
	if decls[0].Is(syntax.Tentative) {
		return v.Doubting("the name may mean another variable there")
	}
	return v
}

// imported is what an import means. Only a certain find is remembered, since any
// other answer may come of the budget or of a cycle.
func (q *Query) imported(d Def) Value {
	v, known := q.imports[d]
	if !known {
		if v = q.resolve(d.Source, d.Values[0]); v.Found() && v.Doubt == "" {
			q.imports[d] = v
		}
	}
	return v
}

// InFile looks name up among the declarations of a module's scope.
func (q *Query) InFile(s *Source, scope *syntax.Scope, name string, space syntax.Space) Value {
	return q.InScope(s, scope, &syntax.Expr{Name: name, Space: space})
}
