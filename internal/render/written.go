package render

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/propose"
)

// WrittenTest shows a model's test and, if it was saved, how to run it.
func WrittenTest(t propose.Test, finding string, saved bool, style Style) string {
	var b strings.Builder
	b.WriteString(style.Bold(Line(t.Path)) + "\n")
	for line := range strings.Lines(t.Content) {
		b.WriteString(style.Faint("  |") + " " + Block(strings.TrimRight(line, "\r\n")) + "\n")
	}
	b.WriteString(style.Faint(fmt.Sprintf("%s · %s · %d tokens", Line(t.Model), Count(t.Usage.Requests, "request"), t.Usage.InputTokens+t.Usage.OutputTokens)) + "\n")
	if saved {
		fmt.Fprintf(&b, "Saved as a new file. A model wrote the test and this command, so read both. Then, at the repository's root:\n"+
			"  tracecheck prove %.8s --baseline -- %s\n", Line(finding), commandLine(t.Command))
	}
	return b.String()
}
