package evidence

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/tracecheck/tracecheck/internal/secrets"
)

// splitTyped splits text that an agent typed. CRLF and LF are the same.
func splitTyped(text string) []string {
	lines := strings.Split(strings.TrimPrefix(text, "\ufeff"), "\n")
	for i, line := range lines {
		lines[i] = strings.TrimSuffix(line, "\r")
	}
	return lines
}

// TypedLines splits an excerpt. A final newline ends its last line, unless the
// excerpt is known to have that many lines.
func TypedLines(text string, known int) []string {
	lines := splitTyped(text)
	if n := len(lines); n > 1 && n != known && lines[n-1] == "" {
		return lines[:n-1]
	}
	return lines
}

// Compare reports the first typed line, numbered from start, that differs from
// f's, which are numbered from first. A line that we redacted also matches, and
// so does one whose accents are composed differently.
func (f *File) Compare(typed []string, start, first int, source string) error {
	for n, line := range typed {
		i := start + n - first
		if i >= len(f.Raw) {
			break
		}
		raw, clean := strings.TrimSuffix(f.Raw[i], "\r"), strings.TrimSuffix(f.Clean[i], "\r")
		if line == clean || norm.NFC.String(line) == norm.NFC.String(raw) {
			continue
		}
		how := "differs"
		switch {
		case raw != clean:
			// Showing the typed line could show most of the secret.
			return fmt.Errorf("line %d differs from %s, where it holds what looks like a secret", start+n, source)
		case slices.Equal(strings.Fields(line), strings.Fields(raw)):
			how = "differs in white space"
		case strings.TrimSpace(line) != "" && strings.Contains(raw, line):
			how = "is only part of the line"
		}
		shown := secrets.Screen(strings.Join(typed, "\n")).String()
		has, given := around(clean, strings.Split(shown, "\n")[n])
		return fmt.Errorf("line %d %s\n  %s has %q\n  %*s has %q", start+n, how, source, has, len(source), "yours", given)
	}
	return nil
}

// around shortens two lines to the part where they first differ.
func around(a, b string) (string, string) {
	const before, width = 40, 120
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	cut := func(s string) string {
		if len(s) > width && same > before {
			s = "…" + s[same-before:]
		}
		if len(s) > width {
			s = s[:width] + "…"
		}
		return strings.ToValidUTF8(s, "")
	}
	return cut(a), cut(b)
}

// FenceHint ends an error about an excerpt that is [Fenced].
const FenceHint = "\n  remove the Markdown fence: an excerpt is the file's lines and nothing else"

// Hint says how to repair an excerpt that does not match.
func (f *File) Hint(typed []string) string {
	if len(typed) == 0 {
		return ""
	}
	if Fenced(typed) {
		return FenceHint
	}
	text := "\n" + strings.Join(f.Raw, "\n") + "\n"
	if at := strings.Index(text, "\n"+strings.Join(typed, "\n")+"\n"); at >= 0 {
		return fmt.Sprintf("\n  the file has these lines at line %d; set startLine to that", 1+strings.Count(text[:at], "\n"))
	}
	return "\n  read the file again, or give endLine in place of content"
}

// Fenced reports whether lines start with a Markdown fence.
func Fenced(lines []string) bool { return strings.HasPrefix(strings.TrimSpace(lines[0]), "```") }
