// Package offbyone finds an index that a bound lets go one step too far.
package offbyone

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is off-by-one.
var Check = &checks.Check{
	ID:      "off-by-one",
	Kind:    packets.Lead,
	Summary: "An index can go one past the end, or one before the start.",
	Doc: `It fires on an element at a list's length; on an index whose bound lets it equal
the length; and on the next or the previous element in a loop that runs over the
whole list.

It stays quiet when another condition names the index or the list, and for JavaScript unless
the element is dereferenced.`,
	Needs: []lang.Role{lang.Binary, lang.Index},
	Hint:  true,
	Rank:  0.65,
	Run:   run,
}

func run(p *checks.Pass) {
	for e, n := range p.Nodes() {
		index, ok := code.AsElement(n)
		if !ok || e.Language.Family == lang.Script && !code.Dereference(n).Ok() {
			continue
		}
		bound, reach := overrun(n, index)
		if !bound.Ok() || !e.IsNew(n.Line()) && !e.IsNew(bound.Line()) || code.IsTried(n) {
			continue
		}
		p.Report(e.File, checks.Finding{
			Node:       n,
			Related:    []packets.Place{{Path: e.Path, Line: bound.Line()}},
			Hypothesis: fmt.Sprintf("%s can be %s, so %s is out of range in %s.", code.Show(index.Key), reach, code.Show(n), e.Name()),
			Reproduce:  fmt.Sprintf("Run %s so that %s reaches its limit.", e.Name(), code.Show(index.Key)),
		})
	}
}

func isLength(n, list syntax.Node) bool {
	rest, ok := strings.CutPrefix(n.Text(), list.Text())
	return ok && code.OneOf(rest, ".length .length() .size() .len()") || n.Text() == "len("+list.Text()+")"
}

// overrun returns the bound that lets an index out of range, and where it goes.
func overrun(n syntax.Node, index code.Index) (bound syntax.Node, reach string) {
	past := "the length of " + code.Show(index.Object)
	if isLength(index.Key, index.Object) && !code.IsAssigned(n) {
		return n, past
	}
	counter, step := index.Key, ""
	if b, ok := code.AsBinary(counter); ok && b.Right.Text() == "1" {
		counter, step = b.Left, b.Operator
	}
	if !counter.Is(lang.Variable) {
		return bound, ""
	}
	test := soleTest(n, counter.Text())
	b, _ := code.AsBinary(test)
	if b.Left.Text() != counter.Text() || !isLength(b.Right, index.Object) {
		return bound, ""
	}
	holder := holderOf(test)
	branch, _ := code.AsBranch(holder)
	inside := branch.Then.Contains(n)
	switch {
	case step == "" && (inside && b.Operator == "<=" || !inside && b.Operator == ">" && code.Exits(branch.Then)),
		step == "+" && inside && b.Operator == "<" && !soleTest(holder, index.Object.Text()).Ok():
		return test, past
	case step == "-" && inside && strings.Contains(code.Squeeze(test.File().Text[holder.StartByte():test.StartByte()]), "=0;"):
		return test, "-1"
	}
	return bound, ""
}

// holderOf returns the branch or loop whose condition is test.
func holderOf(test syntax.Node) syntax.Node {
	holder := code.Outer(test)
	if holder.Is(lang.LoopHeader, lang.ExpressionStatement) {
		return holder.Parent()
	}
	return holder
}

// soleTest returns the only guard over n that names the counter, or none.
func soleTest(n syntax.Node, counter string) (sole syntax.Node) {
	for test := range code.Guards(n) {
		if loop := holderOf(test); code.IsLoop(loop) && !loop.Contains(n) {
			continue
		}
		if code.Mentions(test.Text(), counter) {
			if sole.Ok() {
				return syntax.Node{}
			}
			sole = test
		}
	}
	return sole
}
