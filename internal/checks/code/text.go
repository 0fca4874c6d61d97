package code

import (
	"regexp"
	"strings"
	"sync"
)

// Pattern returns a regular expression that is compiled on first use.
func Pattern(expression string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expression) })
}

// IsCommentLine reports whether a line of any language starts as comments do.
func IsCommentLine(line string) bool {
	line = strings.TrimSpace(line)
	for _, start := range []string{"//", "/*", "* ", "-- ", "<!--", "{/*", "#"} {
		if strings.HasPrefix(line, start) {
			return !strings.HasPrefix(line, "#[") && !strings.HasPrefix(line, "#![")
		}
	}
	return line == "*"
}
