package xref

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/packets"
)

// moreItems is how much one round of gathering adds.
const moreItems = 4

// More finds evidence of one role about some lines that have does not show. When
// every caller is shown it goes on to their callers, and likewise to the
// dependencies of dependencies. It finds nothing for lines that do not exist.
func (x *Index) More(ctx context.Context, path string, lines collect.Range, want packets.Role, have []packets.Evidence) Found {
	q, further := x.newQuery(ctx, 2*usesBudget), x.newQuery(ctx, 2*usesBudget)
	at, err := q.locate(path, lines)
	if err != nil {
		return Found{Omitted: []string{err.Error()}}
	}
	b := q.newBundle(moreItems, have...)
	enough := quota{len(have) + moreItems, 0}
	var rest []packets.Evidence
	switch want {
	case packets.Test:
		rest = b.take(q.usage(at, quota{0, enough.callers}).tests, moreItems)
	case packets.Contract:
		rest = b.take(q.contracts(at), moreItems)
	case packets.Dependency, packets.Implementation:
		if e, err := at.implementation(q); err == nil && !b.shows(packets.Evidence{Path: path, StartLine: at.extent.Start, Content: linesOf(at.text, at.extent)}) {
			b.take([]packets.Evidence{e}, 1)
		}
		rest = b.take(q.dependencies(at, len(have)+moreItems), moreItems)
		for _, next := range further.placesOf(b, packets.Dependency) {
			b.take(further.dependencies(next, moreItems), moreItems)
		}
	default:
		u := q.usage(at, enough)
		rest = b.take(slices.Concat(u.callers, u.guesses), moreItems)
		var subjects []*subject
		for _, next := range further.placesOf(b, packets.Caller) {
			subjects = append(subjects, next.subjects()...)
		}
		if subjects != nil {
			further.search(subjects, enough, false)
			rest = b.take(usageOf(subjects).callers, moreItems)
		}
	}
	found := b.found(rest)
	found.Omitted = append(found.Omitted, q.limits()...)
	number(found.Evidence, have)
	return found
}

// placesOf returns the places of the evidence that is already had in a role, if
// the bundle has found nothing nearer.
func (q *Query) placesOf(b *bundle, role packets.Role) []*place {
	var places []*place
	for _, e := range b.have {
		if e.Role != role || len(b.items) > 0 || len(places) == 2*moreItems {
			continue
		}
		line := e.Line
		if line == 0 {
			line = e.Range().End
		}
		if at, err := q.locate(e.Path, collect.Range{Start: line, End: line}); err == nil && at.source != nil {
			places = append(places, at)
		}
	}
	return places
}

// contracts finds what promises something about a place: the declarations that
// its method overrides, then documentation that names it as code.
func (q *Query) contracts(at *place) []packets.Evidence {
	var excerpts []packets.Evidence
	var searches []*textSearch
	for _, d := range at.defs {
		for _, base := range q.overridden(d) {
			excerpts = append(excerpts, definitionExcerpt(base, packets.Contract))
		}
		if name := newSubject(d).names[0]; name != "" {
			searches = append(searches, &textSearch{name: name, from: at.path, matches: func(before, after string) bool {
				return strings.HasPrefix(after, "(") || strings.HasPrefix(after, "`") || strings.HasPrefix(before, "#")
			}})
		}
	}
	q.searchText(searches, func(p string) bool {
		return WordList("md mdx rst adoc").Has(strings.TrimPrefix(path.Ext(p), ".")) && !strings.HasPrefix(strings.ToLower(path.Base(p)), "change")
	})
	for _, s := range searches {
		excerpts = append(excerpts, q.textExcerpts(s, 3, 15, func(string) packets.Role { return packets.Contract })...)
	}
	return excerpts
}
