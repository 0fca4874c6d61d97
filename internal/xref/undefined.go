package xref

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// glanceBudget is all that may be parsed for the members that a file already
// used in the same words, since those are seldom wrong.
const glanceBudget = 48 << 10

// Undefined finds the names that a change starts to use, or leaves without their
// declaration, and that are not where the code looks for them. What the change
// removed from a module or a type is left to [Index.Stale].
func (x *Index) Undefined(ctx context.Context, files []collect.File) []Break {
	skim, look, q := x.lookingQuery(ctx, files), x.lookingQuery(ctx, files), x.provingQuery(ctx, files)
	glance := x.lookingQuery(ctx, files)
	q.exact, glance.budget = true, glanceBudget
	var breaks []*Break
	for f, source := range skim.changedSources(files) {
		look.sources[f.Path], glance.sources[f.Path], q.sources[f.Path] = source, source, source
		for _, ref := range slices.Concat(writtenImports(f, source), writtenRefs(f, source), orphanedRefs(f, source)) {
			// A module whose text holds a name is trusted to declare it, unless a type is needed from it.
			first := look
			if ref.Import || ref.Expr.Op == syntax.NameOp {
				first, skim.Skimming = skim, ref.Name
			} else if HasWord(f.Before, ref.Node.Parent().Text()) {
				first = glance
			}
			if ref.Macro || !first.lacks(source, ref, first.meaning(source, ref.Expr)) {
				continue
			}
			v := q.meaning(source, ref.Expr)
			if v.Doubt != "" || !q.lacks(source, ref, v) || (Use{Ref: ref, Source: source}).inPlace().Doubt != "" || q.lackedBefore(f, ref, v) {
				continue
			}
			b := undefinedBreak(source, ref, v)
			i := slices.IndexFunc(breaks, func(other *Break) bool { return other.Gaps[0] == b.Gaps[0] })
			if i < 0 {
				i, breaks = len(breaks), append(breaks, b)
			}
			breaks[i].add(source, ref, v)
		}
	}
	maps.Copy(look.overBudget, skim.overBudget)
	if n := len(look.overBudget); n > 0 {
		x.Note("new uses of what is in " + clip.Count(n, "file") + " were not checked, to keep within the budget for parsing")
	}
	if breaks == nil {
		return nil
	}
	removed, _ := x.removals(files)
	breaks = slices.DeleteFunc(breaks, func(b *Break) bool {
		return len(b.Uses) == 0 || q.mayBeGenerated(b) || slices.ContainsFunc(removed, func(r *Break) bool {
			return r.explains(Value{Kind: Missing, Gaps: b.Gaps}) || r.hidden && r.Gaps[0] == b.Gaps[0]
		})
	})
	return slices.DeleteFunc(q.settle(breaks, files, true), func(b Break) bool { return b.Uses[0].Doubt != "" && !q.isNovel(&b) })
}

// lacks reports whether v, the meaning of ref, seems to be nothing that the code can use.
func (q *Query) lacks(s *Source, ref syntax.Ref, v Value) bool {
	switch {
	case v.Kind == Definition:
		return hiddenFrom(s, v)
	case v.Kind == Missing && !q.Thorough && v.On == nil:
		return !v.Lost || len(q.overBudget) == 0 // a closer look will tell, within the same means
	case len(v.Gaps) == 0:
		return false
	case v.Kind == Foreign:
		return ref.Expr.Op == syntax.NameOp && v.Gaps[0].Name == ref.Name && visibleDecls(s, ref.Expr) == nil && v.Doubt == ""
	}
	return v.Kind == Missing && v.Doubt == ""
}

// hiddenFrom reports whether v is private, and s may not use it.
func hiddenFrom(s *Source, v Value) bool {
	return v.Kind == Definition && !slices.ContainsFunc(v.Defs, func(d Def) bool { return !s.resolver.Hides(d, s) })
}

// lackedBefore reports whether the baseline used the name in the same way, and so
// shows that something out of sight supplies it.
func (q *Query) lackedBefore(f collect.File, ref syntax.Ref, v Value) bool {
	if ref.Import || !HasWord(f.Before, ref.Name) {
		return false
	}
	before := q.parse(f.Path, f.Before)
	return before == nil || slices.ContainsFunc(before.Symbols.RefsTo(ref.Name), func(old syntax.Ref) bool {
		was := q.meaning(before, old.Expr)
		return q.lacks(before, old, was) && (v.Kind == Definition || len(was.Gaps) > 0 && was.Gaps[0] == v.Gaps[0])
	})
}

