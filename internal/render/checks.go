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
	var out strings.Builder
	heading := ""
	for _, c := range list {
		if next := checkHeading(c); next != heading {
			if heading != "" {
				out.WriteString("\n")
			}
			heading = next
			out.WriteString(style.Bold(heading) + "\n")
		}
		fmt.Fprintf(&out, "  %-*s  %s\n", width, Line(c.ID), Line(c.Summary))
	}
	return out.String() + "\n" + style.Faint("`tracecheck checks ID` explains one.") + "\n"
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
