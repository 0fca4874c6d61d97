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
	return use.Tie != unrelated && (use.Tie == Direct || use.Source.resolver.Rules().ByName) && !use.Import && (use.Source != s.Source || !s.Node.Contains(use.Node))
}

// maxMisses is how many bodies a brief search parses in vain for one definition.
// An everyday name, such as `from`, is mostly that of something else.
const maxMisses = 16

// usesIn resolves the mentions of one of s's names in a file, and returns its uses
// in source order.
func (q *Query) usesIn(s *subject, source *Source, name string) (uses []Use) {
	const maxRefs, batch = 200, 4
	file, brief := source.File, s.perFile != quota{}
	var have quota
	users, resolved := map[*syntax.Function]bool{}, 0
	spare := func(at int) bool {
		line := file.LineAt(at)
		test := lang.IsTest(source.Path) || file.InTest(line)
		enough := test && have.tests >= s.perFile.tests || !test && have.callers >= s.perFile.callers
		needless := brief && (enough || s.misses >= maxMisses) && !users[file.Outline().Enclosing(line)]
		s.skipped = s.skipped || needless && (!test || !enough)
		return needless
	}
	defer func() { slices.SortFunc(uses, func(a, b Use) int { return a.Node.StartByte() - b.Node.StartByte() }) }()
	for _, offsets := range byPromise(file.Text, name, s.ownerName(), source.Symbols.Offsets(name)) {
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
				if use.Tie != unrelated {
					uses = append(uses, use)
				}
				switch user := file.Outline().Enclosing(use.Line()); {
				case use.Tie > Dispatch && brief && ref.Node.InFold():
					s.misses++
				case !s.counts(use) || users[user]:
				case use.Test:
					users[user], have.tests = user != nil, have.tests+1
				default:
					users[user], have.callers = user != nil, have.callers+1
				}
			}
		}
	}
	return uses
}

// byPromise sorts the offsets of a name into likely calls, other mentions, and
// those that are spelt as a member of some other type. Each may cost a parse.
func byPromise(text, name, owner string, offsets []int) (ranks [3][]int) {
	for _, at := range offsets {
		before, qualified := strings.CutSuffix(text[:at], "::")
		if !qualified {
			before, qualified = strings.CutSuffix(before, ".")
		}
		start := len(before)
		for qualified && start > 0 && lang.IsWordByte(before[start-1]) {
			start--
		}
		rank := 1
		if word := before[start:]; Capitalised(word) && word != owner && word != "Self" {
			rank = 2
		} else if strings.HasPrefix(text[at+len(name):], "(") {
			rank = 0
		}
		ranks[rank] = append(ranks[rank], at)
	}
	return ranks
}