// isNovel reports whether a break that is in doubt is worth a lead: no unchanged
// code knows the name, or it is a bare one that may need an import.
func (q *Query) isNovel(b *Break) bool {
	use := b.Uses[0]
	if b.IsModule() || use.Import || b.hidden {
		return false
	}
	paths, all := q.sought(use.Source, b.Word, 0)
	return use.Expr.Op == syntax.NameOp || all && !slices.ContainsFunc(paths, func(p string) bool {
		return !slices.ContainsFunc(b.Uses, func(u Use) bool { return u.Source.Path == p })
	})
}

func undefinedBreak(source *Source, ref syntax.Ref, v Value) *Break {
	if v.Kind == Definition {
		d := v.Defs[0]
		return &Break{Name: d.Name, Noun: "public " + noun(d), Home: d.Source.Path, Gaps: []Gap{gapOf(d)}, resolver: source.resolver, Word: d.Name, hidden: true}
	}
	g := v.Gaps[0]
	b := &Break{Name: g.Name, Noun: "name", Home: g.Home, Gaps: v.Gaps, resolver: source.resolver, Word: cmp.Or(longestWord(g.Name), ref.Name)}
	switch {
	case g.Name == "":
		b.Name, b.Noun, b.Home = cmp.Or(ref.Expr.Root().LastName(), ref.Name), "module", ""
	case g.Owner == exportsOwner:
		b.Noun = "export"
	case v.On != nil && len(v.On.Defs) > 0:
		t := v.On.Defs[0]
		b.Noun, b.Home = "member", t.Source.Path
		if t.Name != "" {
			b.Home = "`" + t.Name + "` in " + b.Home
		}
	case source.resolver.Rules().ClosedWorld:
		b.Home = "package " + g.Home[len(Folder(g.Home)):]
	case !lang.Of(g.Home).Parsed():
		b.Home = source.Path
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
	return ContainsAny(strings.ToLower(name), "generated", "_pb", ".gen", "$types", "+types")
}

// Unbound returns the bare names that s uses and that nothing in the repository declares for it.
func (q *Query) Unbound(s *Source) (names []string) {
	if known, ok := q.unbound[s.File]; ok {
		return known
	}
	for _, ref := range s.Symbols.RefsIn(1, s.File.Root().EndLine()) {
		if ref.Expr.Op == syntax.NameOp && !ref.Write && !slices.Contains(names, ref.Name) && visibleDecls(s, ref.Expr) == nil && q.lacks(s, ref, q.meaning(s, ref.Expr)) {
			names = append(names, ref.Name)
		}
	}
	q.unbound[s.File] = names
	return names
}

// Hosted says why a bare name may come from whatever runs c's file, going by the
// other names that are used without a declaration. It returns "" if none does.
func (q *Query) Hosted(c *Claim) string {
	const many = 4
	paths, _ := q.Naming(c, c.Word)
	for _, p := range paths[:min(len(paths), 2*many)] {
		if changed := slices.ContainsFunc(c.Change, func(f collect.File) bool { return f.Path == p }); !changed && q.Load(p) != nil && slices.Contains(q.Unbound(q.Load(p)), c.Word) {
			return Works
		}
	}
	i := slices.IndexFunc(c.Change, func(f collect.File) bool { return f.Path == c.Source.Path })
	if i >= 0 && c.Change[i].Before != "" {
		if before := q.parse(c.Source.Path, c.Change[i].Before); before == nil || len(q.Unbound(before)) > 0 {
			return "the file used other names without declaring them"
		}
	} else if len(q.Unbound(c.Source)) >= many {
		return "the file uses many names without declaring them"
	}
	return ""
}

// Misspells reports whether c's bare name is one slip of the keys from a name in scope.
func (c *Claim) Misspells() bool {
	for scope := c.Source.Symbols.ScopeAt(c.Node); scope != nil; scope = scope.Parent {
		if slices.ContainsFunc(scope.Decls, func(d *syntax.Decl) bool { return oneSlipApart(d.Name, c.Word) }) {
			return true
		}
	}
	return false
}

// oneSlipApart reports whether two longer names differ by one letter, or by two that changed places.
func oneSlipApart(a, b string) bool {
	const shortest = 5
	if min(len(a), len(b)) < shortest || a == b || strings.EqualFold(a[:1], b[:1]) && a[1:] == b[1:] {
		return false
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return len(a) <= 1 && len(b) <= 1 || len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
}
