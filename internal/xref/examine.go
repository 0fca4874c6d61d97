package xref

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// examine adds the uses of s in one file.
func (q *Query) examine(s *subject, source *Source) {
	names := slices.Clone(s.names)
	if s.Is(syntax.Constructor) {
		names = append(names, s.Name)
	}
	for _, d := range source.Symbols.Aliases() {
		if slices.Contains(names, d.Name) || d.Kind == syntax.VarDecl && (s.Kind != syntax.FuncDecl || s.Is(syntax.Property)) {
			continue
		}
		imported := d.Values[0]
		whole := imported.Op == syntax.ModuleOp && slices.Contains(names, syntax.WholeExport) &&
			strings.Contains(imported.Name, source.resolver.ModuleName(s.Source.Path))
		if !whole && !slices.Contains(names, imported.Name) && (imported.Op != syntax.InlineOp || source.Symbols.DeclOf(imported.Node) != s.Decl) {
			continue
		}
		v := q.Whole(q.meaning(source, imported))
		if !v.holds(s.Def) && (!s.Is(syntax.Constructor) || !q.constructorOf(source, v).holds(s.Def)) {
			continue
		}
		// It is known by another name here, and to others if this file passes that on.
		names = append(names, d.Name)
		if d.Scope == source.Symbols.Exports || d.Owner() != nil || d.Scope == source.Symbols.Top && source.resolver.Reach(Def{d, source}).Prefix != source.Path {
			s.names = append(s.names, d.Name)
		}
	}
	for _, name := range names {
		if slices.Contains(s.sought[source.Path], name) {
			continue
		}
		s.sought[source.Path] = append(s.sought[source.Path], name)
		for _, use := range q.usesIn(s, source, name) {
			s.uses = append(s.uses, use)
			switch {
			case !s.counts(use):
			case use.Test:
				s.have.tests++
			default:
				s.have.callers++
			}
		}
	}
}

// counts reports whether a use is a certain one from outside s.
func (s *subject) counts(use Use) bool {
	return (use.Tie == Direct || use.Source.resolver.Rules().ByName) && !use.Import && (use.Source != s.Source || !s.Node.Contains(use.Node))
}

// usesIn resolves the mentions of one of s's names in a file, and returns its uses
// in source order. Each mention may cost a parse, so the likely calls go first.
func (q *Query) usesIn(s *subject, source *Source, name string) (uses []Use) {
	const maxRefs, batch = 200, 4
	text, isTest := source.File.Text, lang.IsTest(source.Path)
	var calls, others []int
	for _, at := range source.Symbols.Offsets(name) {
		if strings.HasPrefix(text[at+len(name):], "(") {
			calls = append(calls, at)
		} else {
			others = append(others, at)
		}
	}
	var have quota
	users, resolved := map[*syntax.Function]bool{}, 0
	spare := func(at int) bool {
		line := source.File.LineAt(at)
		enough := have.callers >= s.perFile.callers
		if isTest || source.File.InTest(line) {
			enough = have.tests >= s.perFile.tests
		}
		enough = enough && s.perFile != quota{} && !users[source.File.Outline().Enclosing(line)]
		s.skipped = s.skipped || enough && !isTest && !source.File.InTest(line)
		return enough
	}
	defer func() { slices.SortFunc(uses, func(a, b Use) int { return a.Node.StartByte() - b.Node.StartByte() }) }()
	for _, offsets := range [][]int{calls, others} {
		for some := range slices.Chunk(offsets, batch) {
			for _, ref := range source.Symbols.RefsAt(name, slices.DeleteFunc(some, spare)) {
				if s.only != nil && (ref.Call == nil || !s.only(ref.Call)) {
					continue
				}
				if resolved++; resolved > maxRefs {
					q.Omit("only the first %d uses of %s in %s were resolved", maxRefs, name, source.Path)
					return uses
				}
				use := q.classify(s.Def, source, ref)
				if use.Tie == unrelated {
					continue
				}
				uses = append(uses, use)
				if user := source.File.Outline().Enclosing(use.Line()); s.counts(use) && !users[user] {
					if users[user] = user != nil; use.Test {
						have.tests++
					} else {
						have.callers++
					}
				}
			}
		}
	}
	return uses
}
