package xref

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

const (
	maxItems = 12
	maxBytes = 60_000
	// A supporting excerpt has at most maxExcerptBytes and, by its role, these many lines.
	maxExcerptBytes = 6000
	maxCallerLines  = 80
	maxTestLines    = 50
	maxCalleeLines  = 50
	maxTypeLines    = 30
	// linesAfterCall shows what a caller does with the result.
	linesAfterCall = 4
)

// Found is the evidence for one place.
type Found struct {
	Evidence []packets.Evidence
	// Omitted says, in sentences, what was left out or could not be seen.
	Omitted []string
	// MoreCallers says that Evidence may not hold every caller.
	MoreCallers bool
}

func lineCount(text string) int { return strings.Count(strings.TrimSuffix(text, "\n"), "\n") + 1 }

// linesOf returns the lines of text in r, with no final newline.
func linesOf(text string, r collect.Range) string {
	for range r.Start - 1 {
		_, text, _ = strings.Cut(text, "\n")
	}
	end := 0
	for range r.Len() {
		i := strings.IndexByte(text[end:], '\n')
		if i < 0 {
			return text
		}
		end += i + 1
	}
	return text[:max(0, end-1)]
}

// quote makes evidence of the lines r, cut down around keep to at most limit bytes if it can be.
func quote(p string, lines func(collect.Range) string, r, keep collect.Range, limit int) packets.Evidence {
	for len(lines(r)) > limit && r != keep {
		r = collect.Range{Start: keep.Start - (keep.Start-r.Start)*3/4, End: keep.End + (r.End-keep.End)*3/4}
	}
	// A final blank line would read as a final newline.
	content := lines(r)
	for ; r.End > keep.End && strings.HasSuffix(content, "\n"); r.End-- {
		content = content[:len(content)-1]
	}
	return packets.Evidence{Path: p, StartLine: r.Start, Content: content}
}

func (s *Source) lines(r collect.Range) string { return s.File.Lines(r.Start, r.End) }

func lineRange(n syntax.Node) collect.Range { return collect.Range{Start: n.Line(), End: n.EndLine()} }

// callerExcerpt shows a use from the start of its function, so that its guards show.
func callerExcerpt(u Use) packets.Evidence {
	const maxCallLines = 12
	site := lineRange(u.Node)
	last := site.End
	if u.Call != nil {
		last = max(last, min(u.Call.Node.EndLine(), last+maxCallLines))
	}
	role, limit := packets.Caller, maxCallerLines
	if u.Test {
		role, limit = packets.Test, maxTestLines
	}
	f := u.Source.File.Outline().Around(u.Node)
	// A callback's guards may be in the function around it, but a test's are its own.
	for f != nil && f.Name == "" && f.Parent != nil && site.Start-f.Parent.Start < limit && (!u.Test || f.End-f.Start < 2) {
		f = f.Parent
	}
	var r collect.Range
	symbol := ""
	if f != nil {
		r, symbol = collect.Range{Start: f.Start, End: f.End}, f.Qualified
	} else {
		statement := u.Node
		for statement.Parent().Parent().Ok() {
			statement = statement.Parent()
		}
		r = lineRange(statement)
		r.Start = max(1, min(r.Start, site.Start-linesAfterCall), site.Start-maxTypeLines)
	}
	r.Start = min(site.Start, max(r.Start, site.Start-limit))
	if after := last + linesAfterCall; u.Test {
		r.End = min(r.End, after+2*linesAfterCall)
	} else if r.End > after+2 {
		r.End = after
	}
	e := quote(u.Source.Path, u.Source.lines, r, site, maxExcerptBytes)
	e.Role, e.Symbol, e.Line, e.Link = role, symbol, site.Start, packets.Resolved
	if u.Tie != Direct {
		e.Link = packets.ByName
	}
	return e
}

// definitionExcerpt shows a declaration from its comment on.
func definitionExcerpt(d Def, role packets.Role) packets.Evidence {
	const maxDocLines = 15
	doc, start, end := d.Lines()
	limit := maxTypeLines
	if d.Kind == syntax.FuncDecl {
		limit = maxCalleeLines
	}
	r := collect.Range{Start: max(doc, start-maxDocLines), End: min(end, start+limit-1)}
	e := quote(d.Source.Path, d.Source.lines, r, collect.Range{Start: start, End: start}, maxExcerptBytes)
	e.Role, e.Symbol, e.Link = role, d.Qualified(), packets.Resolved
	if d.Source.byName() {
		e.Link = packets.ByName
	}
	return e
}

