package checks

import (
	"slices"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/packets"
)

// CauseAt locates the edit to what stood at a line of the baseline: on that line
// or else, as for a parameter below a function's name, the next one. It is nil
// if the change has no such file.
func (p *Pass) CauseAt(basePath string, line int) *packets.Cause {
	i := slices.IndexFunc(p.Change.Files, func(f collect.File) bool { return f.BasePath() == basePath })
	if i < 0 {
		return nil
	}
	f, line := p.Change.Files[i], max(line, 1)
	if f.Kind == collect.Deleted {
		return &packets.Cause{Place: packets.Place{Path: f.Path, Line: line}, Deleted: true}
	}
	line, kept := follow(f.Hunks, line)
	if kept && len(f.Hunks) > 0 {
		next := slices.IndexFunc(f.Hunks, func(h collect.Hunk) bool { return h.After.Start > line })
		if next < 0 {
			next = len(f.Hunks) - 1
		}
		line = max(1, min(f.Hunks[next].After.Start, f.Hunks[next].After.End))
	}
	return &packets.Cause{Place: packets.Place{Path: f.Path, Line: line}}
}

// follow returns where a line of the text before hunks stands after them, and
// whether they left it alone. An edited line goes to what replaced it, or else to
// the line above.
func follow(hunks []collect.Hunk, line int) (after int, kept bool) {
	shift := 0
	for _, h := range hunks {
		switch {
		case h.Before.Contains(line):
			return max(1, min(h.After.Start+line-h.Before.Start, h.After.End)), false
		case h.Before.End < line:
			shift = h.After.End - h.Before.End
		}
	}
	return line + shift, true
}
