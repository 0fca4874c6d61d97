package secrets

import "strings"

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

func concat(parts []Text) Text {
	var all strings.Builder
	redacted := false
	for _, part := range parts {
		all.WriteString(part.text)
		redacted = redacted || part.redacted
	}
	return Text{all.String(), redacted}
}

func (t Text) String() string { return t.text }

// Len is the length in bytes.
func (t Text) Len() int { return len(t.text) }

// Redacted reports whether a secret was taken out of t.
func (t Text) Redacted() bool { return t.redacted }

// Lines splits t, without the line ends. A final line end starts no line.
func (t Text) Lines() []Text {
	lines := make([]Text, 0, strings.Count(t.text, "\n")+1)
	for line := range strings.Lines(t.text) {
		lines = append(lines, Text{strings.TrimSuffix(line, "\n"), t.redacted && strings.Contains(line, Marker)})
	}
	return lines
}

// MarshalText implements encoding.TextMarshaler.
func (t Text) MarshalText() ([]byte, error) { return []byte(t.text), nil }
