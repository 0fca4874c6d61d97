package golang

import (
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// Excuses passes over a file that the go command does.
func (*resolver) Excuses(s *xref.Source, _ syntax.Node, _ string) bool {
	head := s.File.Text[:min(len(s.File.Text), 2000)]
	return strings.Contains(head, "//go:build ignore") || strings.Contains(head, "// +build ignore") || strings.HasPrefix(path.Base(s.Path), "_")
}

// Generates looks for a go:generate line in a package some of whose files Git may ignore.
func (g *resolver) Generates(q *xref.Query, b *xref.Break) bool {
	dir := xref.Folder(b.Gaps[0].Home)
	return !b.IsModule() && slices.ContainsFunc(g.files(dir), func(p string) bool { return q.Mentions(p, "//go:generate") }) &&
		slices.ContainsFunc(xref.FoldersAbove(dir), func(above string) bool {
			return q.Exists(above+".gitignore") && q.Mentions(above+".gitignore", ".go")
		})
}
