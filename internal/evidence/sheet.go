package evidence

import (
	"maps"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/packets"
)

// Sheet joins excerpts so that each line stands once. The zero Sheet is empty.
type Sheet struct {
	paths []string // in the order first added
	files map[string]*sheetFile
}

type sheetFile struct {
	lines   map[int]string
	added   map[int]bool
	removed map[int]removedLine // by its number in the baseline
}

type removedLine struct {
	above int
	text  string
}

// labelBytes is about what a line's number and mark add to it.
const labelBytes = 7

// Cost is how many bytes e would add to the sheet.
func (s *Sheet) Cost(e packets.Evidence) (bytes int) {
	f := s.files[e.Path]
	if f == nil {
		f, bytes = &sheetFile{}, len(e.Path)+labelBytes
	}
	for i, line := range strings.Split(e.Content, "\n") {
		if _, shown := f.lines[e.StartLine+i]; !shown {
			bytes += len(line) + labelBytes
		}
	}
	for _, r := range e.Removed {
		if _, shown := f.removed[r.StartLine]; !shown {
			bytes += len(r.Content)
		}
	}
	return bytes
}

// Add puts excerpts on the sheet.
func (s *Sheet) Add(excerpts ...packets.Evidence) {
	for _, e := range excerpts {
		f := s.files[e.Path]
		if f == nil {
			f = &sheetFile{lines: map[int]string{}, added: map[int]bool{}, removed: map[int]removedLine{}}
			if s.files == nil {
				s.files = map[string]*sheetFile{}
			}
			s.files[e.Path], s.paths = f, append(s.paths, e.Path)
		}
		for i, line := range strings.Split(e.Content, "\n") {
			n := e.StartLine + i
			f.lines[n], f.added[n] = line, f.added[n] || e.Added(n)
		}
		for _, r := range e.Removed {
			for i, line := range strings.Split(r.Content, "\n") {
				if _, shown := f.removed[r.StartLine+i]; !shown {
					f.removed[r.StartLine+i] = removedLine{r.Above, line}
				}
			}
		}
	}
}

// Paths lists the files on the sheet, in the order first added.
func (s *Sheet) Paths() []string { return s.paths }

// Excerpts returns the runs of lines that the sheet holds of one file, in order.
func (s *Sheet) Excerpts(path string) (excerpts []packets.Evidence) {
	f := s.files[path]
	if f == nil {
		return nil
	}
	numbers, removed := slices.Sorted(maps.Keys(f.lines)), slices.Sorted(maps.Keys(f.removed))
	slices.SortStableFunc(removed, func(a, b int) int { return f.removed[a].above - f.removed[b].above })
	for len(numbers) > 0 {
		e, lines := packets.Evidence{Path: path, StartLine: numbers[0], Role: packets.Implementation}, []string(nil)
		for ; len(numbers) > 0 && numbers[0] == e.StartLine+len(lines); numbers = numbers[1:] {
			n := numbers[0]
			if lines = append(lines, f.lines[n]); !f.added[n] {
				continue
			}
			if last := len(e.Changed) - 1; last >= 0 && e.Changed[last].End == n-1 {
				e.Changed[last].End = n
			} else {
				e.Changed = append(e.Changed, collect.Range{Start: n, End: n})
			}
		}
		for next := 0; len(removed) > 0 && f.removed[removed[0]].above <= e.StartLine+len(lines); removed = removed[1:] {
			r, last := f.removed[removed[0]], len(e.Removed)-1
			if removed[0] == next && e.Removed[last].Above == r.above {
				e.Removed[last].Content += "\n" + r.text
			} else {
				e.Removed = append(e.Removed, packets.Removal{Above: r.above, StartLine: removed[0], Content: r.text})
			}
			next = removed[0] + 1
		}
		e.Content = strings.Join(lines, "\n")
		excerpts = append(excerpts, e)
	}
	return excerpts
}

// Near cuts a file's excerpts down to the lines in the wanted ranges. A gap of a
// few lines is kept, since it costs about as much as saying so.
func Near(excerpts []packets.Evidence, wanted ...collect.Range) []packets.Evidence {
	const smallGap = 4
	slices.SortFunc(wanted, func(a, b collect.Range) int { return a.Start - b.Start })
	var joined []collect.Range
	for _, r := range wanted {
		if last := len(joined) - 1; last >= 0 && r.Start <= joined[last].End+smallGap+1 {
			joined[last].End = max(joined[last].End, r.End)
		} else {
			joined = append(joined, r)
		}
	}
	var cut []packets.Evidence
	for _, e := range excerpts {
		lines := e.Range()
		for _, r := range joined {
			if lines.Overlaps(r) {
				cut = append(cut, e.Crop(r))
			}
		}
	}
	return cut
}

// Edits lists where the excerpts were changed, each with a margin of lines.
func Edits(excerpts []packets.Evidence, above, below int) (ranges []collect.Range) {
	for _, e := range excerpts {
		for _, r := range e.Changed {
			ranges = append(ranges, collect.Range{Start: r.Start - above, End: r.End + below})
		}
		for _, r := range e.Removed {
			ranges = append(ranges, collect.Range{Start: r.Above - max(above, 1), End: r.Above + below})
		}
	}
	return ranges
}

// Mark adds to an excerpt of a changed file what the change did to its lines.
// A long removal is cut short.
func Mark(e packets.Evidence, file collect.File, before *File) packets.Evidence {
	const maxRemovedLines = 60
	lines := e.Range()
	for _, h := range file.Hunks {
		if h.After.Start > lines.End+1 || max(h.After.End, h.After.Start) < lines.Start {
			continue
		}
		if added := (collect.Range{Start: max(h.After.Start, lines.Start), End: min(h.After.End, lines.End)}); added.Len() > 0 {
			e.Changed = append(e.Changed, added)
		} else if h.After.Len() > 0 {
			continue
		}
		if was := h.Before; was.Len() > 0 {
			was.End = min(was.End, was.Start+maxRemovedLines-1)
			e.Removed = append(e.Removed, packets.Removal{Above: max(h.After.Start, lines.Start), StartLine: was.Start, Content: before.Text(was)})
		}
	}
	return e
}
