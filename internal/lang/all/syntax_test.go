package all

import (
	"slices"
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// TestCurrentSyntax reads each folder's testdata/syntax.txtar, whose files must
// parse with no error however their lines end.
func TestCurrentSyntax(t *testing.T) {
	for _, archive := range archives(t, "../*/testdata/syntax.txtar") {
		for _, sample := range archive.Files {
			checkParses(t, sample.Name, string(sample.Data))
			checkParses(t, sample.Name, strings.ReplaceAll(string(sample.Data), "\n", "\r\n"))
		}
	}
}

func checkParses(t *testing.T, path, text string) {
	t.Helper()
	file, err := syntax.NewCache().Try(path, text)
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	file.Root().Walk(func(n syntax.Node) bool {
		for child := range n.AllChildren() {
			if child.IsError() {
				t.Errorf("%s:%d does not parse at %.40q", path, child.Line(), text[child.StartByte():])
			}
		}
		return !n.IsError()
	})
}

// TestMasksMoveNothing cuts each sample at every few bytes, from both ends.
func TestMasksMoveNothing(t *testing.T) {
	shape := func(text string) (lengths []int) {
		for line := range strings.SplitSeq(text, "\n") {
			lengths = append(lengths, len(line))
		}
		return lengths
	}
	for _, archive := range archives(t, "../*/testdata/syntax.txtar") {
		for _, sample := range archive.Files {
			l, text := lang.Of(sample.Name), string(sample.Data)
			for _, mask := range append([]func(string) string{l.Mask}, l.Retries...) {
				for cut := 0; cut < len(text) && mask != nil; cut += 1 + len(text)/60 {
					for _, part := range []string{text[:cut], text[cut:], text[:cut] + "\n" + text[cut:]} {
						if !slices.Equal(shape(mask(part)), shape(part)) {
							t.Fatalf("%s: %q became %q", sample.Name, part, mask(part))
						}
					}
				}
			}
		}
	}
}
