package evidence

import (
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/packets"
)

// The most lines kept of a signature and of its comment, and those around a hunk.
const headLines, docLines, hunkMargin = 10, 8, 4

// Trim cuts a function down to its head and the wanted lines, unless it has
// at most whole lines. Of other code it keeps little more than the edits.
func (f *Finder) Trim(site packets.Candidate, code []packets.Evidence, wanted []collect.Range, whole int) []packets.Evidence {
	fn := f.Function(site.Path, site.Scope.End)
	if fn == nil || fn.Start < site.Scope.Start {
		wanted = []collect.Range{{Start: site.Scope.Start - hunkMargin, End: site.Scope.End + hunkMargin}}
	} else {
		head := collect.Range{Start: max(fn.DocStart, fn.Start-docLines), End: fn.Start}
		for file, _ := f.File(site.Path); head.End < min(fn.Start+headLines, fn.End) && !opensBody(file.Clean[head.End-1]); {
			head.End++
		}
		if fn.End-fn.Start < whole {
			head.End = fn.End
		}
		wanted = append(wanted, head)
		if docs := Edits(code, 0, 0); len(docs) > 0 && docs[0].Start < head.Start {
			wanted = append(wanted, docs[0])
		}
	}
	if cut := Near(code, wanted...); cut != nil {
		return cut
	}
	return code
}

// opensBody reports whether a line seems to be the last of a signature.
func opensBody(line string) bool {
	line = strings.TrimSpace(line)
	return strings.HasSuffix(line, "{") || strings.HasSuffix(line, ":")
}
