package logbook

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/verify"
)

// bench is what a failing run left behind, as digests. A later pass shows a fix
// only with the same tests and other code.
type bench struct {
	// Tests covers the tests and the files that the command names.
	Tests string `json:"tests"`
	// Function holds the finding. Where its file is also the test, it alone may change.
	Function string `json:"function,omitempty"`
	// Code covers each file of the evidence, without comments, layout or tests.
	Code map[string]string `json:"code"`
}

// newBench describes the files as they are now.
func newBench(s Subject, watches []watch, files Worktree) *bench {
	b := &bench{Code: map[string]string{}}
	for _, w := range watches {
		if src, ok := files.source(w.Path); ok {
			b.Code[w.Path] = src.code()
		}
	}
	// A proof is repaired anywhere in its file, such as at an import.
	if src, ok := files.source(s.Path); ok && src.tree != nil && s.Basis != verify.Static {
		if f := src.tree.Outline().Enclosing(s.Line); f != nil {
			b.Function = f.Qualified
		}
	}
	b.Tests = b.tests(s, files)
	return b
}

func (b *bench) tests(s Subject, files Worktree) string {
	seen := map[string]string{}
	for _, name := range files.Paths {
		if !lang.IsTest(name) {
			continue
		}
		if text, err := files.Read(name); err == nil {
			seen[name] = short(significant(text))
		}
	}
	if files.Named != nil {
		for name, content := range files.Named() {
			seen[name] = content
		}
	}
	if _, isTest := seen[s.Path]; isTest {
		delete(seen, s.Path)
		if src, ok := files.source(s.Path); ok && b.Function != "" {
			seen[s.Path] = src.digest(src.lines(func(f syntax.Function) bool { return f.Qualified == b.Function }), false)
		}
	}
	for name := range b.Code {
		if src, ok := files.source(name); ok && !lang.IsTest(name) && len(src.inlineTests()) > 0 {
			seen["in "+name] = src.digest(src.inlineTests(), true)
		}
	}
	return short(seen)
}

// codeChanged reports whether a file of the evidence has other code, or has gone
// and was not merely renamed.
func (b *bench) codeChanged(files Worktree) bool {
	for name, was := range b.Code {
		candidates := []string{name}
		if _, err := files.Read(name); err != nil {
			candidates = files.Paths
		}
		if !slices.ContainsFunc(candidates, func(other string) bool {
			if path.Ext(other) != path.Ext(name) {
				return false
			}
			src, ok := files.source(other)
			return ok && src.code() == was
		}) {
			return true
		}
	}
	return false
}

// source is a file's text and, if it has a grammar, its tree.
type source struct {
	text string
	tree *syntax.File
}

func (w Worktree) source(name string) (source, bool) {
	text, err := w.Read(name)
	if err != nil {
		return source{}, false
	}
	text = secrets.File(name, strings.ReplaceAll(text, "\r\n", "\n")).String()
	return source{text, syntax.NewCache().Parse(name, text)}, true
}

var (
	likelyComment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)(^|[ \t]+)(#|//|-- ).*$|(?s:/\*.*?\*/|<!--.*?-->)`)
	})
	testMark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*(#\[|@)[\w:.]*[Tt]est\b`) })
)

func (s source) code() string {
	if s.tree == nil {
		return short(significant(likelyComment().ReplaceAllString(s.text, "")))
	}
	return s.digest(s.inlineTests(), false)
}

// inlineTests gives the lines of the functions that an attribute marks as tests.
func (s source) inlineTests() []collect.Range {
	return s.lines(func(f syntax.Function) bool { return testMark().MatchString(s.tree.Lines(f.Start, f.Start)) })
}

func (s source) lines(of func(syntax.Function) bool) (found []collect.Range) {
	if s.tree == nil {
		return nil
	}
	for _, f := range s.tree.Outline().Functions {
		if of(f) {
			found = append(found, collect.Range{Start: f.Start, End: f.End})
		}
	}
	return found
}

// digest covers the tokens inside some lines, or outside them, each with its
// depth, since indentation can be code.
func (s source) digest(lines []collect.Range, inside bool) string {
	if s.tree == nil {
		return s.code()
	}
	var tokens []string
	var visit func(n syntax.Node, depth int)
	visit = func(n syntax.Node, depth int) {
		switch {
		case n.IsComment() || isDocString(n):
		case !n.IsLeaf() && !code.IsString(n):
			for child := range n.AllChildren() {
				visit(child, depth+1)
			}
		case slices.ContainsFunc(lines, func(r collect.Range) bool { return r.Contains(n.Line()) }) == inside:
			tokens = append(tokens, fmt.Sprint(depth, " ", n.Text()))
		}
	}
	visit(s.tree.Root(), 0)
	return short(tokens)
}

// isDocString reports whether n is a string that makes a whole statement.
func isDocString(n syntax.Node) bool {
	if !code.IsString(n) || n.Parent().Text() != n.Text() {
		return false
	}
	holder := n.Parent().Parent()
	return code.IsBlock(holder) || !holder.Parent().Ok()
}
