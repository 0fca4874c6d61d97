// Package copyslip finds code that was copied and not wholly adapted.
package copyslip

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is copy-slip.
var Check = &checks.Check{
	ID:      "copy-slip",
	Kind:    packets.Lead,
	Summary: "Copied code still uses a name of its twin, or says the same thing twice.",
	Doc: `It fires when one setter in a chain takes the value of another while the
others take their own, and when two forwarding functions make the same call,
which bears the name of one. It also fires on two equal branches or operands,
and on a condition that an earlier branch of the same chain already took.

It stays quiet for operands that make calls.`,
	Needs: []lang.Role{lang.Binary, lang.Block},
	Rank:  0.6,
	Run:   run,
}

func run(p *checks.Pass) {
	functions := checks.PerFile(checks.Functions)
	for e, n := range p.NewNodes() {
		if site, claim := repeated(n); claim != "" {
			report(p, e, site, claim)
		}
	}
	for e, call := range p.NewCalls() {
		if site, claim := misfed(call); claim != "" {
			report(p, e, site, claim)
		} else if e.Function != nil && misdirected(e.Function, call, functions(e)[call.Name]) {
			report(p, e, call.Node, fmt.Sprintf("`%s` is called, as in the function of that name, where `%s` was meant", call.Callee(), e.Function.Name))
		}
	}
}

func report(p *checks.Pass, e *checks.Edit, site syntax.Node, claim string) {
	p.Report(e.File, checks.Finding{
		Node:       site,
		Hypothesis: fmt.Sprintf("In %s, %s.", e.Name(), claim),
		Reproduce:  fmt.Sprintf("Run %s with input for which the two should differ.", e.Name()),
	})
}

// longest bounds the bytes of the code that is compared.
const longest = 600

func same(a, b syntax.Node) bool {
	return a.Ok() && a.Kind() == b.Kind() && len(a.Text()) < longest && a.Text() == b.Text()
}

// repeated finds the same thing said twice where two were meant.
func repeated(n syntax.Node) (syntax.Node, string) {
	if b, ok := code.AsBinary(n); ok {
		// A number differs from itself when it is NaN, which is a usual test for it.
		if b.Left.Text() == b.Right.Text() && (code.OneOf(b.Operator, "&& || == === < > <= >= -") || b.Left.Text() == "err") &&
			!code.IsLiteral(b.Left) && !strings.Contains(b.Left.Text(), "(") {
			return n, fmt.Sprintf("both sides of %s are the same, where one was meant to be another value", code.Show(n))
		}
	} else if b, ok := code.AsBranch(n); ok && b.Else.Ok() {
		other := b.Else
		if other.Is(lang.Else) {
			other = other.Part(0)
		}
		if same(b.Then, other) {
			return n, fmt.Sprintf("both outcomes of %s do the same, where one was meant to differ", code.Show(b.Condition))
		}
		if next, _ := code.AsBranch(other); same(b.Condition, next.Condition) && !other.Slot(lang.Initializer).Ok() {
			return next.Condition, fmt.Sprintf("%s is tested twice in one chain, so its second branch never runs", code.Show(b.Condition))
		}
	}
	return syntax.Node{}, ""
}

// misfed finds, in a chain of setters that each take the value of their own
// name, one that takes a value of another name from the same object.
func misfed(call code.Call) (syntax.Node, string) {
	source, ok := code.AsMember(call.Arg(0))
	if !ok || call.Arg(1).Ok() || agrees(call) {
		return syntax.Node{}, ""
	}
	before, _ := code.AsCall(call.Receiver)
	after, _ := code.Method(call.Node)
	for _, neighbour := range []code.Call{before, after} {
		if member, _ := code.AsMember(neighbour.Arg(0)); member.Object.Text() != source.Object.Text() || !agrees(neighbour) {
			return syntax.Node{}, ""
		}
	}
	return call.Arg(0), fmt.Sprintf("`%s` is given %s, another setting's value, while its neighbours each get their own", call.Name, code.Show(call.Arg(0)))
}

// agrees reports whether the words of a setter's name and of its value's name
// are the same, but for those that only one of them adds.
func agrees(call code.Call) bool {
	setter := slices.DeleteFunc(lang.Words(call.Name), func(word string) bool { return word == "set" || word == "with" })
	value := lang.Words(code.LastName(call.Arg(0)))
	covers := func(a, b []string) bool {
		return !slices.ContainsFunc(b, func(word string) bool {
			return !slices.ContainsFunc(a, func(other string) bool { return strings.HasPrefix(word, other) || strings.HasPrefix(other, word) })
		})
	}
	return covers(setter, value) || covers(value, setter)
}

// misdirected reports whether a function ends in the very call by which twin,
// a function of the same signature, forwards to its own namesake. Longer names
// than one word are often aliases.
func misdirected(function *syntax.Function, call code.Call, twin syntax.Node) bool {
	if code.HasWord(function.Name, "close stop end dispose shutdown") {
		return false // these often only flush or cancel
	}
	if !twin.Ok() || twin == function.Node || call.IsOwn() || function.Name == "" || code.Function(call.Node) != function.Node {
		return false
	}
	return same(twin.Slot(lang.Body), function.Node.Slot(lang.Body)) && same(twin.Slot(lang.Parameters), function.Node.Slot(lang.Parameters)) &&
		twin.Slot(lang.Receiver).Text() == function.Node.Slot(lang.Receiver).Text() && len(lang.Words(call.Name+" "+function.Name)) == 2
}
