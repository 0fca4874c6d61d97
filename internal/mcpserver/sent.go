package mcpserver

import (
	"fmt"
	"maps"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tracecheck/tracecheck/packets"
)

// lineSet holds lines of code with their text, so an edited line is another.
type lineSet map[line]bool

type line struct {
	path   string
	number int
	text   string
}

func (set lineSet) add(e packets.Evidence) {
	for i, text := range strings.Split(e.Content, "\n") {
		set[line{e.Path, e.StartLine + i, text}] = true
	}
}

func (set lineSet) holds(e packets.Evidence) bool {
	for i, text := range strings.Split(e.Content, "\n") {
		if !set[line{e.Path, e.StartLine + i, text}] {
			return false
		}
	}
	return true
}

// delivery is the code in one reply.
type delivery struct {
	to    *mcp.ServerSession
	lines lineSet
}

func (s *Server) remember(c *call, lines lineSet) {
	if len(lines) > 0 {
		d := &delivery{c.Session, lines}
		s.sent.put(fmt.Sprintf("%p", d), d)
	}
}

// rememberExcerpts records those of a reply's excerpts that kept their content.
func (s *Server) rememberExcerpts(c *call, lists ...[]excerpt) {
	lines := lineSet{}
	for _, list := range lists {
		for _, e := range list {
			if e.Content != "" {
				lines.add(e.Evidence)
			}
		}
	}
	s.remember(c, lines)
}

// justSent returns the code that this client was given in its last few replies.
func (s *Server) justSent(c *call) lineSet {
	lines := lineSet{}
	for _, d := range s.sent.all() {
		if d.to == c.Session {
			maps.Copy(lines, d.lines)
		}
	}
	return lines
}

// withoutRepeats takes the content out of each excerpt that the agent has, or
// that comes earlier in the reply.
func withoutRepeats(has lineSet, c *cut, lists ...[]excerpt) {
	repeated := false
	for _, list := range lists {
		for i := range list {
			if e := &list[i]; has.holds(e.Evidence) {
				e.unquote()
				repeated = true
			} else {
				has.add(e.Evidence)
			}
		}
	}
	if repeated {
		c.Omitted = append(c.Omitted, "the content of excerpts that you already have")
	}
}
