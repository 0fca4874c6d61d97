// Package changedoperator finds an expression whose operator or bound changed
// while its operands did not.
package changedoperator

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is changed-operator.
var Check = &checks.Check{
	ID:      "changed-operator",
	Kind:    packets.Lead,
	Summary: "An operator, a negation or a boundary changed while the operands stayed.",
	Doc: `It fires for edits such as < to <=, && to ||, + to -, ?? to ||, a negation added
or removed, and a bound or index that moves by one.

It stays quiet when the meaning is kept: operands swapped along with the operator,
== made ===, or a condition inverted together with its branches. It also passes
over an edit that comes with new code or a new comment.`,
	Needs: []lang.Role{lang.Binary},
	Hint:  true,
	Rank:  0.55,
	Run:   run,
}

func run(p *checks.Pass) {
	for d := range p.Dropped(key) {
		for _, n := range d.Gained {
			effect := difference(d.Node, n)
			if effect == "" || restructured(d, n) || d.Reworked() || d.Explained() {
				continue
			}
			p.Report(d.File, checks.Finding{
				Node:       n,
				Removed:    d.Node,
				Hypothesis: fmt.Sprintf("%s became %s in %s, and the new form is the wrong one %s.", show(d.Node), show(n), d.Name(), effect),
				Reproduce:  fmt.Sprintf("Run %s before and after the change, %s.", d.Name(), effect),
			})
			break
		}
	}
}

// key takes the expressions that hold an operator or are tested for truth.
func key(n syntax.Node) string {
	if len(n.Text()) > 400 {
		return ""
	}
	_, binary := code.AsBinary(n)
	_, index := code.AsIndex(n)
	a, _ := code.AsAssignment(n)
	if !binary && !index && len(a.Operator) < 2 && !isTest(n) {
		return ""
	}
	if negated(n) {
		return "!" + code.Key(n)
	}
	return code.Key(n)
}

// isTest also takes what is returned, since that may be a truth value.
func isTest(n syntax.Node) bool {
	if _, negation := code.AsNot(n); negation {
		return false
	}
	_, isCall := code.AsCall(n)
	return code.IsClause(n) || isCall && (negated(n) || !code.IsDiscarded(n))
}

func negated(n syntax.Node) bool {
	_, ok := code.AsNot(code.Outer(n))
	return ok
}

func show(n syntax.Node) string {
	if negated(n) {
		return code.Show(code.Outer(n))
	}
	return code.Show(n)
}

func operation(n syntax.Node) (code.Binary, bool) {
	if a, ok := code.AsAssignment(n); ok {
		return code.Binary{Left: a.Target, Operator: a.Operator, Right: a.Value}, true
	}
	if index, ok := code.AsIndex(n); ok {
		return code.Binary{Left: index.Object, Operator: "[]", Right: index.Key}, true
	}
	return code.AsBinary(n)
}

// difference says for what input two expressions differ, or returns "" if they
// mean the same or are not versions of each other.
func difference(old, n syntax.Node) string {
	if code.Key(old) == code.Key(n) {
		if negated(old) == negated(n) {
			return ""
		}
		return "for any input that reaches it"
	}
	a, wasOperation := operation(old)
	b, isOperation := operation(n)
	if !wasOperation || !isOperation || negated(old) != negated(n) {
		return ""
	}
	left, right := code.Key(a.Left) == code.Key(b.Left), code.Key(a.Right) == code.Key(b.Right)
	was, is := loose(a.Operator), loose(b.Operator)
	switch {
	case left && right && was != is:
		return operatorDifference(a, was+" "+is)
	case was != is:
	case code.Key(a.Left) == code.Key(b.Right) && code.Key(a.Right) == code.Key(b.Left) && code.OneOf(is, "< <= > >= - / %"):
		return "when " + code.Show(a.Left) + " and " + code.Show(a.Right) + " differ"
	case code.OneOf(is, "< <= > >= []") && (left && offByOne(a.Right, b.Right) || right && offByOne(a.Left, b.Left)):
		return "at the boundary"
	}
	return ""
}

func loose(operator string) string {
	return strings.NewReplacer("===", "==", "!==", "!=").Replace(operator)
}

func operatorDifference(a code.Binary, pair string) string {
	switch pair {
	case "< <=", "<= <", "> >=", ">= >":
		return "when " + code.Show(a.Left) + " equals " + code.Show(a.Right)
	case "&& ||", "|| &&":
		return "when only one of the two sides holds"
	case "?? ||":
		return "when " + code.Show(a.Left) + " is 0, false or empty"
	case "|| ??", "||= ??=":
		return ""
	case "> !=", "!= >", "<= ==", "== <=":
		if a.Right.Text() == "0" && code.HasWord(a.Left.Text(), "len length size count") {
			return ""
		}
	}
	return "for input on which the two differ"
}

// offByOne reports whether b is a with 1 added or taken away.
func offByOne(a, b syntax.Node) bool {
	split := func(n syntax.Node) (string, int) {
		if value, err := strconv.Atoi(n.Text()); err == nil {
			return "", value
		}
		if sum, ok := code.AsBinary(n); ok {
			if value, err := strconv.Atoi(sum.Operator + sum.Right.Text()); err == nil {
				return code.Key(sum.Left), value
			}
		}
		return code.Key(n), 0
	}
	baseA, offsetA := split(a)
	baseB, offsetB := split(b)
	return baseA == baseB && (offsetA-offsetB == 1 || offsetB-offsetA == 1)
}

// restructured reports whether a test changed along with what it decides, as
// when an if is inverted to return early, or De Morgan's law is applied.
func restructured(d checks.Drop, n syntax.Node) bool {
	was, is := code.Condition(d.Node), code.Condition(n)
	before, wasBranch := code.AsBranch(code.Outer(was))
	after, isBranch := code.AsBranch(code.Outer(is))
	if wasBranch != isBranch || negations(d.Node, was) != negations(n, is) {
		return true
	}
	if !isBranch {
		// The same expression may just be put to another use.
		return code.Outer(was).Kind() != code.Outer(is).Kind() || assigned(was) != assigned(is)
	}
	if before.Condition != was {
		return after.Condition == is
	}
	return code.Key(before.Then.Part(0)) != code.Key(after.Then.Part(0)) && (!ordersAlike(d.Node, n) || code.Exits(before.Then) != code.Exits(after.Then)) ||
		before.Then.IsLeaf() && code.Key(before.Then) != code.Key(after.Then)
}

// ordersAlike reports whether both compare in the same direction.
func ordersAlike(old, n syntax.Node) bool {
	a, _ := code.AsBinary(old)
	b, _ := code.AsBinary(n)
	return negated(old) == negated(n) && code.OneOf(a.Operator, "< <= > >=") && strings.HasPrefix(b.Operator, a.Operator[:1])
}

// negations counts those around the && and || that hold n.
func negations(n, condition syntax.Node) (count int) {
	for n != condition {
		if n = code.Outer(n); negated(n) {
			count++
		}
	}
	return count
}

func assigned(n syntax.Node) string {
	a, _ := code.AsAssignment(code.Outer(n))
	return code.Key(a.Target)
}
