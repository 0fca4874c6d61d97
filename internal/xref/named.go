package xref

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/packets"
)

// Named finds the code behind names that a claim about some lines uses: the
// definition of each, as those lines would resolve it or else the nearest of that
// name. For the function that holds the lines, it finds callers instead. A name
// may be qualified with dots.
func (x *Index) Named(ctx context.Context, path string, lines collect.Range, names []string) []packets.Evidence {
	const callers = 2
	q := x.newQuery(ctx, 2*usesBudget)
	at, err := q.locate(path, lines)
	if err != nil {
		return nil
	}
	var found []packets.Evidence
	var elsewhere []string
	for _, name := range names {
		owner, last := splitName(name)
		if _, own := splitName(at.symbol); last == own && (owner == "" || strings.Contains(at.symbol, owner)) {
			u := q.usage(at, quota{callers, 0})
			uses := slices.DeleteFunc(slices.Concat(u.callers, u.guesses), func(e packets.Evidence) bool { return e.Tier == packets.Aside })
			found = append(found, uses[:min(len(uses), callers)]...)
		} else if d, ok := q.resolveNear(at, last); ok {
			found = append(found, blockExcerpt(d))
		} else if last != "" {
			elsewhere = append(elsewhere, name)
		}
	}
	found = append(found, q.declarations(path, elsewhere)...)
	for i := range found {
		found[i].Tier = packets.Named
		q.Rely(found[i].Path)
	}
	return found
}

// splitName returns the last two words of a name such as "pool.Entry::close()".
func splitName(name string) (owner, last string) {
	name, _, _ = strings.Cut(name, "(")
	EachWord([]byte(name), func(word []byte) { owner, last = last, string(word) })
	return owner, last
}

// resolveNear resolves the mention of name that is nearest to a place.
func (q *Query) resolveNear(at *place, name string) (Def, bool) {
	const tries = 5
	if at.source == nil || name == "" {
		return Def{}, false
	}
	q.seekDeclarers(at)
	refs := at.source.Symbols.RefsTo(name)
	sortByDistance(refs, at.lines)
	for _, ref := range refs[:min(len(refs), tries)] {
		if d, ok := q.definitionOf(at.source, ref); ok {
			return d, true
		}
	}
	return Def{}, false
}

// declarations searches files like from for a declaration of each name. Where
// the name has an owner, the declaration or its file must bear it.
func (q *Query) declarations(from string, names []string) (found []packets.Evidence) {
	searches := make([]*textSearch, len(names))
	for i, name := range names {
		_, last := splitName(name)
		searches[i] = &textSearch{name: last, from: from, matches: func(_, _ string) bool { return true }}
	}
	q.searchText(searches, func(p string) bool {
		return path.Ext(p) == path.Ext(from) || lang.Of(from).Depth() == lang.Outline && lang.Of(p).Kin == lang.Of(from).Kin
	})
	for i, s := range searches {
		owner, _ := splitName(names[i])
		var matches []packets.Evidence
		for _, at := range slices.CompactFunc(s.places, func(a, b packets.Place) bool { return a.Path == b.Path }) {
			if q.resolverOf(at.Path) == nil || q.Load(at.Path) == nil {
				continue
			}
			source := q.Load(at.Path)
			for _, decl := range source.Symbols.Decls {
				d := Def{decl, source}
				owned := owner == "" || strings.Contains(strings.ToLower(at.Path+" "+d.Qualified()), strings.ToLower(owner))
				if decl.Name == s.name && owned && nameable(decl) && !inTest(source, decl.Node) {
					e := blockExcerpt(d)
					e.Link = packets.ByName
					matches = append(matches, e)
				}
			}
		}
		// Of many namesakes, any one would probably be the wrong one.
		if len(matches) <= 2 {
			found = append(found, matches...)
		}
	}
	return found
}
