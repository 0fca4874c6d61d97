package forge

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/verify"
)

// file is a changed file as the forge shows it. It has no lines if it was only
// renamed, or if the forge withholds its patch.
type file struct {
	path, oldPath string
	lines         []line
}

// line is one line of a patch. An added one has no old number, and a removed one
// no new number.
type line struct{ old, new, hunk int }

var hunkHeader = regexp.MustCompile(`^@@ -(\d+)(?:,\d+)? \+(\d+)(?:,\d+)? @@`)

func newFile(path, oldPath, patch string) file {
	f := file{path: path, oldPath: cmp.Or(oldPath, path)}
	var at line
	for text := range strings.Lines(patch) {
		if m := hunkHeader.FindStringSubmatch(text); m != nil {
			at.old, _ = strconv.Atoi(m[1])
			at.new, _ = strconv.Atoi(m[2])
			at.hunk++
		}
		switch {
		case at.hunk == 0:
		case text[0] == '+':
			f.lines = append(f.lines, line{new: at.new, hunk: at.hunk})
			at.new++
		case text[0] == '-':
			f.lines = append(f.lines, line{old: at.old, hunk: at.hunk})
			at.old++
		case text[0] == ' ':
			f.lines = append(f.lines, at)
			at.old, at.new = at.old+1, at.new+1
		}
	}
	return f
}

// anchor is where a comment goes: on the lines from first to last, which are in
// one hunk, or on the whole file if those are zero.
type anchor struct {
	path, oldPath string
	first, last   line
}

func (a anchor) wholeFile() bool { return a.last.old == 0 && a.last.new == 0 }

func (a anchor) String() string {
	switch {
	case a.wholeFile():
		return a.path
	case a.last.new == 0:
		return fmt.Sprintf("%s:%d (removed)", a.path, a.last.old)
	case a.first != a.last:
		return fmt.Sprintf("%s:%d-%d", a.path, a.first.new, a.last.new)
	}
	return fmt.Sprintf("%s:%d", a.path, a.last.new)
}

// span anchors on exactly these new lines, if one hunk shows them all.
func (f file) span(r collect.Range) (anchor, bool) {
	i := slices.IndexFunc(f.lines, func(l line) bool { return l.new == r.Start })
	j := slices.IndexFunc(f.lines, func(l line) bool { return l.new == r.End })
	if r.Start < 1 || i < 0 || j < i || f.lines[i].hunk != f.lines[j].hunk {
		return anchor{}, false
	}
	return anchor{f.path, f.oldPath, f.lines[i], f.lines[j]}, true
}

// near anchors on the shown line that is nearest to a line of the new file or,
// if nothing of the file is left, of the old one.
func (f file) near(number int) anchor {
	side, lines := func(l line) int { return l.new }, slices.DeleteFunc(slices.Clone(f.lines), func(l line) bool { return l.new == 0 })
	if len(lines) == 0 {
		side, lines = func(l line) int { return l.old }, f.lines
	}
	a := anchor{path: f.path, oldPath: f.oldPath}
	if len(lines) > 0 {
		distance := func(l line) int { return max(side(l)-number, number-side(l)) }
		a.last = slices.MinFunc(lines, func(x, y line) int { return distance(x) - distance(y) })
		a.first = a.last
	}
	return a
}

// diff is a request's files, by their new paths.
type diff map[string]file

// placement is where a finding's comment goes.
type placement struct {
	anchor
	onFix     bool // these are the lines that the fix replaces
	elsewhere bool // these are not the finding's own lines
}

// place finds the best anchor for a finding. There is none if the request shows
// neither its file nor its cause.
func (files diff) place(d verify.Decision) (placement, bool) {
	if c := d.Cause; c != nil {
		if f, ok := files[c.Path]; ok {
			return placement{anchor: f.near(c.Line), elsewhere: true}, true
		}
	}
	f, ok := files[d.Path]
	if !ok {
		return placement{}, false
	}
	if d.Fix != nil {
		if a, ok := f.span(d.Fix.Range); ok {
			return placement{anchor: a, onFix: true}, true
		}
	}
	a := f.near(d.Range.Start)
	return placement{anchor: a, elsewhere: a.last.new != d.Range.Start}, true
}
