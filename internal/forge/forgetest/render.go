package forgetest

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/russross/blackfriday/v2"
)

var (
	quickAction = regexp.MustCompile(`(?m)^/\w+`)
	code        = regexp.MustCompile(`(?s)<code.*?</code>`)
	// A forge finds mentions and references in the rendered text.
	active = regexp.MustCompile(`<img|<a |<script|\B@\w+|\B[#!]\d+`)
)

// render notes what a forge would do on reading a bot's comment.
func (s *Server) render(n *note) {
	if !n.by.bot {
		return
	}
	html := code.ReplaceAllString(string(blackfriday.Run([]byte(n.body))), "")
	for _, found := range append(active.FindAllString(html, -1), quickAction.FindAllString(n.body, -1)...) {
		s.effects = append(s.effects, fmt.Sprintf("%s in comment %d", found, n.id))
	}
}

// transcript is the request as a person would see it.
func (s *Server) transcript() string {
	var b strings.Builder
	for _, n := range s.notes {
		fmt.Fprintf(&b, "== %d by %s", n.id, strings.TrimSuffix(n.by.login, "[bot]"))
		switch {
		case n.thread != n.id:
			fmt.Fprintf(&b, " in reply to %d", n.thread)
		case n.place != "":
			b.WriteString(" on " + n.place)
		}
		if n.resolved {
			b.WriteString(" (resolved)")
		}
		if n.draft {
			b.WriteString(" (draft)")
		}
		b.WriteString("\n" + n.body + "\n")
	}
	for _, effect := range s.effects {
		b.WriteString("== effect: " + effect + "\n")
	}
	fmt.Fprintf(&b, "== comments: %d, reviews: %d, writes: %d\n", len(s.notes), s.reviews, s.writes)
	return b.String()
}
