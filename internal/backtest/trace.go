package backtest

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// What counts as a small fix, and as a commit that a review could be expected to read.
const (
	maxFixLines, maxFixEdits      = 15, 3
	maxBlamedFiles, maxBlamedSize = 6, 500
	// reach is how far a finding may be from a defect, and an edit from its neighbours.
	reach = 3
)

// edit is a hunk of a fix that changes what runs.
type edit struct {
	collect.Hunk
	bad, good bag
	// lines are those that it replaces or, if it only adds, those on either side.
	lines []int
}

func (e edit) adds() bool { return len(e.bad) == 0 }

// edits returns what a fix changes in one file, or nothing if that is too much,
// or only layout, comments, imports and messages.
func edits(parses *syntax.Cache, f collect.File) (found []edit) {
	before, after := readCode(parses, f)
	var bad, good bag
	size := 0
	for _, h := range f.Hunks {
		e := edit{h, before.tokens(h.Before), after.tokens(h.After), before.lines(h.Before)}
		if slices.Equal(e.bad, e.good) {
			continue
		}
		size += len(e.lines) + len(after.lines(h.After))
		if e.adds() {
			above := before.lines(collect.Range{Start: h.Before.Start - 2*reach, End: h.Before.Start - 1})
			below := before.lines(collect.Range{Start: h.Before.End + 1, End: h.Before.End + 2*reach})
			// With one neighbour, the gap is as likely to belong to the code on the other side.
			if len(above) > 0 && len(below) > 0 {
				e.lines = []int{above[len(above)-1], below[0]}
			}
		}
		found, bad, good = append(found, e), append(bad, e.bad...), append(good, e.good...)
	}
	if size > maxFixLines || len(found) > maxFixEdits || append(bad.minus(good), good.minus(bad)...).prose() {
		return nil
	}
	return found
}

// trace follows a fix back to the commit that brought its defect in. It returns
// nil unless that is clear.
func (s *sampler) trace(ctx context.Context, fix collect.Commit) (*Case, error) {
	files, err := s.sources(ctx, fix, 1)
	if err != nil || len(files) != 1 || files[0].Kind != collect.Modified || size(files) > 4*maxFixLines {
		return nil, err
	}
	fixed, parses := files[0], syntax.NewCache()
	repairs := edits(parses, fixed)
	// Lines that the fix replaced say more than the neighbours of those that it added.
	if slices.ContainsFunc(repairs, func(e edit) bool { return !e.adds() }) {
		repairs = slices.DeleteFunc(repairs, edit.adds)
	}
	var lines []int
	for _, e := range repairs {
		lines = append(lines, e.lines...)
	}
	if len(lines) == 0 {
		return nil, nil
	}
	origins, err := s.history.Blame(ctx, fix.Parent, fixed.Path, lines)
	if err != nil {
		return nil, err
	}
	first := origins[lines[0]]
	blamed, known := s.byID[first.Commit]
	elsewhere := func(line int) bool { return origins[line].Commit != first.Commit || origins[line].Path != first.Path }
	if !known || blamed.Parent == "" || saysMove(blamed) || slices.ContainsFunc(lines, elsewhere) {
		return nil, nil
	}
	if files, err = s.sources(ctx, blamed, maxBlamedFiles); err != nil || size(files) > maxBlamedSize {
		return nil, err
	}
	at := slices.IndexFunc(files, func(f collect.File) bool { return f.Path == first.Path })
	if at < 0 || !newSuspect(parses, files, files[at]).wrote(fixed, repairs, origins) {
		return nil, nil
	}
	c := &Case{Kind: Bug, Commit: commitOf(blamed), Fix: &Fix{Commit: commitOf(fix), Path: fixed.Path, Diff: diff(fixed)}}
	for _, line := range lines {
		c.Defect = append(c.Defect, Place{Path: first.Path, Line: origins[line].Line})
	}
	return s.ifReviewed(ctx, c, first.Path)
}

// suspect is the commit that blame names. Blame cannot tell who made a line wrong
// from who touched it last.
type suspect struct {
	file          collect.File // the one with the blamed lines
	before, after code
	removed       []bag // every line that the commit took out of any file
}

