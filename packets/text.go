package packets

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/secrets"
)

// maxLineBytes cuts a line that is data rather than code.
const maxLineBytes = 4000

// text is one version of a file, redacted and split into lines.
type text struct {
	whole string // the lines, joined
	lines []string
	ends  []int        // ends[n] is the size of the first n lines
	cut   map[int]bool // the lines that were over maxLineBytes
}

// newText redacts the whole file, since an excerpt can start inside a key.
func newText(path, raw string) (t *text, redacted bool) {
	screened := secrets.File(path, raw)
	clean := screened.String()
	t = &text{ends: []int{0}, cut: map[int]bool{}}
	if clean != "" {
		t.lines = strings.Split(strings.TrimSuffix(clean, "\n"), "\n")
	}
	t.ends = slices.Grow(t.ends, len(t.lines))
	for i, line := range t.lines {
		if len(line) > maxLineBytes {
			t.lines[i], t.cut[i+1] = strings.ToValidUTF8(line[:maxLineBytes], "")+" [rest of line not shown]", true
		}
		t.ends = append(t.ends, t.ends[i]+len(t.lines[i])+1)
	}
	if t.whole = clean; len(t.cut) > 0 {
		t.whole = strings.Join(t.lines, "\n")
	}
	return t, screened.Redacted()
}

func (t *text) all() collect.Range { return collect.Range{Start: 1, End: len(t.lines)} }

// slice copies nothing, so a function's candidates share its text.
func (t *text) slice(r collect.Range) string {
	if r.Len() == 0 {
		return ""
	}
	return t.whole[t.ends[r.Start-1] : t.ends[r.End]-1]
}

func (t *text) size(ranges ...collect.Range) (bytes int) {
	for _, r := range ranges {
		if r.Len() > 0 {
			bytes += t.ends[r.End] - t.ends[r.Start-1]
		}
	}
	return bytes
}

// excerpt picks at most limit bytes of scope: all of it if that fits, else its
// opening lines and the wanted ones with as much around them as fits, else the
// first of the wanted lines.
func (t *text) excerpt(scope collect.Range, wanted []collect.Range, limit int) []collect.Range {
	if t.size(scope) <= limit {
		return merge([]collect.Range{scope})
	}
	var picked []collect.Range
	for _, margin := range []int{60, 25, 10, 3, 0} {
		picked = []collect.Range{clip(collect.Range{Start: scope.Start, End: scope.Start + margin - 1}, scope)}
		for _, r := range wanted {
			picked = append(picked, clip(pad(r, margin), scope))
		}
		if picked = merge(picked); len(picked) > 0 && t.size(picked...) <= limit {
			return picked
		}
	}
	for i := range picked {
		for t.size(picked[i]) > limit {
			picked[i].End--
		}
		limit -= t.size(picked[i])
	}
	return merge(picked)
}

// show joins ranges of the file. The whole file is given as it is.
func (t *text) show(ranges []collect.Range, write layout) string {
	if len(ranges) == 1 && ranges[0] == t.all() {
		return t.slice(t.all()) + "\n"
	}
	var b strings.Builder
	for _, r := range ranges {
		write(&b, r.Start, t.lines[r.Start-1:r.End])
	}
	return b.String()
}

// layout writes one block of an excerpt.
type layout func(b *strings.Builder, start int, lines []string)

func numbered(b *strings.Builder, start int, lines []string) {
	fmt.Fprintf(b, "[Original lines %d-%d]\n", start, start+len(lines)-1)
	for i, line := range lines {
		fmt.Fprintf(b, "%d: %s\n", start+i, line)
	}
}

// unnumbered reads the same after code has moved, so answers stay cached.
func unnumbered(b *strings.Builder, _ int, lines []string) {
	b.WriteString("[Excerpt; the rest of the file is not shown]\n" + strings.Join(lines, "\n") + "\n")
}

func pad(r collect.Range, lines int) collect.Range {
	return collect.Range{Start: r.Start - lines, End: r.End + lines}
}

func clip(r, to collect.Range) collect.Range {
	return collect.Range{Start: max(r.Start, to.Start), End: min(r.End, to.End)}
}

// merge sorts ranges, joins those that touch and drops the empty ones.
func merge(ranges []collect.Range) []collect.Range {
	ranges = slices.SortedFunc(slices.Values(ranges), func(a, b collect.Range) int { return a.Start - b.Start })
	out := []collect.Range{}
	for _, r := range ranges {
		switch last := len(out) - 1; {
		case r.Len() == 0:
		case last >= 0 && r.Start <= out[last].End+1:
			out[last].End = max(out[last].End, r.End)
		default:
			out = append(out, r)
		}
	}
	return out
}

// within returns the parts of ranges that lie in scope.
func within(ranges []collect.Range, scope collect.Range) []collect.Range {
	var out []collect.Range
	for _, r := range ranges {
		if r = clip(r, scope); r.Len() > 0 {
			out = append(out, r)
		}
	}
	return out
}

// gaps returns the parts of scope that the merged ranges leave out.
func gaps(scope collect.Range, ranges []collect.Range) []collect.Range {
	var out []collect.Range
	for _, r := range within(ranges, scope) {
		out = append(out, collect.Range{Start: scope.Start, End: r.Start - 1})
		scope.Start = r.End + 1
	}
	return merge(append(out, scope))
}
