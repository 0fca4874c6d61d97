package secrets

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Text is text that holds no secret. Only this package makes one from a
// string, so a function that takes a Text cannot be handed raw text. The zero
// value is empty, and JSON sees a string.
type Text struct {
	text     string
	redacted bool
}

// Screen replaces each secret in text with [Marker], keeping every line in its
// place. It takes linear time and is safe for concurrent use.
func Screen(text string) Text { return File("", text) }

// File is [Screen] for the whole of a file, whose path tells how to read it: a
// file that exists to hold credentials loses all of its values. Cut excerpts
// from the result, since an earlier line can be what gives a secret away.
func File(path, text string) Text {
	clean, _ := Find(path, text)
	return clean
}

// Find is [File] that also says where the secrets were.
func Find(path, text string) (Text, []Found) {
	clean, found := redact(path, text)
	return Text{clean, clean != text}, found
}

// constant is a string that other packages can give only as a literal.
type constant string

// Format is fmt.Sprintf. It screens each argument that is not a Text, a number
// or a bool, and takes the result as a string.
func Format(format constant, args ...any) Text {
	redacted := false
	safe := make([]any, len(args))
	for i, arg := range args {
		switch arg.(type) {
		case int, int64, float64, bool:
			safe[i] = arg
			continue
		}
		text, screened := arg.(Text)
		if !screened {
			text = Screen(fmt.Sprint(arg))
		}
		safe[i], redacted = text.text, redacted || text.redacted
	}
	return Text{fmt.Sprintf(string(format), safe...), redacted}
}

// Join puts separator between the parts.
func Join(parts []Text, separator constant) Text {
	texts, redacted := make([]string, len(parts)), false
	for i, part := range parts {
		texts[i], redacted = part.text, redacted || part.redacted
	}
	return Text{strings.Join(texts, string(separator)), redacted}
}

func (t Text) String() string { return t.text }

// Len is the length in bytes.
func (t Text) Len() int { return len(t.text) }

// IsZero reports whether t is empty.
func (t Text) IsZero() bool { return t.text == "" }

// Redacted reports whether a secret was taken out of t.
func (t Text) Redacted() bool { return t.redacted }

func (t Text) part(text string) Text {
	return Text{text, t.redacted && strings.Contains(text, Marker)}
}

// Lines splits t, without the line ends. A final line end starts no line.
func (t Text) Lines() []Text {
	lines := make([]Text, 0, strings.Count(t.text, "\n")+1)
	for line := range strings.Lines(t.text) {
		lines = append(lines, t.part(strings.TrimSuffix(line, "\n")))
	}
	return lines
}

// Slice returns the whole characters within the bytes [start, end), which may
// reach past either end of t.
func (t Text) Slice(start, end int) Text {
	end = min(max(end, 0), len(t.text))
	for end > 0 && end < len(t.text) && !utf8.RuneStart(t.text[end]) {
		end--
	}
	start = min(max(start, 0), end)
	for start < end && !utf8.RuneStart(t.text[start]) {
		start++
	}
	return t.part(t.text[start:end])
}

// MarshalText implements encoding.TextMarshaler.
func (t Text) MarshalText() ([]byte, error) { return []byte(t.text), nil }

// UnmarshalText screens what it reads.
func (t *Text) UnmarshalText(data []byte) error {
	*t = Screen(string(data))
	return nil
}
