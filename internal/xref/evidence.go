package xref

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

const (
	// The bytes that one place's evidence may parse to find uses, and then dependencies.
	usesBudget       = 900 << 10
	dependencyBudget = 200 << 10
	// smallFile is the size up to which a file is shown whole.
	smallFile = 3000
	// maxImplementationBytes is what a long function is cut down to.
	maxImplementationBytes = 20_000
	// windowLines is shown on each side of lines that no declaration holds.
	windowLines = 20
	maxSubjects = 3
)

// place is some lines of a file, and the declarations that they belong to.
type place struct {
	path, text string
	lines      collect.Range
	// source is nil for a file without a usable tree.
	source *Source
	// extent holds lines, widened to whole declarations.
	extent collect.Range
	symbol string
	defs   []Def
}

func (q *Query) locate(p string, lines collect.Range) (*place, error) {
	text, err := q.Text(p)
	if err != nil {
		return nil, err
	}
	if q.lineCounts[p] == 0 {
		q.lineCounts[p] = lineCount(text)
	}
	total := q.lineCounts[p]
	if lines.Len() == 0 {
		lines.Start = max(1, min(lines.Start, total))
		lines.End = lines.Start
	}
	if lines.Start < 1 || lines.End > total {
		return nil, fmt.Errorf("%s has %s, so it has no line %d", p, clip.Count(total, "line"), max(lines.Start, lines.End))
	}
	at := &place{path: p, text: text, lines: lines}
	at.extent = collect.Range{Start: max(1, lines.Start-windowLines), End: min(total, lines.End+windowLines)}
	if q.paid[p] = true; q.resolverOf(p) != nil {
		at.source = q.Load(p)
	}
	if at.source != nil {
		at.findDeclarations()
	}
	return at, nil
}

// findDeclarations picks the innermost named declarations that others can use.
func (at *place) findDeclarations() {
	const longFunction = 150
	extent := at.lines
	// Decorators and comments reach a little above a declaration's own lines.
	for d := range at.source.Symbols.DeclsOn(at.lines.Start, at.lines.End+windowLines) {
		if !nameable(d) {
			continue
		}
		doc, start, end := d.Lines()
		if start > at.lines.End || len(at.defs) > 0 && d.Kind != syntax.FuncDecl && at.defs[len(at.defs)-1].Kind == syntax.FuncDecl {
			continue
		}
		if doc <= at.lines.Start && at.lines.End <= end || len(at.defs) > 0 && at.defs[0].Kind != syntax.FuncDecl && d.Kind == syntax.FuncDecl {
			at.defs = slices.DeleteFunc(at.defs, func(outer Def) bool {
				return outer.Node.Contains(d.Node) && (outer.Kind != syntax.FuncDecl || !d.Local() || outer.Node.Line() < at.lines.Start)
			})
		}
		if len(at.defs) < maxSubjects && !slices.ContainsFunc(at.defs, func(outer Def) bool { return outer.Node.Contains(d.Node) }) {
			at.defs = append(at.defs, Def{d, at.source})
		}
	}
	for _, d := range at.defs {
		doc, _, end := d.Lines()
		extent = collect.Range{Start: min(extent.Start, doc), End: max(extent.End, end)}
	}
	f := at.source.File.Outline().Enclosing(at.lines.Start)
	for f != nil && f.Parent != nil && f.Parent.End-f.Parent.Start < longFunction && (f.Name == "" || len(at.defs) > 0 && at.defs[0].Local()) {
		f = f.Parent
	}
	if f != nil {
		extent, at.symbol = collect.Range{Start: min(extent.Start, f.DocStart), End: max(extent.End, f.End)}, f.Qualified
	}
	if len(at.defs) > 0 {
		at.symbol = at.defs[0].Qualified()
	}
	if f != nil || len(at.defs) > 0 {
		at.extent = extent
	}
}

// nameable reports whether d is something that code elsewhere refers to by name.
func nameable(d *syntax.Decl) bool {
	switch d.Kind {
	case syntax.FuncDecl:
		return d.Name != "" || d.Node.Parent().Is(lang.Export) || d.Node.Parent().Slot(lang.Left).Text() == syntax.WholeExport
	case syntax.TypeDecl, syntax.AliasDecl, syntax.VarDecl, syntax.ObjectDecl:
		owner := d.Owner()
		return strings.Trim(d.Name, "0123456789") != "" && !d.Local() && (owner == nil || owner.Kind != syntax.ObjectDecl)
	}
	return false
}

func (at *place) subjects() []*subject {
	subjects := make([]*subject, len(at.defs))
	for i, d := range at.defs {
		subjects[i] = newSubject(d)
	}
	return subjects
}

