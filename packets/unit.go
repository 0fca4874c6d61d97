package packets

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/secrets"
)

const (
	// surroundingLines are shown on each side of code that is not a function.
	surroundingLines = 8
	// smallBaseline is the size up to which a site's baseline is shown whole.
	// Past it, only the lines around each edit are.
	smallBaseline = 3000
	editMargin    = 6
	windowLines   = 60
)

// file is a changed file, or an unchanged one that holds a candidate.
type file struct {
	collect.File
	before, after *text
	digest        string
	units         []*unit
	redacted      bool
	partial       bool // some changed lines are shown nowhere
}

func newFile(f collect.File) *file {
	before, inBefore := newText(f.BasePath(), f.Before)
	after, inAfter := newText(f.Path, f.After)
	baseline := &f.Before
	if f.Kind == collect.Added || f.Kind == collect.Untracked {
		baseline = nil
	}
	return &file{File: f, before: before, after: after, digest: digest.OfTexts(&f.After, baseline), redacted: inBefore || inAfter}
}

func (b *builder) add(f *file) {
	b.files[f.Path], b.redacted[f.Path] = f, b.redacted[f.Path] || f.redacted
}

// hunksNear returns the hunks that lie in scope or touch its edge.
func (f *file) hunksNear(scope collect.Range) []collect.Hunk {
	first := sort.Search(len(f.Hunks), func(i int) bool { return f.Hunks[i].After.End >= scope.Start-1 })
	end := sort.Search(len(f.Hunks), func(i int) bool { return f.Hunks[i].After.Start > scope.End+1 })
	return f.Hunks[first:max(first, end)]
}

// baselineOf maps a scope to the lines that it was before the change.
func (f *file) baselineOf(scope collect.Range) collect.Range {
	// locate gives the baseline lines of one line: itself, or all that its hunk replaced.
	locate := func(line int) collect.Range {
		i := sort.Search(len(f.Hunks), func(i int) bool { return f.Hunks[i].After.Start > line })
		if i == 0 {
			return collect.Range{Start: line, End: line}
		}
		h := f.Hunks[i-1]
		if h.After.Contains(line) {
			return h.Before
		}
		line += h.Before.End - h.After.End
		return collect.Range{Start: line, End: line}
	}
	was := collect.Range{Start: locate(scope.Start).Start, End: locate(scope.End).End}
	// Lines removed from an end of the file have no line on their other side.
	if scope.Start <= 1 {
		was.Start = 1
	}
	if scope.End >= len(f.after.lines) {
		was.End = len(f.before.lines)
	}
	return clip(was, f.before.all())
}

// unit is the evidence of one site, which its candidates share.
type unit struct {
	file           *file
	scope          collect.Range
	shown, was     []collect.Range // of the current file and of the baseline
	added, removed []collect.Range
	excerpts       []Evidence // of shown, made on first use
	support        []Evidence
	unseen         []string
	packet         *Packet
}

func (u *unit) size() int { return u.file.after.size(u.shown...) + u.file.before.size(u.was...) }

func (b *builder) unitFor(c Candidate) *unit {
	key := siteKey{c.Path, c.Scope}
	if c.Scope == (collect.Range{}) {
		key.scope = c.Range
	}
	u := b.unitAt(key)
	if c.Kind != Screen {
		// A function too long to show whole still shows each of its leads.
		if site := clip(c.Range, u.scope); len(gaps(site, u.shown)) > 0 {
			extra := u.file.after.excerpt(clip(pad(site, surroundingLines), u.scope), []collect.Range{site}, b.limits.baseline)
			if u.file.after.size(u.shown...)+u.file.after.size(extra...) > b.limits.code+b.limits.baseline {
				return b.windowOn(site, u)
			}
			u.shown = merge(append(u.shown, extra...))
		}
	}
	return u
}

func (b *builder) unitAt(key siteKey) *unit {
	if b.units[key] == nil {
		b.units[key] = b.newUnit(key)
	}
	return b.units[key]
}

// windowOn gives a lead a unit of its own, which its neighbours share, once the
// function's unit has no room for it.
func (b *builder) windowOn(site collect.Range, function *unit) *unit {
	window := collect.Range{Start: site.Start - site.Start%windowLines, End: site.End - site.End%windowLines + windowLines - 1}
	if function.file.after.size(clip(pad(window, surroundingLines), function.scope)) > b.limits.code {
		window = site
	}
	key := siteKey{function.file.Path, clip(window, function.scope)}
	if _, known := b.sites[key]; !known {
		b.sites[key] = Site{Support: function.support, Unseen: append(slices.Clone(function.unseen), tooLong(key.path))}
	}
	return b.unitAt(key)
}