func newSuspect(parses *syntax.Cache, files []collect.File, file collect.File) suspect {
	s := suspect{file: file}
	s.before, s.after = readCode(parses, file)
	for _, f := range files {
		lines := code(strings.Split(f.Before, "\n"))
		for _, h := range f.Hunks {
			for _, n := range lines.lines(h.Before) {
				s.removed = append(s.removed, lines.line(n))
			}
		}
	}
	return s
}

// wrote reports whether the commit itself made wrong what the fix repairs.
func (s suspect) wrote(fixed collect.File, repairs []edit, origins map[int]collect.Origin) bool {
	since := collect.Diff(s.file.After, fixed.Before)
	fresh := true
	for _, e := range repairs {
		for _, n := range e.lines {
			line := origins[n].Line
			at := slices.IndexFunc(s.file.Hunks, func(h collect.Hunk) bool { return h.After.Contains(line) })
			if at < 0 {
				return false
			}
			old := s.before.tokens(s.file.Hunks[at].Before)
			if s.undone(e, line, old) {
				return true
			}
			// The lines may have been right until the code around them changed.
			near := collect.Range{Start: line - reach, End: line + reach}
			disturbed := slices.ContainsFunc(since, func(h collect.Hunk) bool { return h.Before.Overlaps(near) })
			// Code that replaces other code often keeps its flaws.
			rewritten := 3*len(old) > len(s.after.tokens(s.file.Hunks[at].After))
			fresh = fresh && !disturbed && !rewritten && s.forerunner(s.after.line(line)) == nil
		}
	}
	return fresh
}

// undone reports whether an edit takes back what the commit did to a line: it
// restores what the commit dropped, or only drops what the commit put in. old is all
// that the line's hunk replaced.
func (s suspect) undone(e edit, line int, old bag) bool {
	now := s.after.line(line)
	earlier := s.forerunner(now)
	fixAdds, fixDrops := e.good.minus(e.bad), e.bad.minus(e.good)
	most := func(of, in bag) bool { return len(of) > 0 && 3*of.shared(in) >= 2*len(of) }
	if earlier == nil || e.adds() {
		hunk := s.file.Hunks[slices.IndexFunc(s.file.Hunks, func(h collect.Hunk) bool { return h.After.Contains(line) })]
		return most(fixAdds, old.minus(s.after.tokens(hunk.After)))
	}
	added, dropped := now.minus(earlier), earlier.minus(now)
	return most(fixAdds, dropped) || most(fixDrops, added) && len(dropped)+len(fixAdds) == 0
}

// forerunner returns the removed line that is most like this one, if any is alike.
func (s suspect) forerunner(line bag) (best bag) {
	least := 0.5
	for _, old := range s.removed {
		if likeness := line.likeness(old); likeness >= least {
			best, least = old, likeness
		}
	}
	return best
}

// diff shows a file's hunks among their neighbours, with secrets redacted.
func diff(f collect.File) string {
	before, after := evidence.NewFile(f.BasePath(), f.Before).Clean, evidence.NewFile(f.Path, f.After).Clean
	var b strings.Builder
	show := func(mark string, lines []string, from, to int) {
		for n := max(from, 1); n <= min(to, len(lines)); n++ {
			fmt.Fprintf(&b, "%s%.300s\n", mark, lines[n-1])
		}
	}
	shown := 0
	for i, h := range f.Hunks {
		if i == 0 || h.Before.Start-reach > shown+1 {
			fmt.Fprintf(&b, "@@ line %d\n", max(h.Before.Start-reach, 1))
		}
		show(" ", before, max(h.Before.Start-reach, shown+1), h.Before.Start-1)
		show("-", before, h.Before.Start, h.Before.End)
		show("+", after, h.After.Start, h.After.End)
		if shown = h.Before.End + reach; i+1 < len(f.Hunks) {
			shown = min(shown, f.Hunks[i+1].Before.Start-1)
		}
		show(" ", before, h.Before.End+1, shown)
	}
	return b.String()
}
