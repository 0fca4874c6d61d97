package collect

import (
	"slices"
	"strings"
)

const (
	// maxEdits is how far one search for the shortest edit script goes. Past it the
	// script may be longer than need be, but the time stays linear in the lines.
	// Very long texts get down to minEdits, so that all cost about editBudget.
	maxEdits, minEdits = 256, 16
	editBudget         = 1 << 25
	// maxSlide is how far an ambiguous hunk is moved to a natural boundary.
	maxSlide = 100
)

// edit replaces the lines [a0, a1) with [b0, b1), counted from zero.
type edit struct{ a0, a1, b0, b1 int }

// match pairs two equal lines.
type match struct{ a, b int }

// Diff compares two texts line by line. The result depends on nothing but
// the texts, unlike that of a diff that gives up after a time.
func Diff(before, after string) []Hunk {
	if before == after {
		return nil
	}
	a, b := splitLines(before), splitLines(after)
	start, end := commonEnds(a, b)
	var edits []edit
	next := match{start, start}
	for _, m := range append(matchLines(a[start:len(a)-end], b[start:len(b)-end]), match{len(a) - end - start, len(b) - end - start}) {
		if m = (match{m.a + start, m.b + start}); m != next {
			edits = append(edits, edit{next.a, m.a, next.b, m.b})
		}
		next = match{m.a + 1, m.b + 1}
	}
	var hunks []Hunk
	for _, e := range slide(edits, a, b) {
		hunks = append(hunks, Hunk{Before: Range{e.a0 + 1, e.a1}, After: Range{e.b0 + 1, e.b1}})
	}
	return hunks
}

func splitLines(text string) []string {
	if text == "" {
		return nil
	}
	return strings.Split(strings.TrimSuffix(text, "\n"), "\n")
}

func commonEnds[T comparable](a, b []T) (start, end int) {
	n := min(len(a), len(b))
	for start < n && a[start] == b[start] {
		start++
	}
	for start+end < n && a[len(a)-1-end] == b[len(b)-1-end] {
		end++
	}
	return start, end
}

// matchLines returns a common subsequence, in order.
func matchLines(before, after []string) []match {
	if len(before) == 0 || len(after) == 0 {
		return nil
	}
	ids := make(map[string]int32, min(len(before), 1<<16))
	var counts [][2]int32
	number := func(lines []string, side int) []int32 {
		numbers := make([]int32, len(lines))
		for i, line := range lines {
			id, ok := ids[line]
			if !ok {
				id, counts = int32(len(counts)), append(counts, [2]int32{})
				ids[line] = id
			}
			numbers[i] = id
			counts[id][side]++
		}
		return numbers
	}
	// A line that only one side has cannot match, so the search never sees it.
	shared := func(numbers []int32) (kept []int32, at []int) {
		for i, id := range numbers {
			if counts[id][0] > 0 && counts[id][1] > 0 {
				kept, at = append(kept, id), append(at, i)
			}
		}
		return kept, at
	}
	allA, allB := number(before, 0), number(after, 1)
	a, atA := shared(allA)
	b, atB := shared(allB)

	s := search{limit: min(maxEdits, max(minEdits, editBudget/(len(a)+len(b)+1)))}
	if s.advance(a, b, match{}) != (match{len(a), len(b)}) {
		s.matches = s.matches[:0]
		from := match{}
		for _, anchor := range uniqueAnchors(a, b, counts) {
			s.between(a[:anchor.a], b[:anchor.b], from)
			s.matches = append(s.matches, anchor)
			from = match{anchor.a + 1, anchor.b + 1}
		}
		s.between(a, b, from)
	}
	for i, m := range s.matches {
		s.matches[i] = match{atA[m.a], atB[m.b]}
	}
	return s.matches
}

