package golang

import (
	"go/build/constraint"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/internal/xref"
)

// Excuses passes over a file that the go command does.
func (*resolver) Excuses(s *xref.Source, _ syntax.Node, _ string) bool {
	return strings.Contains("/"+s.Path, "/_") || strings.Contains("/"+s.Path, "/.") || !builds(s, func(tag string) bool { return !neverSet.Has(tag) })
}

const (
	// neverSet are the tags by which a file is kept out of every build.
	neverSet xref.WordList = "ignore ignored never none exclude disabled false OMIT"
	// oftenSet are those of platforms, toolchains and everyday suites of tests.
	oftenSet xref.WordList = `aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows unix
		386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 s390x wasm cgo gc race integration e2e`
)

// builds reports whether a file's constraint can be met with only the tags that may be set.
func builds(s *xref.Source, maySet func(tag string) bool) bool {
	var can func(e constraint.Expr, want bool) bool
	can = func(e constraint.Expr, want bool) bool {
		switch e := e.(type) {
		case *constraint.NotExpr:
			return can(e.X, !want)
		case *constraint.AndExpr:
			return want && can(e.X, true) && can(e.Y, true) || !want && (can(e.X, false) || can(e.Y, false))
		case *constraint.OrExpr:
			return !want && can(e.X, false) && can(e.Y, false) || want && (can(e.X, true) || can(e.Y, true))
		case *constraint.TagExpr:
			return !want || maySet(e.Tag)
		}
		return true
	}
	for line := range strings.Lines(s.File.Text) {
		if strings.HasPrefix(line, "package ") {
			break
		}
		if e, err := constraint.Parse(strings.TrimSpace(line)); err == nil && !can(e, true) {
			return false
		}
	}
	return true
}

func (g *resolver) Opens(q *xref.Query, c *xref.Claim) string {
	generates := func(p string) bool { return q.Mentions(p, "//go:generate") }
	switch {
	case !builds(c.Source, func(tag string) bool { return oftenSet.Has(tag) || strings.HasPrefix(tag, "go1.") }):
		return "the file is built only with a tag of its own"
	case c.New && c.Absent() && !isQualifier(c.Node) && slices.ContainsFunc(g.files(xref.Folder(c.Break.Gaps[0].Home)), generates):
		return "go generate may write it"
	}
	return ""
}

// Generates looks for a go:generate line in a package some of whose files Git may ignore.
func (g *resolver) Generates(q *xref.Query, b *xref.Break) bool {
	dir := xref.Folder(b.Gaps[0].Home)
	return !b.IsModule() && slices.ContainsFunc(g.files(dir), func(p string) bool { return q.Mentions(p, "//go:generate") }) &&
		slices.ContainsFunc(xref.FoldersAbove(dir), func(above string) bool {
			return q.Exists(above+".gitignore") && q.Mentions(above+".gitignore", ".go")
		})
}
