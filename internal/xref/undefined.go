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

// Undefined finds the names that a change starts to use and that the
// repository's own modules certainly lack. What the change itself removed is
// left to [Index.Stale]. A module whose text holds the name is not parsed.
func (x *Index) Undefined(ctx context.Context, files []collect.File) []Break {
	skim := x.newQuery(ctx, proofBudget/4, pathsOf(files)...)
	skim.focusOn("")
	q := x.newQuery(ctx, brokenBudget, pathsOf(files)...)
	q.Thorough = true
	var breaks []*Break
	for _, f := range files {
		if f.Kind == collect.Deleted || x.resolverOf(f.Path) == nil || lang.IsFixture(f.Path) || ctx.Err() != nil {
			continue
		}
		source := skim.Load(f.Path)
		if source == nil {
			continue
		}
		q.sources[f.Path] = source
		for _, ref := range newRefs(f, source) {
			if skim.Skimming = ref.Name; skim.meaning(source, ref.Expr).Kind != Missing {
				continue
			}
			v := q.meaning(source, ref.Expr)
			static := v.On == nil || v.On.Kind == Definition && source.resolver.Rules().Overloads && ref.Call != nil
			if v.Kind != Missing || v.Doubt != "" || len(v.Gaps) == 0 || !static {
				continue
			}
			i := slices.IndexFunc(breaks, func(b *Break) bool { return b.Gaps[0] == v.Gaps[0] })
			if i < 0 {
				i, breaks = len(breaks), append(breaks, undefinedBreak(source, ref, v))
			}
			breaks[i].add(source, ref, v)
		}
	}
	if breaks == nil {
		return nil
	}
	removed, _ := x.removals(files)
	breaks = slices.DeleteFunc(breaks, func(b *Break) bool {
		return q.mayBeGenerated(b) || slices.ContainsFunc(removed, func(r *Break) bool { return r.explains(Value{Kind: Missing, Gaps: b.Gaps}) })
	})
	return slices.DeleteFunc(q.settle(breaks, files), func(b Break) bool { return b.Uses[0].Doubt != "" })
}

func undefinedBreak(source *Source, ref syntax.Ref, v Value) *Break {
	g := v.Gaps[0]
	b := &Break{Name: g.Name, Noun: "name", Home: g.Home, Gaps: v.Gaps, resolver: source.resolver, Word: cmp.Or(longestWord(g.Name), ref.Name)}
	switch {
	case g.Name == "":
		b.Name, b.Noun, b.Home = cmp.Or(ref.Expr.Root().LastName(), ref.Name), "module", ""
	case g.Owner == exportsOwner:
		b.Noun = "export"
	case v.On != nil:
		b.Noun, b.Home = "method", v.On.Defs[0].Source.Path
	case source.resolver.Rules().ClosedWorld:
		b.Home = "package " + g.Home[len(Folder(g.Home)):]
	}
	return b
}

// mayBeGenerated reports whether a name that was never there could come from a
// generator, or from a folder that the tree knows nothing of.
func (q *Query) mayBeGenerated(b *Break) bool {
	mayBeModule := slices.ContainsFunc(b.Gaps, func(g Gap) bool { return g.Name == "" })
	if mayBeModule && namedAsBuilt(b.Name) || b.IsModule() && len(WithPrefix(q.Tree.Paths(), Folder(b.Gaps[0].Home))) == 0 {
		return true
	}
	return b.resolver.Generates(q, b)
}

// namedAsBuilt reports whether a module's name says that a tool writes it.
func namedAsBuilt(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc([]string{"generated", "_pb", ".gen", "$types", "+types"}, func(mark string) bool { return strings.Contains(name, mark) })
}

// newRefs lists the imports, paths through modules and bare calls that a file
// did not have before. In a file that moved, every import counts.
func newRefs(f collect.File, source *Source) []syntax.Ref {
	moved := Folder(f.BasePath()) != Folder(f.Path)
	added := func(n syntax.Node) bool {
		i, _ := slices.BinarySearchFunc(f.Hunks, n.Line(), func(h collect.Hunk, line int) int { return h.After.End - line })
		return i < len(f.Hunks) && f.Hunks[i].After.Contains(n.Line())
	}
	var refs []syntax.Ref
	for _, d := range source.Symbols.Decls {
		switch {
		case d.Kind == syntax.ModuleDecl && d.Members == nil && added(d.NameNode) && !d.Is(syntax.Conditional):
			refs = append(refs, syntax.Ref{Name: d.Name, Node: d.NameNode, Expr: &syntax.Expr{Op: syntax.ModuleOp, Name: d.Name, Node: d.NameNode}, Import: true})
		case d.Kind == syntax.ImportDecl && d.Values[0] != nil && d.Values[0].Root() != nil && !d.Node.Is(lang.Shorthand):
			if ref := importRef(d); moved || added(ref.Node) || ref.Expr.Root().Node.Ok() && added(ref.Expr.Root().Node) {
				refs = append(refs, ref)
			}
		}
	}
	rules := source.resolver.Rules()
	known := map[string]bool{}
	for _, h := range f.Hunks {
		if h.After.Len() == 0 {
			continue
		}
		for _, ref := range source.Symbols.RefsIn(h.After.Start, h.After.End) {
			root := ref.Expr.Root()
			if ref.Import || ref.Write || ref.Macro || root == nil || root.Op != syntax.NameOp && root.Op != syntax.ModuleOp || isVariable(source, root) {
				continue
			}
			spelling := ref.Name
			if ref.Expr != root {
				spelling = source.File.Text[min(root.Node.StartByte(), ref.Node.StartByte()):ref.Node.EndByte()]
			} else if ref.Call == nil || !rules.ClosedWorld && !rules.ClassBodyScope {
				continue // elsewhere a bare name may be a global or come from a prelude
			}
			if _, ok := known[spelling]; !ok {
				known[spelling] = HasWord(f.Before, spelling)
			}
			if !known[spelling] {
				refs = append(refs, ref)
			}
		}
	}
	return refs
}

// isVariable reports whether the name e is one of its file's variables.
func isVariable(s *Source, e *syntax.Expr) bool {
	for scope := s.Symbols.ScopeAt(e.Node); scope != nil; scope = scope.Parent {
		if decls := Visible(scope.Lookup(e.Name), e); len(decls) > 0 {
			return decls[0].Kind == syntax.VarDecl
		}
	}
	return false
}
