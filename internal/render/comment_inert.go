package render

import (
	"regexp"
	"strings"
)

// A forge looks for mentions, references and addresses after it has read the
// Markdown, when backslashes are gone. Only code is exempt.

// unlink puts a zero-width space into whatever a forge would make a link of.
var unlink = strings.NewReplacer("@", "@\u200b", `\#`, "\\#\u200b", `\!`, "\\!\u200b", "://", ":\u200b//", "www.", "www\u200b.", "\n/", "\n\\/")

// quickAction matches a line that GitLab could run, even in a code block that it
// fails to recognise.
var quickAction = regexp.MustCompile(`(?m)^/\w`)

// inert keeps Markdown, escaped by this package, from mentioning a person, linking
// anywhere or running a quick action. It leaves code spans and blocks as they are.
func inert(markdown string) string {
	var b strings.Builder
	text := "\n" + markdown
	from := 0 // where the prose began
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case '\\':
			i++
		case '`':
			// Code ends at the next run of as many backticks, and holds no longer one.
			ticks := text[i : len(text)-len(strings.TrimLeft(text[i:], "`"))]
			length := strings.Index(text[i+len(ticks):], ticks)
			if length < 0 {
				i += len(ticks) - 1
				continue
			}
			end := i + length + 2*len(ticks)
			b.WriteString(unlink.Replace(text[from:i]) + text[i:end])
			from, i = end, end-1
		}
	}
	return (b.String() + unlink.Replace(text[from:]))[1:]
}

// quotation is a [Fence] in which no line can be taken for a quick action.
func quotation(code string) string {
	if quickAction.MatchString(code) {
		code = " " + strings.ReplaceAll(code, "\n", "\n ")
	}
	return Fence(code)
}
