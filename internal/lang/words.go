package lang

import "strings"

// IsWordByte reports whether c can be part of a name.
func IsWordByte(c byte) bool { return wordBytes[c] }

var wordBytes = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= 0x80 || c == '_' || c == '$' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return table
}()

// Names returns the runs of letters, digits and underscores in text.
func Names(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r < 0x80 && !IsWordByte(byte(r)) })
}

// Words splits names at underscores and at changes of case, in lower case:
// "parseHTTPBody" gives "parse", "http" and "body".
func Words(text string) (words []string) {
	lower := func(b byte) bool { return 'a' <= b && b <= 'z' }
	upper := func(b byte) bool { return 'A' <= b && b <= 'Z' }
	for _, name := range Names(strings.ReplaceAll(text, "_", " ")) {
		start := 0
		for i := 1; i <= len(name); i++ {
			if i == len(name) || upper(name[i]) && (!upper(name[i-1]) || i+1 < len(name) && lower(name[i+1])) {
				words = append(words, strings.ToLower(name[start:i]))
				start = i
			}
		}
	}
	return words
}
