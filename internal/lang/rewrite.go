package lang

import (
	"iter"
	"regexp"
	"slices"
	"sync"
)

// Rewrite turns one form that a grammar lacks into one that it has. It moves no
// byte, so each node keeps its place, and its text stays as it was written.
type Rewrite struct {
	// Match is a regular expression, whose groups are overwritten.
	Match string
	// Put starts what a group becomes, and spaces fill the rest.
	Put string
	// Edit, if set, takes the place of Put. It gets the text from the group on, and the group's length.
	Edit func(text []byte, length int)
}

// Rewriter returns a function that applies rewrites, for [Language.Retries].
func Rewriter(rewrites ...Rewrite) func(string) string {
	compiled := sync.OnceValue(func() (patterns []*regexp.Regexp) {
		for _, r := range rewrites {
			patterns = append(patterns, regexp.MustCompile(r.Match))
		}
		return patterns
	})
	return func(source string) string {
		text := []byte(source)
		for i, pattern := range compiled() {
			// Neighbours may share a character, so that one pass finds every other.
			if rewrites[i].apply(pattern, text) && rewrites[i].Edit == nil {
				rewrites[i].apply(pattern, text)
			}
		}
		return string(text)
	}
}

func (r Rewrite) apply(pattern *regexp.Regexp, text []byte) (matched bool) {
	for _, match := range pattern.FindAllSubmatchIndex(text, -1) {
		for group := range slices.Chunk(match[2:], 2) {
			switch start, end := group[0], group[1]; {
			case start < 0:
			case r.Edit != nil:
				r.Edit(text[start:], end-start)
			default:
				Blank(text[start:end])
				copy(text[start:end], r.Put)
			}
		}
		matched = true
	}
	return matched
}

// Blank overwrites all but line breaks with spaces.
func Blank(text []byte) {
	for i, c := range text {
		if c != '\n' {
			text[i] = ' '
		}
	}
}

// Swap returns a [Rewrite.Edit] that replaces one character throughout a group.
func Swap(from, to byte) func([]byte, int) {
	return func(text []byte, length int) {
		for i := range length {
			if text[i] == from {
				text[i] = to
			}
		}
	}
}

// Outermost yields the offsets in text that lie directly within the bracket that
// it starts with, and last that of the closing one. It passes over quoted text,
// and gives up after a few thousand bytes.
func Outermost(text []byte) iter.Seq[int] {
	const reach = 4000
	return func(yield func(int) bool) {
		var quote byte
		for i, depth := 1, 1; i < min(len(text), reach) && depth > 0; i++ {
			switch c := text[i]; {
			case quote != 0:
				if c == '\\' {
					i++
				} else if c == quote || c == '\n' && quote != '`' {
					quote = 0
				}
			case c == '"' || c == '\'' || c == '`':
				quote = c
			case c == '(' || c == '[' || c == '{':
				depth++
			case c == ')' || c == ']' || c == '}':
				if depth--; depth == 0 {
					yield(i)
				}
			case depth == 1 && !yield(i):
				return
			}
		}
	}
}

// Closing returns the offset of the bracket that closes the one that text starts with, or 0.
func Closing(text []byte) int {
	for i := range Outermost(text) {
		if c := text[i]; c == ')' || c == ']' || c == '}' {
			return i
		}
	}
	return 0
}