// bundle collects excerpts within the limits of one verification.
type bundle struct {
	q *Query
	// have is evidence that is not to be repeated, and that counts against the limit on bytes.
	have  []packets.Evidence
	items []packets.Evidence
	room  int
	// left counts by role what there was no room for.
	left      map[packets.Role]int
	untracked []string
	// withheldCaller says that a caller lies in a file which may not be quoted.
	withheldCaller bool
}

func (q *Query) newBundle(room int, have ...packets.Evidence) *bundle {
	return &bundle{q: q, have: have, room: room, left: map[packets.Role]int{}}
}

// shows reports whether some excerpt holds the line that e is there for.
func (b *bundle) shows(e packets.Evidence) bool {
	holds := func(other packets.Evidence) bool {
		if other.Path != e.Path {
			return false
		}
		if e.Line > 0 {
			return other.Range().Contains(e.Line)
		}
		return other.Range().Contains(e.StartLine) && other.Range().Contains(e.Range().End)
	}
	return slices.ContainsFunc(b.have, holds) || slices.ContainsFunc(b.items, holds)
}

func (b *bundle) size() (size int) {
	for _, e := range slices.Concat(b.have, b.items) {
		size += len(e.Content)
	}
	return size
}

// take adds excerpts until limit of them are in, and returns those that it did not come to.
func (b *bundle) take(excerpts []packets.Evidence, limit int) (rest []packets.Evidence) {
	for _, e := range excerpts {
		switch {
		case b.shows(e):
		case !b.sendable(e.Path):
			b.withheldCaller = b.withheldCaller || e.Role == packets.Caller
			if b.q.Tree.Untracked(e.Path) && !slices.Contains(b.untracked, e.Path) {
				b.untracked = append(b.untracked, e.Path)
			}
		case len(e.Content) > maxExcerptBytes || b.size()+len(e.Content) > maxBytes:
			b.left[e.Role]++
		case b.extend(e):
		case limit > 0 && len(b.items) < b.room:
			b.items = append(b.items, e)
			limit--
		default:
			rest = append(rest, e)
		}
	}
	return rest
}

func (b *bundle) sendable(path string) bool {
	if b.q.options.Sendable == nil {
		return !b.q.Tree.Untracked(path)
	}
	return b.q.options.Sendable(path)
}

// focus sets aside the dependencies that are not among those named, and adds
// those of the named that are missing.
func (b *bundle) focus(named []packets.Evidence) {
	for i, e := range b.items {
		if e.Role == packets.Dependency && !slices.ContainsFunc(named, func(n packets.Evidence) bool { return n.Path == e.Path && n.Range() == e.Range() }) {
			b.items[i].Tier = packets.Aside
		}
	}
	for _, n := range named {
		same := func(e packets.Evidence) bool {
			return e.Tier != packets.Aside && e.Path == n.Path && e.Range() == n.Range()
		}
		if !slices.ContainsFunc(b.items, same) && b.sendable(n.Path) {
			b.items = append(b.items, n)
		}
	}
}

// extend lets a later call in a function lengthen the excerpt of an earlier one.
func (b *bundle) extend(e packets.Evidence) bool {
	for i, other := range b.items {
		if e.Line > 0 && other.Line > 0 && other.Path == e.Path && other.StartLine == e.StartLine && other.Link == e.Link {
			b.items[i].Content = e.Content
			return true
		}
	}
	return false
}

// found closes the bundle. rest is what was offered and not taken.
func (b *bundle) found(rest ...[]packets.Evidence) Found {
	for _, e := range slices.Concat(rest...) {
		if !b.shows(e) {
			b.left[e.Role]++
		}
	}
	f := Found{Evidence: b.items}
	for _, kind := range []struct {
		role packets.Role
		noun string
	}{{packets.Caller, "more use"}, {packets.Test, "more test use"}, {packets.Dependency, "more definition"}, {packets.Contract, "more mention"}} {
		if n := b.left[kind.role]; n > 0 {
			f.Omitted = append(f.Omitted, fmt.Sprintf("no room for %s (role %s)", clip.Count(n, kind.noun), kind.role))
		}
	}
	f.MoreCallers = b.left[packets.Caller] > 0 || b.withheldCaller
	if len(b.untracked) > 0 {
		f.Omitted = append(f.Omitted, "untracked files are not quoted: "+strings.Join(b.untracked, ", "))
	}
	for _, e := range b.items {
		b.q.Rely(e.Path)
	}
	return f
}

// number gives each item an id that nothing in have uses.
func number(items, have []packets.Evidence) {
	n := len(have)
	for i := range items {
		for taken := true; taken; {
			n++
			items[i].ID = fmt.Sprintf("e%d", n)
			taken = slices.ContainsFunc(have, func(e packets.Evidence) bool { return e.ID == items[i].ID })
		}
	}
}
