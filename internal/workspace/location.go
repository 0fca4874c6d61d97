package workspace

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
)

// location is some lines of a file, with the path as it was typed.
type location struct {
	path  string
	lines collect.Range
}

// parseLocation reads PATH:LINE or PATH:START-END. A name may hold colons, so
// "a.go:3:7" has two readings: line 7 of "a.go:3", and then line 3 of "a.go" as
// a compiler writes it, with a column.
func parseLocation(text string) ([]location, error) {
	path, lines, ok := cutLines(strings.TrimSpace(text))
	switch {
	case !ok:
		return nil, fmt.Errorf("%q is not a location; write PATH:LINE or PATH:START-END, such as src/rate.py:12, or a function's name", text)
	case lines.Start < 1:
		return nil, fmt.Errorf("%s: lines are numbered from 1", text)
	case lines.End < lines.Start:
		return nil, fmt.Errorf("%s: the range ends before it starts", text)
	}
	readings := []location{{path, lines}}
	if path, before, ok := cutLines(path); ok && lines.Len() == 1 && before.Len() == 1 && before.Start > 0 {
		readings = append(readings, location{path, before})
	}
	return readings, nil
}

func cutLines(text string) (path string, lines collect.Range, ok bool) {
	colon := strings.LastIndexByte(text, ':')
	if colon < 1 {
		return "", lines, false
	}
	first, last, isRange := strings.Cut(text[colon+1:], "-")
	if !isRange {
		last = first
	}
	start, startErr := strconv.ParseUint(strings.TrimSpace(first), 10, 30)
	end, endErr := strconv.ParseUint(strings.TrimSpace(last), 10, 30)
	return text[:colon], collect.Range{Start: int(start), End: int(end)}, startErr == nil && endErr == nil
}