// uniqueAnchors returns the longest run, in order on both sides, of the lines
// that each side has exactly once.
func uniqueAnchors(a, b []int32, counts [][2]int32) []match {
	inB := make([]int, len(counts))
	for j, id := range b {
		inB[id] = j
	}
	var ends []int // for each length, the line of a that ends the best run
	previous := make([]int, len(a))
	for i, id := range a {
		if counts[id] != [2]int32{1, 1} {
			continue
		}
		n, _ := slices.BinarySearchFunc(ends, inB[id], func(end, j int) int { return inB[a[end]] - j })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	anchors := make([]match, len(ends))
	for n := len(ends) - 1; n >= 0; n-- {
		anchors[n] = match{ends[n], inB[a[ends[n]]]}
		if n > 0 {
			ends[n-1] = previous[ends[n]]
		}
	}
	return anchors
}

// search is Myers's greedy algorithm, cut off after limit edits.
type search struct {
	limit   int
	matches []match
	reach   []int32 // row d holds the furthest x on each diagonal after d edits, or -1
}

// between matches the rests of a and b.
func (s *search) between(a, b []int32, from match) {
	for from.a < len(a) && from.b < len(b) {
		from = s.advance(a, b, from)
	}
}

// advance follows the path that gets furthest within the limit, records its
// matches and returns where it ends.
func (s *search) advance(a, b []int32, from match) match {
	a, b = a[from.a:], b[from.b:]
	s.reach = s.reach[:0]
	// In row d, index i is the diagonal x-y = 2i-d. step returns where the last
	// edit lands on it, and the index in the row before that it comes from.
	step := func(d, i int) (x, source int) {
		if d == 0 {
			return 0, 0
		}
		row := s.reach[d*(d-1)/2:]
		x = -1
		if i < d && row[i] >= 0 && int(row[i])-(2*i-d) <= len(b) {
			x, source = int(row[i]), i
		}
		if i > 0 && row[i-1] >= 0 && int(row[i-1]) < len(a) && int(row[i-1]) >= x {
			x, source = int(row[i-1])+1, i-1
		}
		return x, source
	}
	var best match
	var bestD, bestI int
	for d := 0; d <= s.limit && best != (match{len(a), len(b)}); d++ {
		for i := range d + 1 {
			x, _ := step(d, i)
			if y := x - (2*i - d); x >= 0 {
				for x < len(a) && y < len(b) && a[x] == b[y] {
					x, y = x+1, y+1
				}
				if x+y > best.a+best.b {
					best, bestD, bestI = match{x, y}, d, i
				}
			}
			s.reach = append(s.reach, int32(x))
		}
	}
	first := len(s.matches)
	for d, i := bestD, bestI; d >= 0 && len(s.reach) > 0; d-- {
		landed, source := step(d, i)
		for x := int(s.reach[d*(d+1)/2+i]) - 1; x >= landed; x-- {
			s.matches = append(s.matches, match{from.a + x, from.b + x - (2*i - d)})
		}
		i = source
	}
	slices.Reverse(s.matches[first:])
	return match{from.a + best.a, from.b + best.b}
}

// slide moves each pure insertion or removal that repeated lines make
// ambiguous: into a neighbouring edit if it can reach one, and otherwise to
// where it best fits the text's blocks. A new function then does not seem to
// touch the next one.
func slide(edits []edit, a, b []string) (out []edit) {
	for i, e := range edits {
		if n := len(out); n > 0 && out[n-1].a1 == e.a0 {
			e.a0, e.b0, out = out[n-1].a0, out[n-1].b0, out[:n-1]
		}
		lines, from, to := b, e.b0, e.b1
		if e.b0 == e.b1 {
			lines, from, to = a, e.a0, e.a1
		} else if e.a0 != e.a1 {
			out = append(out, e)
			continue
		}
		above, below := e.a0, len(a)-e.a1
		if len(out) > 0 {
			above -= out[len(out)-1].a1
		}
		if i+1 < len(edits) {
			below = edits[i+1].a0 - e.a1
		}
		up, down := 0, 0
		for up < min(above, maxSlide) && lines[from-up-1] == lines[to-up-1] {
			up++
		}
		for down < min(below, maxSlide) && lines[from+down] == lines[to+down] {
			down++
		}
		if up == above && len(out) > 0 {
			out[len(out)-1].a1, out[len(out)-1].b1 = e.a1-up, e.b1-up
			continue
		}
		shift := down
		if down < below || i+1 == len(edits) {
			cost := func(by int) int { return boundaryCost(lines, from+by) + boundaryCost(lines, to+by) }
			for by := down - 1; by >= -up; by-- {
				if cost(by) < cost(shift) {
					shift = by
				}
			}
		}
		out = append(out, edit{e.a0 + shift, e.a1 + shift, e.b0 + shift, e.b1 + shift})
	}
	return out
}

// boundaryCost is low where a cut above lines[i] falls between blocks: beside a
// blank line, and before little indentation.
func boundaryCost(lines []string, i int) int {
	if i == len(lines) {
		return 0
	}
	indent := func(line string) (width int, blank bool) {
		line = line[:min(len(line), 80)]
		rest := strings.TrimLeft(line, " \t")
		return len(line) - len(rest), rest == ""
	}
	width, blank := indent(lines[i])
	if blank && i+1 < len(lines) {
		width, _ = indent(lines[i+1])
	}
	if _, blankAbove := indent(lines[max(i-1, 0)]); i == 0 || blank || blankAbove {
		return width
	}
	return width + 8
}
