// Package wrongerror finds a branch that catches one error and passes on another.
package wrongerror

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is wrong-error.
var Check = &checks.Check{
	ID:      "wrong-error",
	Kind:    packets.Lead,
	Summary: "One error is caught, and another is passed on in its place.",
	Doc: `It fires on a Go branch that tests one error variable and returns another, or a
fixed error that says nothing of the cause; on one that turns into text, with %v,
an error that the baseline returned whole; and on a Java or JavaScript handler
that catches everything and throws a new error without the cause.

It stays quiet when the branch uses the error in any other way, and when the call
that failed only parses or looks up something, so that there is one likely cause.`,
	Needs: []lang.Role{lang.Call, lang.If},
	Hint:  true,
	Rank:  0.35,
	Run:   run,
}

// oneCause holds the words of calls whose failure needs no explaining.
const oneCause = "parse atoi decode unmarshal bind lookup stat access find get url valid validate verify compare convert cast scan split require import resolve"

func run(p *checks.Pass) {
	for e, n := range p.Nodes() {
		if e.Language.Family == lang.Go {
			if n.Is(lang.If) {
				branch(p, e, n)
			}
		} else if h, ok := code.AsHandler(n); ok && e.IsNew(n.Line()) {
			handler(p, e, n, h)
		}
	}
}

func branch(p *checks.Pass, e *checks.Edit, n syntax.Node) {
	b, _ := code.AsBranch(n)
	test, _ := code.AsBinary(b.Condition)
	if test.Operator != "!=" || !code.IsNull(test.Right) || !test.Left.IsLeaf() || !code.NamesError(test.Left.Text()) {
		return
	}
	exit := last(b.Then)
	values, _ := code.AsReturn(exit)
	if len(values) == 0 || !e.IsNew(exit.Line()) {
		return
	}
	caught, returned := test.Left, values[len(values)-1]
	definition, _ := code.Definition(caught)
	failed := code.LastName(definition.Value)
	finding := checks.Finding{Node: exit, Reproduce: fmt.Sprintf("Make %s non-nil, and inspect the error that %s returns.", code.Show(caught), e.Name())}
	switch other := otherError(returned); {
	case code.Mentions(b.Then.Text(), caught.Text()):
		if !flattens(returned, caught) || !returnedWhole(e, definition.Value, caught.Text()) {
			return
		}
		finding.Rank = 0.6
		finding.Hypothesis = fmt.Sprintf("%s now turns the error of `%s` into text, so a caller that tests for its type or value no longer matches it.", e.Name(), failed)
	case other.Ok():
		finding.Rank = 0.7
		finding.Hypothesis = fmt.Sprintf("When %s is set, %s returns %s instead, which is nil or another failure.", code.Show(caught), e.Name(), code.Show(other))
	case code.IsName(code.Root(returned)) && code.HasWord(code.LastName(returned), "err") && failed != "" && !code.HasWord(failed, oneCause) &&
		(len(values) == 1 || code.IsLiteral(values[0])):
		finding.Hypothesis = fmt.Sprintf("`%s` can fail for a reason other than %s, which %s reports while it drops the real cause.", failed, code.Show(returned), e.Name())
	default:
		return
	}
	p.Report(e.File, finding)
}

func last(block syntax.Node) syntax.Node {
	if parts := block.Parts(); len(parts) > 0 {
		return parts[len(parts)-1]
	}
	return syntax.Node{}
}

// otherError returns a local error in n that an earlier branch has dealt with.
func otherError(n syntax.Node) syntax.Node {
	for _, v := range code.Variables(n) {
		if !v.IsLeaf() || !code.NamesError(v.Text()) {
			continue
		}
		test := code.Guard(v, v.Text())
		if b, _ := code.AsBranch(code.Outer(test)); code.Key(test) == v.Text()+"!=nil" && !b.Then.Contains(v) && code.Exits(b.Then) {
			return v
		}
	}
	return syntax.Node{}
}

func flattens(returned, caught syntax.Node) bool {
	call, _ := code.AsCall(returned)
	return code.OneOf(call.Name, "Errorf Fatalf") && code.IsString(call.Arg(0)) && !strings.Contains(call.Arg(0).Text(), "%w") &&
		code.Mentions(call.Arguments.Text(), caught.Text())
}

// returnedWhole reports whether the baseline made the same call, and passed its
// error on as it was or wrapped.
func returnedWhole(e *checks.Edit, call syntax.Node, name string) bool {
	old := e.Was(call)
	if !call.Ok() || !old.Ok() {
		return false
	}
	for use := range code.NextUses(old, name) {
		if values, _ := code.AsReturn(code.Statement(use)); len(values) > 0 {
			wrapper, _ := code.Taker(use)
			return values[len(values)-1] == use || code.HasWord(wrapper.Name, "wrap wrapf with") || strings.Contains(wrapper.Arg(0).Text(), "%w")
		}
	}
	return false
}

func handler(p *checks.Pass, e *checks.Edit, n syntax.Node, h code.Handler) {
	exit := last(h.Body)
	_, made := code.AsCall(exit.Part(0))
	attempt := n.Parent().Slot(lang.Body)
	if !exit.Is(lang.Throw) || !made || code.Mentions(h.Body.Text(), h.Variable) ||
		h.Types.Ok() && !code.OneOf(h.Types.Text(), "Exception Throwable IOException SQLException") {
		return
	}
	for inner := range code.Within(attempt) {
		if call, ok := code.AsCall(inner); ok && call.Name != "" {
			if !code.HasWord(call.Name, oneCause+" json") {
				p.Report(e.File, checks.Finding{
					Node:       exit,
					Hypothesis: fmt.Sprintf("`%s` can fail in several ways, and %s throws the same new error for all of them, without the cause.", call.Name, e.Name()),
					Reproduce:  fmt.Sprintf("Make `%s` fail, and look for its error in what %s throws.", call.Name, e.Name()),
				})
			}
			return
		}
	}
}
