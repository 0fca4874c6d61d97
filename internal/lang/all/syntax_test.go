package all

import (
	"strings"
	"testing"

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
