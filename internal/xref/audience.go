package xref

import (
	"slices"

	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Audience is a function, and as much as one search saw of who uses it.
type Audience struct {
	Name, Path string
	Line       int
	// Callers lists its uses outside tests. More says that there may be others.
	Callers []packets.Place
	More    bool
	// Tested says that a test names it, or may.
	Tested bool
}

// audienceOf describes the first of the subjects that is a function outside tests.
func audienceOf(subjects []*subject, u usage) *Audience {
	i := slices.IndexFunc(subjects, func(s *subject) bool { return s.Kind == syntax.FuncDecl && s.Name != "" && !inTest(s.Source, s.Node) })
	if i < 0 {
		return nil
	}
	s := subjects[i]
	// A file that names it and was left out may be a test, unless it is known not to be.
	unread := s.unread() > len(s.pending[0]) || s.misses >= maxMisses
	a := &Audience{Name: s.Qualified(), Path: s.Source.Path, Line: s.Node.Line(), More: u.capped, Tested: len(u.tests) > 0 || unread}
	for _, e := range slices.Concat(u.callers, u.guesses) {
		if e.Tier == packets.Aside {
			a.More = true
		} else {
			a.Callers = append(a.Callers, packets.Place{Path: e.Path, Line: e.Line})
		}
	}
	return a
}
