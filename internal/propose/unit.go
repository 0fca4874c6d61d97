package propose

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/clip"
	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

// How much is shown, in lines.
const (
	// A function up to wholeFunction is shown whole. Of a longer one, its head
	// and the lines around each edit are.
	wholeFunction           = 120
	editAbove, editBelow    = 22, 14
	definitionLines         = 28
	callerAbove, callerTail = 6, 4
	// deletedLines is how much of a deleted file tells what it was.
	deletedLines = 80
	// asideLines bounds an edit that has no screen, such as an import.
	asideLines = 12
)

// unit is the part of a change that is proposed on, and stored, as one.
type unit struct {
	screen  packets.Candidate
	packet  string
	deleted bool
	// whole is all of the changed function, and diff the part that is shown.
	whole, diff []packets.Evidence
	// context is definitions and callers, best first.
	context []packets.Evidence

	key    string
	cached bool
	answer answer
	err    error
}

func (p *Plan) newUnit(c verify.Claim) *unit {
	u := &unit{screen: c.Candidate, packet: c.Packet}
	var definitions, callers []packets.Evidence
	for _, e := range c.Evidence {
		switch {
		case e.Tier == packets.Aside:
		case e.Role == packets.Implementation:
			u.whole = append(u.whole, e)
		case e.Role == packets.Dependency:
			definitions = append(definitions, brief(e))
		case e.Role == packets.Caller:
			callers = append(callers, brief(e))
		}
	}
	// A caller is worth as much as the second definition.
	for i := range max(len(definitions), 2*len(callers)) {
		if i < len(definitions) {
			u.context = append(u.context, definitions[i])
		}
		if i%2 == 1 && i/2 < len(callers) {
			u.context = append(u.context, callers[i/2])
		}
	}
	u.diff = p.Finder.Trim(u.screen, u.whole, evidence.Edits(u.whole, editAbove, editBelow), wholeFunction)
	return u
}

// brief cuts a definition down to its start, and a caller to the call.
func brief(e packets.Evidence) packets.Evidence {
	const comment = 4
	if e.Role != packets.Dependency {
		return e.Crop(collect.Range{Start: e.Line - callerAbove, End: e.Line + callerTail})
	}
	if start := cmp.Or(e.Line, e.StartLine); e.Range().Len() > definitionLines {
		return e.Crop(collect.Range{Start: start - comment, End: start + definitionLines - 1})
	}
	return e
}

func (p *Plan) deletedUnit(f collect.File) *unit {
	was := evidence.NewFile(f.Path, f.Before)
	content := was.Text(collect.Range{Start: 1, End: min(len(was.Clean), deletedLines)})
	if len(was.Clean) > deletedLines {
		content += "\n[and the rest of the file]"
	}
	first := collect.Range{Start: 1, End: 1}
	shown := []packets.Evidence{{
		Path: f.Path, StartLine: 1, Role: packets.Implementation, Content: "[this file is deleted]",
		Removed: []packets.Removal{{Above: 1, StartLine: 1, Content: clip.Text(content, 100*deletedLines)}},
	}}
	screen := packets.Candidate{Kind: packets.Screen, Check: "screen", Path: f.Path, Range: first, Scope: first}.Identified()
	return &unit{screen: screen, deleted: true, whole: shown, diff: shown}
}

// asides returns the short edits of a file that no unit holds. They are not
// worth a request, but a reader of the rest would miss them.
func (p *Plan) asides(path string) (excerpts []packets.Evidence) {
	f, screened := p.files[path], p.byPath[path]
	var before *evidence.File
	for _, h := range f.Hunks {
		place := collect.Range{Start: h.After.Start, End: max(h.After.End, h.After.Start)}
		held := slices.ContainsFunc(screened, func(u *unit) bool { return u.screen.Scope.Overlaps(place) })
		if held || h.After.Len()+h.Before.Len() > asideLines {
			continue
		}
		if before == nil {
			before = evidence.NewFile(f.BasePath(), f.Before)
		}
		if e, ok := p.Finder.Cut(path, place, packets.Implementation); ok && len(e.Content) < 200*asideLines {
			if e = evidence.Mark(e, f, before); !blankEdit(e) {
				excerpts = append(excerpts, e)
			}
		}
	}
	return excerpts
}

// blankEdit reports whether an edit moved nothing but white space.
func blankEdit(e packets.Evidence) bool {
	var added, removed strings.Builder
	for _, r := range e.Changed {
		added.WriteString(e.Crop(r).Content)
	}
	for _, r := range e.Removed {
		removed.WriteString(r.Content)
	}
	return evidence.Squeeze(added.String()) == evidence.Squeeze(removed.String())
}

// owner picks the unit that a claim belongs to: the one that shows its line, else
// the one whose context does, else the nearest in its file, else the first.
func owner(units []*unit, c claim) *unit {
	shows := func(e packets.Evidence) bool { return e.Path == c.Path && e.Range().Contains(c.Line) }
	const far = 1 << 30
	distance := func(u *unit) int {
		scope := u.screen.Scope
		switch {
		case u.screen.Path == c.Path && scope.Contains(c.Line):
			return scope.Len() - far
		case slices.ContainsFunc(u.diff, shows):
			return 0
		case slices.ContainsFunc(u.context, shows):
			return 1
		case u.screen.Path == c.Path:
			return 1 + max(scope.Start-c.Line, c.Line-scope.End)
		}
		return far
	}
	return slices.MinFunc(units, func(a, b *unit) int { return cmp.Compare(distance(a), distance(b)) })
}
