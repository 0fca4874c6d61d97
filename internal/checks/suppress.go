package checks

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/packets"
)

const directive = "tracecheck:ignore"

// Suppression is a tracecheck:ignore comment that the change added, or that
// silenced one of its candidates.
type Suppression struct {
	Check  string `json:"check"`
	Path   string `json:"path"`
	Line   int    `json:"line"`
	Reason string `json:"reason"`
	// Added says that the change under review wrote the comment.
	Added bool `json:"added"`
	// Honoured is false for one with no reason or no such check, and for an added
	// one when the policy comes from another commit.
	Honoured bool `json:"honoured"`
}

// comment is a suppression with the line of code that it speaks for.
type comment struct {
	Suppression
	target int
	used   bool
}

// suppress drops the sites that a comment silences.
func (r *run) suppress(sites []*site, distrustNew bool, exists func(id string) bool) (kept []*site, listed []Suppression, dropped map[Suppression][]packets.Candidate) {
	dropped = map[Suppression][]packets.Candidate{}
	comments := map[string][]*comment{}
	for path, file := range r.byPath {
		if file != nil {
			comments[path] = file.comments(distrustNew)
		}
	}
	for _, s := range sites {
		silenced := false
		for _, c := range comments[s.Path] {
			if s.Kind != packets.Screen && c.Check == s.Check && s.answersTo(c) {
				if c.used = true; c.Honoured {
					silenced, dropped[c.Suppression] = true, append(dropped[c.Suppression], s.Candidate)
				}
			}
		}
		if !silenced {
			kept = append(kept, s)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(comments)) {
		for _, c := range comments[path] {
			if !c.used && !c.Added {
				continue
			}
			if c.Reason == "" {
				r.notes = append(r.notes, fmt.Sprintf("%s:%d: this suppression has no effect; write `%s ID reason`.", path, c.Line, directive))
			} else if !exists(c.Check) {
				c.Honoured = false
				r.notes = append(r.notes, fmt.Sprintf("%s:%d: this suppression has no effect, as no check is named %q; `tracecheck checks` lists them.", path, c.Line, c.Check))
			}
			listed = append(listed, c.Suppression)
		}
	}
	return kept, listed, dropped
}

// answersTo reports whether the comment is in the site, just above it, or just
// above the statement that holds it.
func (s *site) answersTo(c *comment) bool {
	return s.Range.Contains(c.Line) || s.Range.Contains(c.target) ||
		s.finding.Node.Ok() && code.Statement(s.finding.Node).Line() == c.target && c.target != c.Line
}

func (f *File) comments(distrustNew bool) (found []*comment) {
	if !containsFold(f.After, directive) {
		return nil
	}
	redacted, _ := f.New.redacted()
	offset := 0
	for i, text := range f.New.lines {
		line, at := i+1, indexFold(text, directive)
		if at >= 0 && f.inComment(text[:at], offset+at) {
			c := &comment{Suppression: Suppression{Path: f.Path, Line: line}, target: line}
			if at := indexFold(redacted[i], directive); at >= 0 {
				c.Check, c.Reason = parseDirective(redacted[i][at+len(directive):])
			}
			for c.target < min(f.New.Len(), line+leadLines) && isCommentLine(f.New.Line(c.target)) {
				c.target++
			}
			// Even a moved comment is new: it may now speak for other code.
			c.Added = f.New.Changed(collect.Range{Start: line, End: line})
			c.Honoured = c.Reason != "" && c.Check != Screens.ID && (!c.Added || !distrustNew)
			found = append(found, c)
		}
		offset += len(text) + 1
	}
	return found
}

func parseDirective(rest string) (id, reason string) {
	for _, closer := range []string{"*/", "-->"} {
		rest, _, _ = strings.Cut(rest, closer)
	}
	fields := strings.Fields(rest)
	if len(fields) == 0 {
		return "", ""
	}
	return strings.ToLower(strings.TrimRight(fields[0], ":,")), strings.TrimLeft(strings.Join(fields[1:], " "), "-:— ")
}

// inComment reports whether the directive opens a comment. Prose and strings
// that only speak of it do not count.
func (f *File) inComment(prefix string, offset int) bool {
	prefix = strings.TrimRight(prefix, " \t")
	if !slices.ContainsFunc([]string{"//", "#", "*", "--", ";", "%"}, func(opener string) bool { return strings.HasSuffix(prefix, opener) }) {
		return false
	}
	if f.New.Tree == nil {
		return strings.Count(prefix, "`")%2 == 0
	}
	n := f.New.Tree.NodeAt(offset, offset+1)
	return n.IsComment() || n.Parent().IsComment()
}

func isCommentLine(text string) bool {
	text = strings.TrimSpace(text)
	return slices.ContainsFunc([]string{"//", "#", "/*", "* ", "*/", "--", "<!--", ";", "%", "{/*"}, func(opener string) bool { return strings.HasPrefix(text, opener) })
}

func containsFold(text, word string) bool { return indexFold(text, word) >= 0 }

// indexFold finds a word with a colon in it, in any letter case.
func indexFold(text, word string) int {
	colon := strings.IndexByte(word, ':')
	for from := colon; from < len(text); from++ {
		at := strings.IndexByte(text[from:], ':')
		if at < 0 {
			break
		}
		from += at
		if start := from - colon; start+len(word) <= len(text) && strings.EqualFold(text[start:start+len(word)], word) {
			return start
		}
	}
	return -1
}
