package xref

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// dependencies returns up to limit of the functions, constants and types that a
// place uses: those on its own lines first, and calls before other mentions.
func (q *Query) dependencies(at *place, limit int) (excerpts []packets.Evidence) {
	if at.source == nil {
		return nil
	}
	const reach = 150 // lines, within which there are enough names
	refs := at.source.Symbols.RefsIn(max(at.extent.Start, at.lines.Start-reach), min(at.extent.End, at.lines.Start+reach))
	sortByDistance(refs, at.lines)
	field := func(d Def) bool {
		return d.Kind == syntax.VarDecl && d.IsMember() && !d.Is(syntax.Static) && !constantName(d.Name)
	}
	for _, d := range q.definitions(at, refs, limit, field) {
		excerpts = append(excerpts, definitionExcerpt(d, packets.Dependency))
	}
	return excerpts
}

// namedOn returns up to limit definitions of the names on some lines of a place,
// calls first.
func (q *Query) namedOn(at *place, lines []collect.Range, limit int) (excerpts []packets.Evidence) {
	if at.source == nil {
		return nil
	}
	var calls, others []syntax.Ref
	for _, r := range lines {
		for _, ref := range at.source.Symbols.RefsIn(r.Start, r.End) {
			if ref.Call != nil {
				calls = append(calls, ref)
			} else {
				others = append(others, ref)
			}
		}
	}
	for _, d := range q.definitions(at, append(calls, others...), limit, func(Def) bool { return false }) {
		e := blockExcerpt(d)
		e.Tier = packets.Named
		excerpts = append(excerpts, e)
	}
	return excerpts
}

func sortByDistance(refs []syntax.Ref, from collect.Range) {
	distance := func(r syntax.Ref) int {
		line := r.Node.Line()
		d := max(0, from.Start-line, 2*(line-from.End)) // what comes before matters more
		if r.Call == nil {
			d += 2*d + 1
		}
		return d
	}
	slices.SortStableFunc(refs, func(a, b syntax.Ref) int { return distance(a) - distance(b) })
}

// definitions resolves refs in order, and returns the first limit definitions
// that lie outside the place.
func (q *Query) definitions(at *place, refs []syntax.Ref, limit int, skip func(Def) bool) (defs []Def) {
	const maxRefs = 300
	q.focusOn("")
	q.seekDeclarers(at)
	for _, ref := range refs[:min(len(refs), maxRefs)] {
		if len(defs) >= limit {
			break
		}
		d, ok := q.definitionOf(at.source, ref)
		if !ok || skip(d) || d.Source.Path == at.path && at.extent.Contains(d.Node.Line()) {
			continue
		}
		if d.Kind != syntax.TypeParamDecl && (d.Kind != syntax.VarDecl || !d.Local()) && !slices.ContainsFunc(defs, d.Same) {
			defs = append(defs, d)
		}
	}
	return defs
}

// definitionOf resolves a reference, and a call of a type to its constructor.
func (q *Query) definitionOf(source *Source, ref syntax.Ref) (Def, bool) {
	if source.byName() {
		return q.definitionByName(source, ref)
	}
	v := q.Whole(q.meaning(source, ref.Expr))
	if ref.Call != nil {
		if constructor := q.constructorOf(source, v); constructor.Kind == Definition {
			v = constructor
		}
	}
	if v.Kind != Definition {
		return Def{}, false
	}
	return bestOverload(v.Defs, ref.Call), true
}

// blockExcerpt shows a definition, and with a constant the block that it stands
// in, since a wrong constant is known by its neighbours.
func blockExcerpt(d Def) packets.Evidence {
	const reach = 8
	e := definitionExcerpt(d, packets.Dependency)
	_, e.Line, _ = d.Lines()
	if d.Kind != syntax.VarDecl || !Capitalised(d.Name) || d.IsMember() && !d.Is(syntax.Static) && !constantName(d.Name) {
		return e
	}
	filled := func(line int) bool { return strings.TrimSpace(d.Source.File.Lines(line, line)) != "" }
	own, r := e.Range(), e.Range()
	for r.Start > own.Start-reach && filled(r.Start-1) {
		r.Start--
	}
	for r.End < own.End+reach && filled(r.End+1) {
		r.End++
	}
	block := quote(e.Path, d.Source.lines, r, own, maxExcerptBytes)
	e.StartLine, e.Content = block.StartLine, block.Content
	return e
}

func constantName(name string) bool {
	return Capitalised(name) && !slices.ContainsFunc([]byte(name), func(c byte) bool { return 'a' <= c && c <= 'z' }) && len(name) > 3
}

// bestOverload prefers a definition that has a body and fits the call.
func bestOverload(defs []Def, call *syntax.Call) Def {
	for _, d := range defs {
		if !d.Is(syntax.Abstract) && Misfit(d.Decl, call, true) == "" {
			return d
		}
	}
	return defs[0]
}

// overridden returns the declarations, in bases and traits, of the method d.
func (q *Query) overridden(d Def) []Def {
	if !d.IsMember() || d.Owner() == nil {
		return nil
	}
	q.steps = 0
	var found []Def
	for _, base := range q.bases(Value{Defs: []Def{{d.Owner(), d.Source}}}) {
		if v := q.Member(d.Source, base, d.Name, syntax.AnySpace); v.Kind == Definition {
			found = append(found, v.Defs[0])
		}
	}
	return found
}
