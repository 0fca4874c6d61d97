package lang

import (
	"slices"
	"strings"
)

// Folding tells how to pick out a language's function bodies by counting
// brackets, at a small part of the cost of parsing. It may be wrong: the parser
// confirms each body.
type Folding struct {
	// Before and After make a file of a body.
	Before, After string
	// Seek advances to the opening brace of the next body, if there is one.
	Seek func(*Scanner) bool
	// Declares reports whether a word in a body may declare more than a variable.
	Declares func(*Scanner) bool
	// Inner lets the blocks within such a body fold instead.
	Inner bool
	// What the language has beyond C's comments and quotes.
	Backticks, TextBlocks, RawStrings, Lifetimes, NestedComments, AnonymousClasses bool
}

// Extent is the bytes of a body, from its opening brace to just past its closing one.
type Extent struct{ Start, End int }

// Scanner reads a text token by token.
type Scanner struct {
	Token, Previous string

	folding *Folding
	text    string
	at      int // just past Token
}

// Around returns the text before the token, and after it.
func (s *Scanner) Around() (before, after string) { return s.text[:s.at-len(s.Token)], s.text[s.at:] }

// Bodies lists, in order, the function bodies of some size that declare nothing but variables.
func (f *Folding) Bodies(text string, minSize int) (bodies []Extent) {
	s := &Scanner{folding: f, text: text}
	for rereading := 4 * len(text); f.Seek(s); {
		start := s.at - 1
		closed, declares := s.SkipGroup()
		if !closed {
			return nil
		}
		switch size := s.at - start; {
		case !declares && size >= minSize:
			bodies = append(bodies, Extent{start, s.at})
		case declares && f.Inner && size < rereading:
			// Its inner functions and the blocks of its branches may still fold.
			rereading, s.at, s.Token = rereading-size, start+1, "{"
		}
	}
	return bodies
}

// Opens reports whether the token is an opening bracket.
func (s *Scanner) Opens() bool { return s.Token == "{" || s.Token == "(" || s.Token == "[" }

// SkipGroup advances to the bracket that closes the current one. It reports
// whether there is one, and whether anything between may declare more than a variable.
func (s *Scanner) SkipGroup() (closed, declares bool) {
	var constructing []int // the depths of unfinished `new`s
	for depth := 1; s.Next(); {
		switch c := s.Token[0]; {
		case c == '{' || c == '(' || c == '[':
			depth++
		case c == '}' || c == ')' || c == ']':
			if depth--; depth == 0 {
				return true, declares
			}
			if last := len(constructing) - 1; last >= 0 && constructing[last] >= depth {
				constructing = constructing[:last]
				after := *s
				declares = declares || s.Token == ")" && after.Next() && after.Token == "{"
			}
		case !IsWordByte(c):
		case s.Token == "new":
			if s.folding.AnonymousClasses && s.Previous != ":" {
				constructing = append(constructing, depth)
			}
		default:
			declares = declares || s.Previous != "." && s.folding.Declares(s)
		}
	}
	return false, declares
}

// Next reads a word, a literal or one mark, and passes over comments.
func (s *Scanner) Next() bool {
	for text := s.text; s.at < len(text); {
		start := s.at
		s.at++
		switch c := text[start]; {
		case c <= ' ':
			continue
		case IsWordByte(c):
			for s.at < len(text) && IsWordByte(text[s.at]) {
				s.at++
			}
			if s.folding.RawStrings && s.at-start <= 2 && text[s.at-1] == 'r' {
				s.skipRawString(text[start:s.at])
			}
		case c == '/' && strings.HasPrefix(text[s.at:], "/"):
			s.skipPast("\n")
			continue
		case c == '/' && strings.HasPrefix(text[s.at:], "*"):
			s.skipBlockComment()
			continue
		case c == '`' && s.folding.Backticks:
			s.skipPast("`")
		case c == '"' && s.folding.TextBlocks && strings.HasPrefix(text[s.at:], `""`):
			s.at += 2
			s.skipQuoted(`"""`)
		case c == '"':
			s.skipQuoted(`"`)
		case c == '=' && strings.HasPrefix(text[s.at:], ">"):
			s.at++
		case c == '\'':
			s.skipCharacter()
		}
		s.Previous, s.Token = s.Token, text[start:s.at]
		return true
	}
	return false
}

func (s *Scanner) skipPast(end string) {
	_, rest, _ := strings.Cut(s.text[s.at:], end)
	s.at = len(s.text) - len(rest)
}

func (s *Scanner) skipQuoted(quote string) {
	for ; s.at < len(s.text); s.at++ {
		if c := s.text[s.at]; c == '\\' {
			s.at++
		} else if c == quote[0] && strings.HasPrefix(s.text[s.at:], quote) {
			break
		}
	}
	s.at = min(s.at+len(quote), len(s.text))
}

// skipCharacter passes over a character, or over a lifetime or label.
func (s *Scanner) skipCharacter() {
	end := s.at
	for end < len(s.text) && IsWordByte(s.text[end]) {
		end++
	}
	if s.folding.Lifetimes && end > s.at && !strings.HasPrefix(s.text[end:], "'") {
		s.at = end
	} else {
		s.skipQuoted("'")
	}
}

func (s *Scanner) skipRawString(prefix string) {
	rest := s.text[s.at:]
	hashes := len(rest) - len(strings.TrimLeft(rest, "#"))
	if slices.Contains([]string{"r", "br", "cr"}, prefix) && strings.HasPrefix(rest[hashes:], `"`) {
		s.at += hashes + 1
		s.skipPast(`"` + rest[:hashes])
	}
}

// skipBlockComment starts at the comment's asterisk.
func (s *Scanner) skipBlockComment() {
	s.at++
	for depth := 1; depth > 0 && s.at < len(s.text); s.at++ {
		if rest := s.text[s.at:]; strings.HasPrefix(rest, "*/") {
			depth, s.at = depth-1, s.at+1
		} else if s.folding.NestedComments && strings.HasPrefix(rest, "/*") {
			depth, s.at = depth+1, s.at+1
		}
	}
}
