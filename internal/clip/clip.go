// Package clip shortens text for display.
package clip

import "strings"

// Text keeps at most limit bytes, in whole characters, and marks a cut with "…".
func Text(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}
