package evidence

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
)

// nearby is how far from its stated line a quote is looked for.
const nearby = 30

// label matches the start of a line of [packets.Evidence.Listing].
var label = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^ *(\d+\+?|-)\| ?`) })

// Squeeze reduces a quote to what must match: no white space, and none of the
// labels that its lines were shown with.
func Squeeze(quote string) string {
	return strings.Join(strings.Fields(label().ReplaceAllString(quote, "")), "")
}

// Locate returns the lines that hold a model's quote: those at the line that it
// gave, or else at the only place nearby. White space does not count, and nor
// does a semicolon or comma that it added at the end.
func (f *File) Locate(quote string, line int) (collect.Range, bool) {
	if lines, ok := f.locate(quote, line); ok {
		return lines, true
	}
	return f.locate(strings.TrimRight(quote, ";, \t\n"), line)
}

func (f *File) locate(quote string, line int) (collect.Range, bool) {
	want := Squeeze(quote)
	line = min(max(line, 1), len(f.Clean))
	first, last := max(line-nearby, 1), min(line+nearby+strings.Count(quote, "\n"), len(f.Clean))
	var text strings.Builder
	var ends []int // where each line ends in text
	for _, l := range f.Clean[first-1 : last] {
		for word := range strings.FieldsSeq(l) {
			text.WriteString(word)
		}
		ends = append(ends, text.Len())
	}
	lineOf := func(offset int) int {
		i, _ := slices.BinarySearch(ends, offset+1)
		return first + i
	}
	var places []collect.Range
	for from := 0; want != ""; {
		i := strings.Index(text.String()[from:], want)
		if i < 0 {
			break
		}
		r := collect.Range{Start: lineOf(from + i), End: lineOf(from + i + len(want) - 1)}
		if r.Contains(line) {
			return r, true
		}
		places, from = append(places, r), ends[r.Start-first]
	}
	if len(places) != 1 {
		return collect.Range{}, false
	}
	return places[0], true
}
