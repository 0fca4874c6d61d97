package xref

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/tasks"
)

const (
	// Resolving one name gives up past these, so cycles and long chains end.
	maxDepth = 64
	maxSteps = 4000
	// minBudget is too little to be worth reading another file for.
	minBudget = 2 << 10
	// maxNamedImports is how many unresolved imports a note spells out.
	maxNamedImports = 5
)

// Query is the state of one question. It belongs to one goroutine.
type Query struct {
	*Index
	Ctx context.Context
	// budget is how many more bytes may be parsed. A file costs its size even
	// if an earlier query parsed it, which keeps answers independent.
	budget int
	// paid holds the files that cost nothing, as the caller parses them anyway.
	paid map[string]bool
	// Thorough makes sure that a missing name is missing, at more cost.
	Thorough bool
	// exact gives up on a type where it could only be guessed, as that of an
	// element or of what a library's container holds.
	exact bool
	// Skimming, if set, is the name being checked. A module whose text seems to
	// declare what is looked up in it is then trusted, and not parsed.
	Skimming string
	// focus, if set, holds the names that matter. The bodies in a large file that
	// hold none of them stay folded, and cost nothing.
	focus *matcher

	sources      map[string]*Source
	declarers    map[kinName]*mentions
	lineCounts   map[string]int
	contents     map[Def]Value
	imports      map[Def]Value
	Active       map[Lookup]bool
	depth, steps int

	// These remember what weighing one claim found out, for the next.
	searched    map[searchKey]searchResult
	rivals      map[searchKey]*Rivals
	descendants map[*syntax.Decl]family
	unbound     map[*syntax.File][]string
	holders     map[string]string

	// overBudget holds the cost of each file that the budget kept from being parsed.
	overBudget map[string]int
	unresolved []string
	omitted    []string
}

// Lookup is a search in progress, which a cycle of imports or bases would repeat.
type Lookup struct {
	Path  string
	Scope *syntax.Scope
	Name  string
}

func (x *Index) newQuery(ctx context.Context, budget int, paid ...string) *Query {
	q := &Query{
		Index: x, Ctx: ctx, budget: budget, paid: map[string]bool{}, overBudget: map[string]int{},
		sources: map[string]*Source{}, lineCounts: map[string]int{}, contents: map[Def]Value{}, Active: map[Lookup]bool{},
		searched: map[searchKey]searchResult{}, rivals: map[searchKey]*Rivals{}, descendants: map[*syntax.Decl]family{},
		unbound: map[*syntax.File][]string{}, holders: map[string]string{}, imports: map[Def]Value{},
	}
	for _, p := range paid {
		q.paid[p] = true
	}
	return q
}

// baseBudget is whole if any of the paths is Python or a script, whose files are
// parsed whole, and otherwise folded.
func (x *Index) baseBudget(paths []string, folded, whole int) int {
	if slices.ContainsFunc(paths, func(p string) bool { return x.resolverOf(p) != nil && x.resolverOf(p).Rules().Dynamic }) {
		return whole
	}
	return folded
}

// Load returns the source at p, or nil if it is unreadable or over budget.
func (q *Query) Load(p string) *Source {
	if s, ok := q.sources[p]; ok {
		return s
	}
	q.loadAll([]string{p})
	return q.sources[p]
}

// loadAll parses side by side those of the files that the budget allows.
func (q *Query) loadAll(paths []string) {
	var admitted, texts []string
	for _, p := range paths {
		if _, ok := q.sources[p]; ok || q.Ctx.Err() != nil {
			continue
		}
		if !q.paid[p] && (q.budget < minBudget || q.overBudget[p] > q.budget) {
			q.overBudget[p] = max(q.overBudget[p], 1)
			continue
		}
		text, err := q.Text(p)
		if !q.paid[p] {
			cost := q.cost(p, text)
			if cost > q.budget {
				q.overBudget[p] = cost
				continue
			}
			q.budget -= cost
		}
		delete(q.overBudget, p)
		if q.sources[p] = nil; err != nil {
			q.Omit("%s could not be read; a sparse or partial clone may lack it", p)
			continue
		}
		q.Rely(p)
		admitted, texts = append(admitted, p), append(texts, text)
	}
	parsed := make([]*Source, len(admitted))
	tasks.Each(len(admitted), func(i int) { parsed[i] = q.parse(admitted[i], texts[i]) })
	for _, s := range parsed {
		if s != nil {
			q.sources[s.Path] = s
		}
	}
}

func (q *Query) focusOn(name string) {
	if q.focus == nil {
		q.focus = &matcher{}
	}
	if name != "" {
		q.focus.add(name)
	}
}

// cost is the bytes of a file that will be parsed: all but the bodies that hold
// no name in focus.
func (q *Query) cost(p, text string) int {
	cost := len(text)
	if q.focus == nil {
		return cost
	}
	for _, body := range q.cache.Bodies(p, text) {
		needed := false
		if len(q.focus.names) > 0 {
			q.focus.find([]byte(text[body.Start:body.End]), func(int, int) { needed = true })
		}
		if !needed {
			cost -= body.End - body.Start
		}
	}
	return cost
}

// Loaded reports whether the source at p is to be had at no further cost.
func (q *Query) Loaded(p string) bool { return q.paid[p] || q.sources[p] != nil }

// Mentions reports whether the file at p holds word, or cannot be read.
func (q *Query) Mentions(p, word string) bool {
	return q.mentioned.Get(p+"\x00"+word, func() bool {
		text, err := q.Text(p)
		return err != nil || HasWord(text, word)
	})
}

// Open loads the module file at p in order to look name up in it. If that is
// needless or impossible, it returns nil and the answer to the lookup.
func (q *Query) Open(p, name string) (*Source, Value) {
	if !q.Loaded(p) {
		if q.Skimming != "" && q.Mentions(p, name) {
			return nil, Value{Trusted: true}
		}
		text, _ := q.Text(p) // one that cannot be read counts as mentioning it
		if !q.Thorough && !q.Mentions(p, name) && !strings.Contains(text, q.resolverOf(p).Rules().Wildcard) {
			return nil, Value{Kind: Missing, Doubt: p + " was not parsed"}
		}
	}
	return q.Load(p), Value{Lost: true}
}

// Omit notes, once, something that the query left out.
func (q *Query) Omit(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(q.omitted, note) {
		q.omitted = append(q.omitted, note)
	}
}

// LostImport records an import that should lead into the repository and does not.
func (q *Query) LostImport(from *Source, name string) {
	if entry := fmt.Sprintf("%q in %s", name, from.Path); !slices.Contains(q.unresolved, entry) {
		q.unresolved = append(q.unresolved, entry)
	}
}

// limits says what kept the query from seeing everything.
func (q *Query) limits() []string {
	notes := slices.Clone(q.omitted)
	if n := len(q.unresolved); n > 0 {
		note := clip.Count(n, "import") + " did not resolve: " + strings.Join(q.unresolved[:min(n, maxNamedImports)], ", ")
		if n > maxNamedImports {
			note += ", and more"
		}
		notes = append(notes, note)
	}
	return notes
}
