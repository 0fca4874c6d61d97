package render

import (
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Style colours text for a terminal. The zero Style adds nothing.
type Style struct {
	Colour bool
}

// paint styles each line by itself, so that a pager which shows one gets it right.
func (s Style) paint(style ansi.Style, text string) string {
	if !s.Colour || text == "" {
		return text
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = style.Styled(line)
	}
	return strings.Join(lines, "\n")
}

// Bold marks a heading or a location.
func (s Style) Bold(text string) string { return s.paint(ansi.NewStyle().Bold(), text) }

// Faint marks what supports the main text.
func (s Style) Faint(text string) string { return s.paint(ansi.NewStyle().Faint(), text) }

// Bad marks a finding or a failure.
func (s Style) Bad(text string) string {
	return s.paint(ansi.NewStyle().ForegroundColor(ansi.Red), text)
}

// Unsure marks what is undecided.
func (s Style) Unsure(text string) string {
	return s.paint(ansi.NewStyle().ForegroundColor(ansi.Yellow), text)
}

// Good marks a clean result.
func (s Style) Good(text string) string {
	return s.paint(ansi.NewStyle().ForegroundColor(ansi.Green), text)
}
