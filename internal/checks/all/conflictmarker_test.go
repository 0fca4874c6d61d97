package all

import (
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/conflictmarker"
	"github.com/tracecheck/tracecheck/internal/memtree"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// The markers are built here so that Git does not take this file for conflicted.
func TestConflicts(t *testing.T) {
	open, middle, end := strings.Repeat("<", 7)+" HEAD\n", strings.Repeat("=", 7)+"\n", strings.Repeat(">", 7)+" topic\n"
	whole := open + "a = 1\n" + middle + "a = 2\n" + end
	for _, c := range []struct {
		path, before, after string
		want                packets.Kind
	}{
		{"a.py", "a = 0\n", whole, packets.Proven},
		{"a_test.go", "", "package a\nfunc f() {\n" + whole + "}\n", packets.Proven},
		{"a.ts", "f();\n", "f();\n" + end, packets.Proven},
		{"config.toml", "", whole, packets.Proven},
		{"README.md", "", whole, packets.Proven},
		{"a.py", "", "HELP = '''\n" + whole + "'''\n", packets.Lead},
		{"a.js", "", "const help = `\n" + whole + "`;\n", packets.Lead},
		{"notes.txt", "", end, packets.Lead},
		{"a.rst", "", "Heading\n" + middle, ""},
		{"README.md", "", "```\n" + whole + "```\n", ""},
		{"guide.adoc", "", "----\n" + whole + "----\n", ""},
		{"guide.adoc", "", "----\nls\n----\n" + whole, packets.Proven},
		{"testdata/merge.txt", "", whole, ""},
		{"a_test.go", "", "package a\nconst s = `\n" + whole + "`\n", ""},
		{"old.txt", whole, whole + "more\n", ""},
	} {
		change := memtree.Change(memtree.Tree{c.path: c.before}, memtree.Tree{c.path: c.after})
		result, err := checks.Run(t.Context(), checks.Input{Change: change, Cache: syntax.NewCache()}, []*checks.Check{conflictmarker.Check})
		var got packets.Kind
		for _, candidate := range result.Candidates {
			got += candidate.Kind
		}
		if err != nil || got != c.want {
			t.Errorf("%s %q: got %q, %v; want %q", c.path, c.after, got, err, c.want)
		}
	}
}
