package xref

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// kinName is a name among the languages that can use one another's.
type kinName struct {
	kin  lang.Family
	name string
}

func kinNameIn(p, name string) kinName { return kinName{lang.Of(p).Kin, longestWord(name)} }

// mentions holds the files that have a name, in order.
type mentions struct{ declaring, others []string }

// mentionsOf finds in one scan the files that seem to declare each name, and if
// asked the others that hold it. It reports whether it read every file.
func (q *Query) mentionsOf(names []kinName, others bool) (found map[kinName]*mentions, complete bool) {
	found = map[kinName]*mentions{}
	matchers := map[lang.Family]*matcher{}
	for _, n := range names {
		if found[n] = &(mentions{}); n.name != "" {
			matchers[n.kin] = cmp.Or(matchers[n.kin], &matcher{})
			matchers[n.kin].add(n.name)
		}
	}
	if len(matchers) == 0 {
		return found, true
	}
	paths := slices.DeleteFunc(slices.Clone(q.Tree.Paths()), func(p string) bool { return matchers[lang.Of(p).Kin] == nil || ThirdParty(p) })
	var mu sync.Mutex
	complete = q.read(paths, func(p string, data []byte) {
		kin := lang.Of(p).Kin
		m, declared := matchers[kin], map[int]bool{}
		m.find(data, func(name, at int) { declared[name] = declared[name] || seemsDeclared(data, at, at+len(m.names[name])) })
		mu.Lock()
		defer mu.Unlock()
		for name, declares := range declared {
			if files := found[kinName{kin, m.names[name]}]; declares {
				files.declaring = append(files.declaring, p)
			} else if others {
				files.others = append(files.others, p)
			}
		}
	})
	for _, files := range found {
		slices.Sort(files.declaring)
		slices.Sort(files.others)
	}
	return found, complete
}

// nearestFirst orders a copy of paths by how near each is to from, with tests last.
func nearestFirst(paths []string, from string) []string {
	rank := func(p string) int {
		switch {
		case p == from:
			return -1 << 20
		case lang.IsTest(p):
			return 1<<10 - SharedFolders(p, from)
		}
		return -SharedFolders(p, from)
	}
	ranks := make(map[string]int, len(paths))
	for _, p := range paths {
		ranks[p] = rank(p)
	}
	return slices.SortedStableFunc(slices.Values(paths), func(a, b string) int { return ranks[a] - ranks[b] })
}

// seekDeclarers finds, in one scan, which files may declare the names that some
// places use, where those are matched by name.
func (q *Query) seekDeclarers(places ...*place) {
	var names []kinName
	for _, at := range places {
		if at == nil || at.source == nil || !at.source.byName() {
			continue
		}
		for _, ref := range at.source.Symbols.RefsIn(at.extent.Start, at.extent.End) {
			if name := kinNameIn(at.path, ref.Name); q.declarers[name] == nil && worthFinding(ref) {
				names = append(names, name)
			}
		}
	}
	if names == nil {
		return
	}
	found, _ := q.mentionsOf(names, false) // the scan notes what it left out
	for name, files := range q.declarers {
		found[name] = files
	}
	q.declarers = found
}

// worthFinding leaves out what is most likely a field or a variable.
func worthFinding(ref syntax.Ref) bool {
	return len(ref.Name) > 2 && (ref.Call != nil || Capitalised(ref.Name) || !isCommon(ref.Name))
}

// definitionByName finds what ref means: what its scopes declare, or else the
// one likely declaration of its name. [Query.seekDeclarers] must have seen it.
func (q *Query) definitionByName(source *Source, ref syntax.Ref) (Def, bool) {
	const maxFiles = 4
	receiver := ref.Expr.X.LastName()
	near, ok := Def{}, false
	if ref.Expr.Op == syntax.NameOp || isSelf(receiver) {
		if near, ok = inScope(source, ref); ok && !isPrototype(near) && (!near.Local() || ref.Expr.Op == syntax.NameOp) {
			return near, true
		}
	}
	files := q.declarers[kinNameIn(source.Path, ref.Name)]
	if files == nil || !worthFinding(ref) {
		return Def{}, false
	}
	paths := files.declaring
	if len(paths) > maxFiles {
		// Of many namesakes, only one in a file that is named for the receiver or the name can be told.
		paths = slices.DeleteFunc(slices.Clone(paths), func(p string) bool {
			return p != source.Path && !strings.EqualFold(Stem(p), receiver) && Stem(p) != ref.Name
		})
	}
	var found []Def
	for _, p := range nearestFirst(paths, source.Path)[:min(len(paths), maxFiles)] {
		if q.resolverOf(p) == nil || lang.IsTest(p) && !lang.IsTest(source.Path) || q.Load(p) == nil {
			continue
		}
		for _, decl := range q.Load(p).Symbols.Decls {
			if d := (Def{decl, q.Load(p)}); d.Name == ref.Name && !d.Local() && nameable(decl) && !d.Is(syntax.Constructor) && mayMean(d, source, ref) && tied(d, source, ref) {
				found = append(found, d)
			}
		}
	}
	for _, better := range []func(Def) bool{
		func(d Def) bool { return receiver != "" && strings.EqualFold(d.ownerName(), receiver) },
		func(d Def) bool { return !d.Is(syntax.Abstract) },
	} {
		if slices.ContainsFunc(found, better) {
			found = slices.DeleteFunc(found, func(d Def) bool { return !better(d) })
		}
	}
	if len(found) == 0 || slices.ContainsFunc(found, func(d Def) bool { return d.ownerName() != found[0].ownerName() }) {
		return Def{}, false
	}
	return found[0], true
}
