package xref

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-git/go-git/v5/plumbing/format/gitignore"
	"github.com/tracecheck/tracecheck/collect"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

const (
	// proofBudget is the bytes, beyond the changed files, that looking for a
	// broken use may parse. Once there is one, brokenBudget more go to finding all.
	proofBudget  = 1 << 20
	brokenBudget = 8 << 20
)

// Break is a name that code uses and that is not there.
type Break struct {
	// Name is the qualified symbol, or the module's path.
	Name string
	// Noun says what it is or was, such as "method" or "module".
	Noun string
	// Home is the file, folder or package that lacks it. A module has none.
	Home string
	// Successor is the new name or file of what seems to have been renamed or moved.
	Successor string
	// WasIn and WasAt are the path and line that it had in the baseline, if any.
	WasIn string
	WasAt int
	// Uses has those without a doubt first.
	Uses []Use

	Gaps     []Gap
	resolver Resolver
	// Word is what every file that uses it holds.
	Word string
	// hidden says that it is still there, but private.
	hidden bool
}

// Hidden reports whether the name is still there, but private.
func (b *Break) Hidden() bool { return b.hidden }

// IsModule reports whether a whole module or package is missing.
func (b *Break) IsModule() bool { return b.Gaps[0].Name == "" }

// explains reports whether v is a failure to find b.
func (b *Break) explains(v Value) bool {
	return (v.Kind == Missing || v.Kind == Foreign) && slices.ContainsFunc(v.Gaps, func(g Gap) bool { return slices.Contains(b.Gaps, g) })
}

// breaks reports whether a use in s that means v fails because of b.
func (b *Break) breaks(s *Source, v Value) bool {
	if b.hidden {
		return hiddenFrom(s, v) && gapOf(v.Defs[0]) == b.Gaps[0]
	}
	return b.explains(v)
}

func (b *Break) add(source *Source, ref syntax.Ref, v Value) {
	use := Use{Ref: ref, Source: source, Doubt: v.Doubt}
	// Uses come in order, so a repeat is among the latest.
	repeated := slices.ContainsFunc(b.Uses[max(0, len(b.Uses)-maxCertified):], func(u Use) bool { return u.Source == source && u.Line() == use.Line() })
	if repeated || ref.Write && source.File.Language.Has(lang.Untyped|lang.Unbuilt) || ref.Macro && ref.Call == nil {
		return
	}
	if source.File.Language.Has(lang.Untyped) && ref.Call == nil && !b.IsModule() && ref.Expr.Op == syntax.MemberOp && !ref.Node.Parent().Is(lang.Specifier) {
		use.Doubt = cmp.Or(use.Doubt, "reading a missing property only gives undefined")
	}
	if use = use.inPlace(); !use.Excused {
		b.Uses = append(b.Uses, use)
	}
}

// importRef describes an import as a use of what it names.
func importRef(d *syntax.Decl) syntax.Ref {
	e := d.Values[0]
	n := e.Node
	if !n.Ok() {
		n = d.Node
	}
	return syntax.Ref{Name: e.Name, Node: n, Expr: e, Import: true}
}

// settle drops the breaks that have no use or that something else may mend,
// and orders the uses of the rest. written says that the change wrote the uses.
func (q *Query) settle(breaks []*Break, files []collect.File, written bool) []Break {
	breaks = slices.DeleteFunc(breaks, func(b *Break) bool { return len(b.Uses) == 0 || q.mayBeBuilt(b) })
	var probes []*probe
	for _, b := range breaks {
		if !b.IsModule() && !b.resolver.Rules().Overloads {
			probes = append(probes, &probe{name: b.Word, resolver: b.resolver, from: b.Uses[0].Source.Path, needs: given})
		}
		if b.Uses[0].Expr.Op == syntax.NameOp && b.resolver.Rules().Dynamic {
			probes = append(probes, &probe{name: b.Word, resolver: b.resolver, from: b.Uses[0].Source.Path})
		}
		if owner := b.Gaps[0].Owner; owner != "" && owner != exportsOwner && b.resolver.Rules().Dynamic {
			probes = append(probes, &probe{name: owner[strings.LastIndexByte(owner, '.')+1:], resolver: b.resolver, from: b.Uses[0].Source.Path})
		}
	}
	q.budget = brokenBudget
	q.seek(probes...)
	var settled []Break
	for _, b := range breaks {
		b.Uses = q.certifyAll(b.Uses, func(use Use) (Claim, bool) {
			return Claim{Use: use, Value: q.meaning(use.Source, use.Expr), Word: b.Word, Break: b, New: written, Change: files}, true
		})
		slices.SortStableFunc(b.Uses, func(x, y Use) int {
			order := func(u Use) []bool { return []bool{u.Doubt != "", u.Test, u.Import != b.IsModule()} }
			return cmp.Or(slices.CompareFunc(order(x), order(y), compareBools), strings.Compare(x.Source.Path, y.Source.Path), x.Line()-y.Line())
		})
		// An interface and its class may lose one method, which is one thing to mend.
		repeated := slices.ContainsFunc(settled, func(other Break) bool {
			return other.Word == b.Word && slices.EqualFunc(other.Uses, b.Uses, func(x, y Use) bool { return x.Node == y.Node && x.Source == y.Source })
		})
		if len(b.Uses) > 0 && !repeated {
			settled = append(settled, *b)
		}
	}
	return settled
}

func compareBools(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// mayBeBuilt reports whether what is missing could be in a file that the tree
// does not list: one that a build writes, a link, or part of a submodule.
func (q *Query) mayBeBuilt(b *Break) bool {
	links, _ := q.Tree.(interface{ Linked(path string) bool })
	return slices.ContainsFunc(b.Gaps, func(g Gap) bool {
		files := []string{g.Home}
		if generated := b.resolver.Rules().Generated; generated != nil {
			files = nil
			for _, name := range generated {
				files = append(files, Folder(g.Home)+name)
			}
		} else if g.Name != "" {
			return false
		}
		return slices.ContainsFunc(files, func(p string) bool { return q.ignored(p) || links != nil && links.Linked(p) })
	})
}

// ignored reports whether the tree's .gitignore files cover p.
func (q *Query) ignored(p string) bool {
	var patterns []gitignore.Pattern
	for _, dir := range slices.Backward(FoldersAbove(p)) {
		if !q.Exists(dir + ".gitignore") {
			continue
		}
		text, _ := q.Text(dir + ".gitignore") // an unreadable one ignores nothing
		for line := range strings.SplitSeq(text, "\n") {
			if strings.TrimSpace(line) != "" && line[0] != '#' {
				patterns = append(patterns, gitignore.ParsePattern(line, strings.FieldsFunc(dir, func(r rune) bool { return r == '/' })))
			}
		}
	}
	return gitignore.NewMatcher(patterns).Match(strings.Split(p, "/"), false)
}

func (x *Index) noteCapped(names []string) {
	if names != nil {
		x.Note("not every file that names " + someOf(names) + " was parsed, so a broken use may have been missed")
	}
}

func pathsOf(files []collect.File) []string {
	paths := make([]string, len(files))
	for i, f := range files {
		paths[i] = f.Path
	}
	return paths
}
