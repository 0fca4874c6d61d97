package secrets

import (
	"regexp"
	"strings"
	"sync"
)

// handedOver matches a value that a command takes as a password with no name
// before it: through a pipe, as a secure string, or within a login.
var handedOver = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:echo|printf) (?:-\w+ )?["']?(?:\w+:)?([^\s"'|]+)["']? *\|[^|\n]{0,200}(?:passw|sudo -S)` +
		`|(?i:convertto-securestring) (?:-String )?["']([^"'\n]+)["']|(?:sqlplus|sqlldr|expdp|impdp) (?:-\w+ )*\w+/([^\s@]+)`)
})

// apartValues finds the credentials whose name does not come just before them:
// those handed to a command, and those under a table's heading.
func apartValues(text string) (spans []span) {
	offset, column := 0, -1
	add := func(start int, value string) {
		if (binding{value: value, class: password, quoted: true, literal: true, direct: true}).secret() {
			spans = append(spans, span{start: offset + start, end: offset + start + len(value), rule: Guess})
		}
	}
	// Each search starts at a rare letter of its word, which makes it several times faster.
	commands := containsAny(text, "ureString ", "qlplus ", "qlldr ", "xpdp ", "mpdp ") ||
		containsAny(text, "passw", "-S") && containsAny(text, "echo ", "printf ")
	if !commands && !strings.Contains(text, "\n|") {
		return nil
	}
	for line := range strings.Lines(text) {
		if commands && containsAny(line, "passw", "sudo -S", "ecureString ", "sqlplus ", "sqlldr ", "pdp ") {
			for _, m := range handedOver().FindAllStringSubmatchIndex(line, -1) {
				start, end := max(m[2], m[4], m[6]), max(m[3], m[5], m[7])
				add(start, line[start:end])
			}
		}
		heading := !strings.HasPrefix(text[lineStart(text, max(offset-1, 0)):], "|") || offset == 0
		if heading || line[0] != '|' {
			column = -1
		}
		for i, start, cells := 0, 0, line; line[0] == '|' && cells != ""; i++ {
			cell, rest, _ := strings.Cut(cells, "|")
			value := strings.Trim(cell, " `\n")
			if heading && len(value) < maxGlue && classOf(value) >= password {
				column = i
			} else if i == column && !heading && !strings.Contains(value, " ") && strings.Trim(value, "-:") != "" {
				add(start+strings.Index(cell, value), value)
			}
			start, cells = start+len(cell)+1, rest
		}
		offset += len(line)
	}
	return spans
}
