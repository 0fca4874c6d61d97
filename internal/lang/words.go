package lang

import "strings"

// IsWordByte reports whether c can be part of a name.
func IsWordByte(c byte) bool {
	const digitsAndDollar, letters = 0x03ff001000000000, 0x07fffffe87fffffe
	if c < 64 {
		return uint64(digitsAndDollar)>>c&1 != 0
	}
	return c >= 128 || uint64(letters)>>(c-64)&1 != 0
}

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