func tooLong(path string) string {
	return fmt.Sprintf("The code in %s is too long to show whole; lines between its excerpts are left out.", path)
}

func (b *builder) newUnit(key siteKey) *unit {
	f := b.files[key.path]
	if f == nil {
		// An unreadable file leaves its candidate with an empty excerpt.
		after, _ := b.change.After.Read(key.path)
		source := collect.File{Path: key.path, After: after}
		if i := slices.IndexFunc(b.change.ProofOnly, func(f collect.File) bool { return f.Path == key.path }); i >= 0 && b.change.ProofOnly[i].Kind == collect.Deleted {
			source = b.change.ProofOnly[i]
		}
		f = newFile(source)
		b.add(f)
	}
	site := b.sites[key]
	u := &unit{file: f, scope: key.scope, unseen: site.Unseen}
	if !site.Function {
		u.scope = pad(u.scope, surroundingLines)
	}
	u.scope = clip(u.scope, f.after.all())
	baseline := f.baselineOf(u.scope)

	var edits, oldEdits []collect.Range
	for _, h := range f.hunksNear(u.scope) {
		edits, oldEdits = append(edits, h.After), append(oldEdits, h.Before)
	}
	u.added, u.removed = within(edits, u.scope), within(oldEdits, baseline)
	u.shown = f.after.excerpt(u.scope, edits, b.limits.code)
	if u.was = merge([]collect.Range{baseline}); f.before.size(baseline) > min(smallBaseline, b.limits.baseline) {
		limit := min(b.limits.baseline, f.before.size(u.removed...)+(1+len(oldEdits))*editMargin*200)
		u.was = f.before.excerpt(baseline, oldEdits, limit)
	}
	for _, r := range within(u.added, key.scope) {
		f.partial = f.partial || len(gaps(r, u.shown)) > 0
		for line := r.Start; line <= r.End && len(f.after.cut) > 0; line++ {
			f.partial = f.partial || f.after.cut[line]
		}
	}
	for _, e := range site.Support {
		e.Content = secrets.Screen(e.Content).String()
		b.redacted[e.Path] = b.redacted[e.Path] || strings.Contains(e.Content, secrets.Marker)
		u.support = append(u.support, e)
	}
	f.units = append(f.units, u)
	return u
}

// diff cuts the shown lines, and puts each removed line with the first excerpt
// that reaches its place.
func (u *unit) diff() []Evidence {
	f, excerpts := u.file, []Evidence(nil)
	for _, r := range u.shown {
		excerpts = append(excerpts, Evidence{Path: f.Path, StartLine: r.Start, Content: f.after.slice(r), Role: Implementation, Changed: within(u.added, r)})
	}
	if len(excerpts) == 0 {
		excerpts = []Evidence{{Path: f.Path, StartLine: 1, Role: Implementation}}
	}
	at := 0
	for _, h := range f.hunksNear(u.scope) {
		for at < len(u.shown)-1 && u.shown[at].End+1 < h.After.Start {
			at++
		}
		e := &excerpts[at]
		for _, r := range within(u.was, h.Before) {
			above := max(h.After.Start, e.StartLine)
			if len(u.shown) > 0 {
				above = min(above, u.shown[at].End+1)
			}
			e.Removed = append(e.Removed, Removal{Above: above, StartLine: r.Start, Content: f.before.slice(r)})
		}
	}
	return excerpts
}

func (u *unit) dossier(c Candidate) Dossier {
	f, d := u.file, Dossier{Candidate: c, Unseen: slices.Clone(u.unseen)}
	if u.excerpts == nil {
		u.excerpts = u.diff()
	}
	for _, e := range u.excerpts {
		e.Symbol = c.Qualified
		d.Evidence = append(d.Evidence, e)
	}
	d.Evidence = slices.Concat(d.Evidence, u.support)
	for i := range d.Evidence {
		d.Evidence[i].ID = fmt.Sprintf("e%d", i+1)
	}
	if len(gaps(u.scope, u.shown)) > 0 {
		d.Unseen = append(d.Unseen, tooLong(f.Path))
	}
	if u.packet != nil {
		d.Packet = u.packet.ID
	}
	return d
}
