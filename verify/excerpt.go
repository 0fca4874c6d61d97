package verify

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/packets"
)

// shown is an excerpt as the judge sees it.
type shown struct {
	ID     string       `json:"id,omitempty"`
	Role   packets.Role `json:"role"`
	Path   string       `json:"path"`
	Symbol string       `json:"symbol,omitempty"`
	Caveat string       `json:"caveat,omitempty"`
	Code   string       `json:"code"`
}

// excerpt holds what is derived from one piece of evidence. Claims on the same
// function share it, so each text is labelled, weighed and hashed once.
type excerpt struct {
	packets.Evidence
	lines   []string
	changed []bool // by index in lines
	shown   shown
	tokens  int
	// identity covers all that is shown, less line numbers and blank lines.
	identity func() string
	// code covers the text alone, less blank lines.
	code func() string
}

// shelf makes each distinct excerpt once. It is safe for concurrent use.
type shelf struct {
	showIDs bool // an agent's hypothesis may refer to its evidence by id

	mu       sync.Mutex
	excerpts map[shelfKey][]*excerpt
}

type shelfKey struct {
	path  string
	start int
	role  packets.Role
}

func (s *shelf) get(e packets.Evidence) *excerpt {
	if !s.showIDs {
		e.ID = ""
	}
	key := shelfKey{e.Path, e.StartLine, e.Role}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, x := range s.excerpts[key] {
		if x.ID == e.ID && x.Symbol == e.Symbol && x.Link == e.Link && x.Content == e.Content && slices.Equal(x.Changed, e.Changed) && slices.Equal(x.Removed, e.Removed) {
			return x
		}
	}
	if s.excerpts == nil {
		s.excerpts = map[shelfKey][]*excerpt{}
	}
	x := newExcerpt(e)
	s.excerpts[key] = append(s.excerpts[key], x)
	return x
}

func newExcerpt(e packets.Evidence) *excerpt {
	x := &excerpt{Evidence: e, lines: strings.Split(e.Content, "\n")}
	x.changed = make([]bool, len(x.lines))
	for _, r := range e.Changed {
		for i := max(r.Start-e.StartLine, 0); i <= min(r.End-e.StartLine, len(x.lines)-1); i++ {
			x.changed[i] = true
		}
	}
	x.shown = shown{ID: e.ID, Role: e.Role, Path: e.Path, Symbol: e.Symbol, Code: e.Listing()}
	if e.Link == packets.ByName {
		x.shown.Caveat = "Found by name only. It may concern something else of that name."
	}
	x.tokens = weigh(x.shown)
	x.code = sync.OnceValue(func() string { return hash(slices.DeleteFunc(slices.Clone(x.lines), blank)...) })
	x.identity = sync.OnceValue(func() string {
		marks := make([]byte, 0, len(x.lines))
		for i, line := range x.lines {
			if !blank(line) {
				marks = strconv.AppendBool(marks, x.changed[i])
			}
		}
		for _, r := range e.Removed {
			marks = append(strconv.AppendInt(marks, int64(x.ordinal(r.Above-1)), 10), r.Content...)
		}
		return hash(e.ID, string(e.Role), e.Path, e.Symbol, x.shown.Caveat, x.code(), string(marks))
	})
	return x
}

// repeatedIn reports whether another excerpt shows all that x does. Of two that
// are the same, the earlier stays.
func (x *excerpt) repeatedIn(earlier, later []*excerpt) bool {
	marked := func(e *excerpt) bool { return len(e.Changed)+len(e.Removed) > 0 }
	holds := func(o *excerpt) bool {
		return o.Path == x.Path && o.holds(x.StartLine) && o.holds(x.StartLine+len(x.lines)-1) && (marked(o) || !marked(x))
	}
	return slices.ContainsFunc(earlier, holds) ||
		slices.ContainsFunc(later, func(o *excerpt) bool { return holds(o) && (len(o.lines) > len(x.lines) || marked(o) != marked(x)) })
}

// current reports whether x shows the file at path.
func (x *excerpt) current(path string) bool { return x.Path == path }

// holds reports whether x shows the line.
func (x *excerpt) holds(line int) bool { return x.StartLine <= line && line < x.StartLine+len(x.lines) }

// ordinal counts the lines that are not blank, up to and including line.
func (x *excerpt) ordinal(line int) (n int) {
	for _, text := range x.lines[:line-x.StartLine+1] {
		if !blank(text) {
			n++
		}
	}
	return n
}

func blank(line string) bool { return strings.TrimSpace(line) == "" }

// hash digests a list of strings, keeping their boundaries.
func hash(parts ...string) string {
	h := sha256.New()
	var buf []byte
	for _, part := range parts {
		buf = append(append(strconv.AppendInt(buf[:0], int64(len(part)), 10), ':'), part...)
		h.Write(buf)
	}
	return hex.EncodeToString(h.Sum(nil))
}
