// Package falsyvalue finds zero, false or an empty string being taken for a missing value.
package falsyvalue

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is falsy-value.
var Check = &checks.Check{
	ID:      "falsy-value",
	Kind:    packets.Lead,
	Summary: "Zero, false or an empty string is taken for a missing value.",
	Doc: `It fires when || or Python's or gives a default of true, or gives another value in
place of a quantity that may well be zero, such as a timeout or an index; when a
condition tests the truth of an optional number parameter, or of an entry that it
then copies; and on Python's "test and a or b", which gives b whenever a is empty.

It stays quiet when the default is itself zero or empty, and for environment
variables, which are strings.`,
	Needs: []lang.Role{lang.Binary},
	Rank:  0.4,
	Run:   run,
}

// quantities are the last words of names for which zero means something.
const quantities = "timeout delay interval retries index idx offset temperature threshold priority depth seed opacity volume ttl precision budget latitude longitude"

func run(p *checks.Pass) {
	for e, n := range p.NewNodes() {
		var value syntax.Node
		var falsy string
		if middle := chosen(n); middle.Ok() {
			value, falsy = middle, "empty or zero"
		} else if b, ok := code.AsBinary(n); ok && b.Operator == "||" && !code.IsClause(b.Left) {
			value, falsy = defaulted(b)
		} else if b, ok := code.AsBranch(n); ok && !b.Loop {
			value, falsy = tested(b)
			n = b.Condition
		}
		if falsy != "" {
			p.Report(e.File, checks.Finding{
				Node:       n,
				Hypothesis: fmt.Sprintf("%s can rightly be %s, and %s then treats it as missing.", code.Show(value), falsy, e.Name()),
				Reproduce:  fmt.Sprintf("Run %s so that %s is %s.", e.Name(), code.Show(value), falsy),
			})
		}
	}
}

func defaulted(b code.Binary) (syntax.Node, string) {
	if !code.IsName(code.Root(b.Left)) && code.LastName(b.Left) != "get" || code.HasWord(b.Left.Text(), "env environ") {
		return syntax.Node{}, ""
	}
	name := code.LastName(b.Left)
	if call, ok := code.AsCall(b.Left); ok {
		name = code.Content(call.Arg(0))
	}
	words := lang.Words(name)
	switch {
	case strings.EqualFold(b.Right.Text(), "true"):
		return b.Left, "false"
	case len(words) > 0 && code.OneOf(words[len(words)-1], quantities) && !code.OneOf(b.Right.Text(), "0 0.0") &&
		(code.IsNumber(b.Right) || code.IsNull(b.Right) || code.IsConstant(b.Right) && !code.IsString(b.Right)):
		return b.Left, "zero"
	}
	return syntax.Node{}, ""
}

// chosen returns the a of "test and a or b" where that picks a value, or none.
func chosen(n syntax.Node) syntax.Node {
	if n.Language().Family != lang.Python {
		return syntax.Node{}
	}
	outer, _ := code.AsBinary(n)
	inner, _ := code.AsBinary(outer.Left)
	test, _ := code.AsBinary(inner.Left)
	_, branch := code.AsBranch(code.Outer(code.Condition(n)))
	if outer.Operator == "||" && inner.Operator == "&&" && test.IsComparison() && !branch && code.LastName(inner.Right) != "" &&
		code.LastName(outer.Right) != "" && !code.HasWord(code.LastName(inner.Right), "is has isinstance startswith endswith any all") {
		return inner.Right
	}
	return syntax.Node{}
}

func tested(b code.Branch) (syntax.Node, string) {
	value := b.Condition
	if operand, ok := code.AsNot(value); ok {
		value = operand
	}
	if !value.Is(lang.Variable) {
		return value, ""
	}
	if a, defined := code.Definition(value); defined {
		_, entry := code.AsIndex(a.Value)
		store, _ := code.AsAssignment(code.Unwrap(b.Then.Part(0)))
		if _, copied := code.AsIndex(store.Target); entry && copied && value == b.Condition && store.Value.Text() == value.Text() {
			return value, "empty or zero"
		}
		return value, ""
	}
	declared := code.Key(code.Parameter(value))
	if kind, ok := strings.CutPrefix(declared, value.Text()); ok && code.HasWord(value.Text(), quantities) &&
		code.OneOf(strings.TrimSuffix(kind, "=None"), "?:number :number|undefined :number|null :int|None :float|None :Optional[int] :Optional[float]") {
		return value, "zero"
	}
	return value, ""
}