func (at *place) implementation(q *Query) (packets.Evidence, error) {
	r := at.extent
	if len(at.text) <= smallFile {
		r = collect.Range{Start: 1, End: lineCount(at.text)}
	}
	e := quote(at.path, func(r collect.Range) string { return linesOf(at.text, r) }, r, at.lines, maxImplementationBytes)
	if len(e.Content) > maxBytes {
		return e, fmt.Errorf("%s: lines %d-%d hold %d bytes, and evidence takes at most %d; name fewer lines",
			at.path, at.lines.Start, at.lines.End, len(e.Content), maxBytes)
	}
	if len(linesOf(at.text, r)) > maxImplementationBytes && e.Range() != r {
		q.Omit("only lines %d-%d of lines %d-%d are shown", e.StartLine, e.Range().End, r.Start, r.End)
	}
	e.Role, e.Symbol = packets.Implementation, at.symbol
	q.Rely(at.path)
	return e, nil
}

// usage is the excerpts of a place's uses, best first.
type usage struct {
	callers, guesses, tests []packets.Evidence
	capped                  bool // some files or places that name it were not read
}

// usageOf takes one use from each file before a second from any.
func usageOf(subjects []*subject) (u usage) {
	const maxExcerpts = 200
	type turn struct {
		Use
		round int
	}
	var turns []turn
	for _, s := range subjects {
		u.capped = u.capped || s.unread() > 0 || s.skipped
		rounds := map[string]int{}
		for _, use := range s.uses {
			if !use.Import && (use.Source.Path != s.Source.Path || !s.Node.Contains(use.Node)) {
				turns = append(turns, turn{use, rounds[use.Source.Path]})
				rounds[use.Source.Path]++
			}
		}
	}
	slices.SortStableFunc(turns, func(a, b turn) int {
		return slices.Compare([]int{int(a.Tie), indirection(a.Use), a.round}, []int{int(b.Tie), indirection(b.Use), b.round})
	})
	for _, t := range turns {
		list := &u.callers
		if t.Test {
			list = &u.tests
		} else if t.Tie == ByName {
			list = &u.guesses
		}
		if len(*list) < maxExcerpts {
			*list = append(*list, callerExcerpt(t.Use))
		}
	}
	// A short name that matches all over is a common one, and its matches are bulk.
	const fewGuesses, longName = 3, 10
	if len(u.guesses) > fewGuesses && len(subjects[0].names[0]) < longName {
		for i := range u.guesses {
			u.guesses[i].Tier = packets.Aside
		}
	}
	return u
}

// usage searches for the uses of a place.
func (q *Query) usage(at *place, enough quota) usage {
	if at.source == nil {
		return q.textUsage([]*place{at})[0]
	}
	subjects := at.subjects()
	q.search(subjects, enough, false)
	for _, s := range subjects {
		if s.unread() > 0 {
			q.Omit("%s that name %s were not parsed, so it may have more uses", clip.Count(s.unread(), "more file"), s.names[0])
		}
	}
	return usageOf(subjects)
}

// Evidence gathers what a judge needs to decide a claim about some lines: their
// function first, then its callers, tests and dependencies.
func (x *Index) Evidence(ctx context.Context, path string, lines collect.Range) (Found, error) {
	const callerSlots, guessSlots, testSlots = 7, 4, 2
	q := x.newQuery(ctx, usesBudget)
	at, err := q.locate(path, lines)
	if err != nil {
		return Found{}, err
	}
	implementation, err := at.implementation(q)
	if err != nil {
		return Found{}, err
	}
	b := q.newBundle(maxItems)
	b.items = append(b.items, implementation)
	u := q.usage(at, quota{callerSlots + 1, testSlots})
	q.budget = dependencyBudget
	dependencies := q.dependencies(at, maxItems)

	u.callers = b.take(u.callers, callerSlots)
	u.guesses = b.take(u.guesses, min(guessSlots, callerSlots+1-len(b.items)))
	u.tests = b.take(u.tests, testSlots)
	dependencies = b.take(dependencies, maxItems)
	u.callers = b.take(u.callers, maxItems)
	slices.SortStableFunc(b.items, func(a, b packets.Evidence) int { return roleOrder(a) - roleOrder(b) })

	found := b.found(u.callers, u.guesses, u.tests, dependencies)
	found.Omitted, found.MoreCallers = append(found.Omitted, q.limits()...), found.MoreCallers || u.capped
	if at.source == nil {
		found.Omitted = append(found.Omitted, path+" was not parsed, so it is shown by lines and its uses are matched by name")
	}
	number(found.Evidence, nil)
	return found, ctx.Err()
}

func roleOrder(e packets.Evidence) int {
	order := 2 * slices.Index([]packets.Role{packets.Implementation, packets.Caller, packets.Test, packets.Dependency}, e.Role)
	if e.Link == packets.ByName {
		order++
	}
	return order
}
