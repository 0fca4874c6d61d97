// Package clip puts text, lists and counts into few words.
package clip

import (
	"fmt"
	"strings"
)

// Text keeps at most limit bytes, in whole characters, and marks a cut with "…".
func Text(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// List names the first few of a list, and counts the rest.
func List(names []string) string {
	const shown = 5
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// Count gives a number with its noun, whose plural must end in a plain "s".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}
