package render

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/packets"
)

// Checks lists checks one to a line, under a heading for each kind.
func Checks(list []checks.Description, style Style) string {
	width := 0
	for _, c := range list {
		width = max(width, len(c.ID))
	}
	var headings []string
	rows := map[string]string{}
	for _, c := range list {
		heading := checkHeading(c)
		if rows[heading] == "" {
			headings = append(headings, heading)
		}
		rows[heading] += fmt.Sprintf("  %-*s  %s\n", width, Line(c.ID), Line(c.Summary))
	}
	var out strings.Builder
	for _, heading := range headings {
		out.WriteString(style.Bold(heading) + "\n" + rows[heading] + "\n")
	}
	return out.String() + style.Faint("`tracecheck checks ID` explains one.") + "\n"
}

func checkHeading(c checks.Description) string {
	switch {
	case c.Rule:
		return "This repository's rules"
	case c.Kind == packets.Proven:
		return "Proven, with no judge"
	case c.Kind == packets.Screen:
		return "Screens"
	case c.Hint:
		return "Hints, shown only once a judge has read them, or with --checks"
	}
	return "Leads, for a judge to decide"
}

// Explanation gives the whole text of each check.
func Explanation(list []checks.Description, style Style) string {
	var parts []string
	for _, c := range list {
		parts = append(parts, style.Bold(Line(c.ID))+"  "+style.Faint(c.Grade()), Line(c.Summary), Block(c.Doc))
		if c.Only() != "" {
			parts = append(parts, c.Only())
		}
		if c.Kind != packets.Screen {
			parts = append(parts, style.Faint("Silence one site with a comment: tracecheck:ignore "+Line(c.ID)+" REASON"))
		}
	}
	return strings.Join(parts, "\n\n") + "\n"
}
