package lang

import (
	"bytes"
	"slices"
	"strings"
)

// CodeOf returns a copy of a text in C's style, with its comments and the insides of its strings blanked.
func CodeOf(text []byte) []byte {
	code := bytes.Clone(text)
	through := func(from int, closer string) int {
		if i := bytes.Index(text[from:], []byte(closer)); i >= 0 {
			return from + i + len(closer)
		}
		return len(text)
	}
	for i := 0; i < len(text); {
		end := i + 1
		switch rest := text[i:]; {
		case bytes.HasPrefix(rest, []byte("//")):
			end = through(i, "\n")
			Blank(code[i:end])
		case bytes.HasPrefix(rest, []byte("/*")):
			end = through(i+2, "*/")
			Blank(code[i:end])
		case bytes.HasPrefix(rest, []byte(`"""`)):
			end = through(i+3, `"""`)
			Blank(code[i+1 : end-1])
		case bytes.HasPrefix(rest, []byte(`R"`)) && (i == 0 || text[i-1] != '"' && !IsWordByte(text[i-1])):
			const longestTag = 16
			if tag, _, ok := bytes.Cut(rest[2:min(len(rest), longestTag+3)], []byte("(")); ok {
				end = through(i, ")"+string(tag)+`"`)
				Blank(code[i+2 : end-1])
			}
		case rest[0] == '"', rest[0] == '\'' && (i == 0 || text[i-1] < '0' || text[i-1] > '9'):
			for end < len(text) && text[end] != rest[0] && text[end] != '\n' {
				if text[end] == '\\' && end+1 < len(text) {
					end++
				}
				end++
			}
			Blank(code[i+1 : end])
			end++
		}
		i = end
	}
	return code
}

// branch is the code under one #if, #elif or #else.
type branch struct {
	start, end int
	dead       bool // under #if 0
	midway     bool // it starts within a statement
	// What it opens and leaves open, and its last character.
	brackets int
	last     byte
}

// whole reports whether b can stand beside its alternatives.
func (b branch) whole() bool {
	return !b.midway && b.brackets == 0 && (b.last == 0 || strings.IndexByte(";},", b.last) >= 0)
}

// WithoutConditionals is a mask that blanks #if and its like, which a grammar
// accepts only between whole statements. It keeps every branch if each is whole,
// and else the first.
func WithoutConditionals(source string) string {
	if !strings.Contains(source, "#") {
		return source
	}
	text := []byte(source)
	code := CodeOf(text)
	var open [][]branch
	last := byte(';') // of the code so far
	blanked := 0      // keeps deep nesting from costing more than a few passes
	for start, end := 0, 0; start < len(code); start = end {
		end = LineEnd(code, start)
		line := bytes.TrimSpace(bytes.TrimPrefix(code[start:end], []byte("\ufeff")))
		if len(line) == 0 {
			continue
		}
		if line[0] != '#' {
			if last = line[len(line)-1]; len(open) > 0 {
				b := &open[len(open)-1][len(open[len(open)-1])-1]
				count := func(c byte) int { return bytes.Count(line, []byte{c}) }
				b.brackets, b.last = b.brackets+count('{')+count('(')-count('}')-count(')'), last
			}
			continue
		}
		words, top := append(Names(string(line)), "", ""), len(open)-1
		switch words[0] {
		case "if", "ifdef", "ifndef":
			open = append(open, []branch{{start: end, dead: words[1] == "0" && words[2] == "", midway: strings.IndexByte(";{},:", last) < 0}})
		case "else", "elif", "elseif", "elifdef", "elifndef":
			if top >= 0 {
				open[top][len(open[top])-1].end = start
				open[top] = append(open[top], branch{start: end})
			}
		case "endif":
			if top < 0 {
				break
			}
			branches := open[top]
			branches[len(branches)-1].end, open = start, open[:top]
			all, kept := !slices.ContainsFunc(branches, func(b branch) bool { return !b.dead && !b.whole() }), false
			for _, b := range branches {
				if b.dead || kept && !all {
					if blanked += b.end - b.start; blanked < 8*len(text) {
						Blank(text[b.start:b.end])
					}
				} else if kept = true; top > 0 && b.last != 0 {
					outer := &open[top-1][len(open[top-1])-1]
					outer.brackets, outer.last = outer.brackets+b.brackets, b.last
				}
			}
		case "", "pragma", "undef", "error", "warning", "region", "endregion", "nullable":
		default:
			continue
		}
		// A comment that starts here may end on a later line, and must go whole or not at all.
		if comment := bytes.LastIndex(text[start:end], []byte("/*")); comment >= 0 && !bytes.Contains(text[start+comment:end], []byte("*/")) {
			Blank(text[start : start+comment])
		} else {
			Blank(text[start:end])
		}
	}
	return string(text)
}

// LineEnd returns the offset past the line at start, and past those that backslashes join to it.
func LineEnd(text []byte, start int) int {
	for line := range bytes.Lines(text[start:]) {
		if start += len(line); !bytes.HasSuffix(bytes.TrimRight(line, " \t\r\n"), []byte(`\`)) {
			break
		}
	}
	return start
}
