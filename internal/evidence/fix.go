package evidence

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// maxFixLines keeps a fix local.
const maxFixLines = 15

// Fix turns a model's replacement for a quote, which lies on those lines, into
// whole lines. It returns nil unless they change something and the file parses
// with them.
func (f *Finder) Fix(path string, lines collect.Range, quote, replacement string) *packets.Fix {
	file, err := f.File(path)
	replacement = strings.TrimRight(strings.TrimLeft(strings.ReplaceAll(replacement, "\r\n", "\n"), "\n"), " \t\n")
	if err != nil || replacement == "" || file.Hides(lines) || strings.Contains(replacement, secrets.Marker) {
		return nil
	}
	old := file.Text(lines)
	// A model that quotes part of a line may have rewritten only that part.
	head, tail, _ := strings.Cut(Squeeze(old), Squeeze(quote))
	startsAlike := strings.HasPrefix(strings.TrimSpace(replacement), strings.Fields(old)[0])
	if head != "" && !startsAlike || !strings.HasSuffix(Squeeze(replacement), tail) {
		return nil
	}
	fixed := reindent(strings.Split(replacement, "\n"), indentation(old))
	text := strings.Join(fixed, "\n")
	if len(fixed) > maxFixLines || lines.Len() > maxFixLines || Squeeze(text) == Squeeze(old) {
		return nil
	}
	before := f.Parses.Parse(path, file.whole)
	after := f.Parses.Parse(path, strings.Join(slices.Concat(file.Raw[:lines.Start-1], fixed, file.Raw[lines.End:]), "\n")+"\n")
	if before == nil || after == nil || after.HasErrors() && !before.HasErrors() || brokenAt(after, lines.Start) {
		return nil
	}
	return &packets.Fix{Range: lines, Text: text}
}

// brokenAt reports a syntax error in the outermost function around a line or, if
// there is none, in the file.
func brokenAt(file *syntax.File, line int) bool {
	fn := file.Outline().Enclosing(line)
	if fn == nil {
		return file.HasErrors()
	}
	for fn.Parent != nil {
		fn = fn.Parent
	}
	return fn.Node.HasError()
}

func indentation(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// reindent restores the indentation that a model left off its first line, or off all.
func reindent(lines []string, indent string) []string {
	if indentation(lines[0]) != "" {
		return lines
	}
	flush := slices.ContainsFunc(lines[1:], func(line string) bool { return line != "" && !strings.HasPrefix(line, indent) })
	for i, line := range lines {
		if line != "" && (i == 0 || flush) {
			lines[i] = indent + line
		}
	}
	return lines
}
