package backtest

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

var (
	token = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\pL\pN_]+|[-+*/%<>=!&|^?]+|\S`)
	})
	commentLine = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*(#|//|/?\*|--|;).*$`) })
)

// bag holds the tokens of some code, less the punctuation that layout decides.
type bag []string

func tokens(code string) (b bag) {
	for _, t := range token().FindAllString(code, -1) {
		if len(t) > 1 && t[0] == '\'' {
			t = `"` + t[1:len(t)-1] + `"`
		}
		if len(t) > 1 || !strings.Contains("(){}[],;.:", t) {
			b = append(b, t)
		}
	}
	return b
}

// minus takes one token out of b for each in other.
func (b bag) minus(other bag) (rest bag) {
	counts := make(map[string]int, len(other))
	for _, t := range other {
		counts[t]++
	}
	for _, t := range b {
		if counts[t]--; counts[t] < 0 {
			rest = append(rest, t)
		}
	}
	return rest
}

// shared counts the tokens that both have.
func (b bag) shared(other bag) int { return len(b) - len(b.minus(other)) }

// likeness runs from 0, with no token in common, to 1.
func (b bag) likeness(other bag) float64 {
	return 2 * float64(b.shared(other)) / float64(max(len(b)+len(other), 1))
}

// prose reports whether b holds nothing but strings that are written for people.
func (b bag) prose() bool {
	return len(b) > 0 && !slices.ContainsFunc(b, func(t string) bool { return t[0] != '"' || strings.Count(t, " ") < 2 })
}

// code is a file's lines, with all blanked that does not run in the product:
// comments, doc strings, imports, declared types and tests.
type code []string

// readCode returns both versions of a file. Only the lines near its hunks are blanked.
func readCode(parses *syntax.Cache, f collect.File) (before, after code) {
	near := func(side func(collect.Hunk) collect.Range) func(syntax.Node) bool {
		return func(n syntax.Node) bool {
			span := collect.Range{Start: n.Line() - 2*reach - 1, End: n.EndLine() + 2*reach + 1}
			return slices.ContainsFunc(f.Hunks, func(h collect.Hunk) bool { return side(h).Overlaps(span) })
		}
	}
	return blanked(parses, f.Path, f.Before, near(func(h collect.Hunk) collect.Range { return h.Before })),
		blanked(parses, f.Path, f.After, near(func(h collect.Hunk) collect.Range { return h.After }))
}

func blanked(parses *syntax.Cache, path, text string, wanted func(syntax.Node) bool) code {
	tree := parses.Parse(path, text)
	if tree == nil {
		lines := strings.Split(text, "\n")
		for i, line := range lines {
			lines[i] = commentLine().ReplaceAllString(line, "")
		}
		return lines
	}
	kept := []byte(text)
	tree.Root().Walk(func(n syntax.Node) bool {
		if !wanted(n) {
			return false
		}
		if !n.Is(lang.Comment, lang.Import, lang.ObjectType, lang.FunctionType) && !isDocString(n) &&
			(!n.Is(lang.Function) || !tree.InTest(n.Line())) {
			return true
		}
		for i := n.StartByte(); i < n.EndByte(); i++ {
			if kept[i] != '\n' {
				kept[i] = ' '
			}
		}
		return false
	})
	return strings.Split(string(kept), "\n")
}

// isDocString reports whether n is a string that has its lines to itself, as a statement.
func isDocString(n syntax.Node) bool {
	return n.Is(lang.Quoted) && n.Parent().Ok() && n.Parent().Text() == n.Text() && n.Language().Has(lang.Indented)
}

func (c code) line(n int) bag {
	if n < 1 || n > len(c) {
		return nil
	}
	return tokens(c[n-1])
}

// lines lists those in r that hold more than brackets.
func (c code) lines(r collect.Range) (lines []int) {
	for n := r.Start; n <= r.End; n++ {
		if len(c.line(n)) > 0 {
			lines = append(lines, n)
		}
	}
	return lines
}

func (c code) tokens(r collect.Range) (b bag) {
	for n := r.Start; n <= r.End; n++ {
		b = append(b, c.line(n)...)
	}
	return b
}
