// Package digest hashes values the way Tracecheck 0.4.0 did, so that its
// candidate ids stay valid.
package digest

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// javascript undoes the two escapes that encoding/json always writes and
// JavaScript does not. An escaped backslash comes first so that it is not
// taken for the start of one.
var javascript = strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029")

// Of returns the hex SHA-256 of v's compact JSON as JavaScript writes it. It
// panics if v has no JSON form.
func Of(v any) string {
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic("digest: " + err.Error())
	}
	data := bytes.TrimSuffix(buf.Bytes(), []byte("\n"))
	if bytes.Contains(data, []byte(`\u202`)) {
		data = []byte(javascript.Replace(string(data)))
	}
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// OfTexts is [Of] for a list of texts, each of which may be nil. It makes no copy
// of them, and is several times faster on whole files.
func OfTexts(texts ...*string) string {
	if slices.ContainsFunc(texts, func(text *string) bool { return text != nil && !utf8.ValidString(*text) }) {
		return Of(texts)
	}
	hash := sha256.New()
	out := append(make([]byte, 0, 4*chunk), '[')
	for i, text := range texts {
		if i > 0 {
			out = append(out, ',')
		}
		if text == nil {
			out = append(out, "null"...)
			continue
		}
		out = append(out, '"')
		for at := 0; at < len(*text); at += chunk {
			hash.Write(appendEscaped(out, (*text)[at:min(at+chunk, len(*text))]))
			out = out[:0]
		}
		out = append(out, '"')
	}
	hash.Write(append(out, ']'))
	return hex.EncodeToString(hash.Sum(nil))
}

// chunk is how many bytes of a text are escaped at a time.
const chunk = 2 << 10

func appendEscaped(out []byte, text string) []byte {
	const short, letters = "\n\t\"\\\r\b\f", `nt"\rbf`
	done := 0
	for i := range len(text) {
		c := text[i]
		if c >= ' ' && c != '"' && c != '\\' {
			continue
		}
		out, done = append(out, text[done:i]...), i+1
		if at := strings.IndexByte(short, c); at >= 0 {
			out = append(out, '\\', letters[at])
		} else {
			out = fmt.Appendf(out, `\u%04x`, c)
		}
	}
	return append(out, text[done:]...)
}
