package xref

import (
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// lookingQuery returns a query for a first look at the code that a change wrote.
// What it may parse grows with the change.
func (x *Index) lookingQuery(ctx context.Context, files []collect.File) *Query {
	const bytesForLine = 100
	budget := x.baseBudget(pathsOf(files), proofBudget/8, proofBudget/4)
	for _, f := range files {
		for _, h := range f.Hunks {
			if lang.Of(f.Path).Resolved {
				budget += h.After.Len() * bytesForLine
			}
		}
	}
	q := x.newQuery(ctx, budget, pathsOf(files)...)
	q.exact = true
	q.focusOn("")
	return q
}

// changedSources yields the changed files in which names can be proven wrong.
// A template is not whole until it is filled in.
func (q *Query) changedSources(files []collect.File) iter.Seq2[collect.File, *Source] {
	return func(yield func(collect.File, *Source) bool) {
		for _, f := range files {
			if f.Kind == collect.Deleted || !lang.Of(f.Path).Resolved || lang.IsFixture(f.Path) || ThirdParty(f.Path) ||
				ContainsAny("/"+f.Path, "/template/", "/templates/", "/template-", "{{") || q.Ctx.Err() != nil {
				continue
			}
			if source := q.Load(f.Path); source != nil && !yield(f, source) {
				return
			}
		}
	}
}

// writtenImports lists the imports that a file did not have before. In a file
// that moved, every import counts.
func writtenImports(f collect.File, source *Source) (refs []syntax.Ref) {
	moved := Folder(f.BasePath()) != Folder(f.Path)
	added := func(n syntax.Node) bool {
		i, _ := slices.BinarySearchFunc(f.Hunks, n.Line(), func(h collect.Hunk, line int) int { return h.After.End - line })
		return i < len(f.Hunks) && f.Hunks[i].After.Contains(n.Line())
	}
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
	return refs
}

// writtenRefs lists the names that are read on the lines that a change wrote.
func writtenRefs(f collect.File, source *Source) (refs []syntax.Ref) {
	for _, h := range f.Hunks {
		if h.After.Len() > 0 {
			refs = append(refs, source.Symbols.RefsIn(h.After.Start, h.After.End)...)
		}
	}
	return slices.DeleteFunc(refs, func(ref syntax.Ref) bool {
		masked := strings.ContainsAny(ref.Name, "( .") // newer syntax, made to parse as a name
		return masked || ref.Write || ref.Import && (ref.Expr.Root() == nil || ref.Expr.Root().Op == syntax.ModuleOp || !source.resolver.Rules().BoundThis)
	})
}

// orphanedRefs lists the bare uses of the names on the lines that a change
// removed, since those lines may have declared them.
func orphanedRefs(f collect.File, source *Source) (refs []syntax.Ref) {
	if f.Before == "" {
		return nil
	}
	lines, seen := strings.Split(f.Before, "\n"), map[string]bool{}
	for _, h := range f.Hunks {
		if h.Before.Len() == 0 || h.Before.End > len(lines) {
			continue
		}
		removed, kept := strings.Join(lines[h.Before.Start-1:h.Before.End], "\n"), source.File.Lines(h.After.Start, h.After.End)
		var lost []string
		for _, word := range slices.Compact(slices.Sorted(slices.Values(lang.Names(removed)))) {
			if !HasWord(kept, word) && source.Symbols.Top.Lookup(word) == nil {
				lost = append(lost, word)
			}
		}
		if function := source.File.Outline().Enclosing(h.After.Start); function != nil && function.Start <= h.After.End {
			refs = append(refs, refsOn(source, lost, collect.Range{Start: h.After.Start, End: function.End})...)
			continue
		}
		if functions := source.File.Outline().Functions; len(functions) > 0 && functions[0].Start < h.After.Start {
			continue // imports come first, and what else went is left to Stale
		}
		for _, word := range lost {
			if !seen[word] {
				seen[word], refs = true, append(refs, source.Symbols.RefsTo(word)...)
			}
		}
	}
	return slices.DeleteFunc(refs, func(ref syntax.Ref) bool { return ref.Expr.Op != syntax.NameOp || ref.Write || ref.Import })
}

// refsOn lists the uses of some names on some lines, in source order.
func refsOn(source *Source, names []string, lines collect.Range) (refs []syntax.Ref) {
	if len(names) == 0 {
		return nil
	}
	var m matcher
	for _, name := range names {
		m.add(name)
	}
	m.find([]byte(source.File.Lines(lines.Start, lines.End)), func(name, at int) {
		refs = append(refs, source.Symbols.RefsAt(m.names[name], []int{source.File.LineStart(max(lines.Start, 1)) + at})...)
	})
	slices.SortFunc(refs, func(a, b syntax.Ref) int { return a.Node.StartByte() - b.Node.StartByte() })
	return refs
}

// isVariable reports whether e is the name of one of its file's variables.
func isVariable(s *Source, e *syntax.Expr) bool {
	if e == nil || e.Op != syntax.NameOp {
		return false
	}
	decls := visibleDecls(s, e)
	return decls != nil && decls[0].Kind == syntax.VarDecl
}
