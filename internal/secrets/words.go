package secrets

import (
	"slices"
	"strings"
)

func isUpper(c byte) bool  { return 'A' <= c && c <= 'Z' }
func isLower(c byte) bool  { return 'a' <= c && c <= 'z' }
func isDigit(c byte) bool  { return '0' <= c && c <= '9' }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isHex(c byte) bool    { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'f' }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isSpace(c byte) bool  { return c == ' ' || c == '\t' || c == '\n' || c == '\r' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func isName(c byte) bool   { return isAlnum(c) || c == '_' || c == '-' }
func isToken(c byte) bool  { return isName(c) || c == '.' }
func isWord(c byte) bool   { return isBase64(c) || c == '_' || c == '-' || c == '.' || c == '~' }

// isSymbol is the punctuation that people put in passwords, and not in names.
func isSymbol(c byte) bool { return strings.IndexByte("!@#$%^&*?", c) >= 0 }

// skip returns the first index from i on whose byte is not in the class.
func skip(s string, i int, class func(byte) bool) int {
	for i < len(s) && class(s[i]) {
		i++
	}
	return i
}

func has(s string, class func(byte) bool) bool {
	for i := range len(s) {
		if class(s[i]) {
			return true
		}
	}
	return false
}

// at returns the byte at i, and takes what lies beyond s for line ends.
func at(s string, i int) byte {
	if i < 0 || i >= len(s) {
		return '\n'
	}
	return s[i]
}

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

func wordSet(words string) map[string]bool {
	set := map[string]bool{}
	for word := range strings.FieldsSeq(words) {
		set[word] = true
	}
	return set
}

// reach is how many bytes of a line count as near. It keeps the work on a
// minified file linear.
const reach = 300

// lineStart returns where the line of i starts, or the limit of its reach.
func lineStart(text string, i int) int {
	from := max(0, i-reach)
	return from + strings.LastIndexByte(text[from:i], '\n') + 1
}

// lineEnd returns the index of the line end after i, or the limit of its reach.
func lineEnd(text string, i int) int {
	i = min(i, len(text))
	rest := text[i:min(len(text), i+reach)]
	if n := strings.IndexByte(rest, '\n'); n >= 0 {
		return i + n
	}
	return i + len(rest)
}

// reference reports whether s stands for a value that is kept elsewhere.
func reference(s string) bool {
	if s == "" || containsAny(s, "${", "$(", "#{", "{{", "<%", "...", "…", Marker) {
		return true
	}
	if s[0] == '$' { // a variable, unless it is cased like a password
		return wordy(s) && (!has(s[1:], isSymbol) || strings.ContainsAny(s, "[>:")) || !has(s, isLower) || !has(s, isUpper) && !has(s, isDigit)
	}
	return oneOf(s[0], "%{<[*(@#") && !random(s) || s[0] == '%' && s[len(s)-1] == '%' || s[0] == '<' && s[len(s)-1] == '>'
}
