package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/report"
)

// How much of a map people are shown.
const shownFunctions, shownNames = 4, 5

// MapMarkdown is the map of a change as a list, or "" if it has no entry.
func MapMarkdown(m report.Map) string {
	var b strings.Builder
	for _, line := range mapLines(m, Code) {
		b.WriteString("- " + line + "\n")
	}
	return b.String()
}

func writeMap(b *strings.Builder, m report.Map, s Style) {
	writeList(b, s.Faint("map")+"  ", mapLines(m, func(text string) string { return text }))
}

// mapLines words a map, riskiest first. Every name from the code goes through code.
func mapLines(m report.Map, code func(string) string) (lines []string) {
	few := func(names []string) string {
		shown := make([]string, min(len(names), shownNames))
		for i := range shown {
			shown[i] = code(shorten(names[i]))
		}
		if len(names) > len(shown) {
			return fmt.Sprintf("%s and %d more", strings.Join(shown, ", "), len(names)-len(shown))
		}
		return strings.Join(shown, ", ")
	}
	var counts, tests []string
	for _, change := range []string{"deleted", "skipped", "loosened"} {
		before := len(tests)
		for _, t := range m.Tests {
			if t.Change == change {
				tests = append(tests, t.Name)
			}
		}
		if len(tests) > before {
			counts = append(counts, fmt.Sprintf("%d %s", len(tests)-before, change))
		}
	}
	if tests != nil {
		lines = append(lines, fmt.Sprintf("tests: %s (%s)", strings.Join(counts, ", "), few(tests)))
	}
	for _, change := range []string{"removed", "changed"} {
		var names []string
		seen := map[string]bool{}
		for _, n := range m.Names {
			if n.Change == change && !seen[n.Name] { // a prototype and its definition share one
				seen[n.Name] = true
				names = append(names, n.Name)
			}
		}
		if names != nil {
			lines = append(lines, fmt.Sprintf("public names %s: %s", change, few(names)))
		}
	}
	var added []string
	for _, d := range m.Dependencies {
		added = append(added, d.Name)
	}
	if added != nil {
		lines = append(lines, "dependencies added: "+few(added))
	}
	for _, f := range m.Functions[:min(len(m.Functions), shownFunctions)] {
		lines = append(lines, fmt.Sprintf("%s (%s): %s", code(shorten(f.Name)), code(fmt.Sprintf("%s:%d", f.Path, f.Line)), audience(f, code)))
	}
	if rest := m.Functions[min(len(m.Functions), shownFunctions):]; len(rest) > 0 {
		untested := len(slices.DeleteFunc(slices.Clone(rest), func(f report.MapFunction) bool { return !f.Untested }))
		lines = append(lines, fmt.Sprintf("and %s, %d of them named by no test", Count(len(rest), "more changed function"), untested))
	}
	return lines
}

func audience(f report.MapFunction, code func(string) string) string {
	text := "no caller found outside the diff"
	if n := len(f.Callers); n > 0 {
		text = "called from " + code(fmt.Sprintf("%s:%d", f.Callers[0].Path, f.Callers[0].Line))
		if n > 1 {
			text += " and " + Count(n-1, "other place")
		}
		if f.MoreCallers {
			text += " at least"
		}
	}
	if len(f.Callers) == 0 && f.MoreCallers {
		text = "may have callers outside the diff"
	}
	if f.Untested {
		text += "; no test names it"
	}
	return text
}
