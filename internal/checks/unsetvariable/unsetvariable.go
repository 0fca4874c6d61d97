// Package unsetvariable finds an environment variable that is taken to be set.
package unsetvariable

import (
	"fmt"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is unset-variable.
var Check = &checks.Check{
	ID:      "unset-variable",
	Kind:    packets.Lead,
	Summary: "An environment variable is used with no default and no test.",
	Doc: `It fires when process.env, os.getenv or System.getenv fills a variable that the
code goes on to use and never tests, or is parsed as a number on the spot. It
reports one in a function.

It stays quiet when there is a default, and when the value is only saved in order
to be put back.`,
	Needs: []lang.Role{lang.Call},
	Rank:  0.3,
	Run:   run,
}

func run(p *checks.Pass) {
	var reported *checks.Edit
	for e, n := range p.NewNodes() {
		if e == reported || !isSetting(n) || !isRelied(n) || code.IsGuarded(n, n) {
			continue
		}
		reported = e
		p.Report(e.File, checks.Finding{
			Node:       n,
			Hypothesis: fmt.Sprintf("%s can be unset, and %s then goes on with no value instead of saying what is missing.", code.Show(n), e.Name()),
			Reproduce:  fmt.Sprintf("Unset the variable and run %s.", e.Name()),
		})
	}
}

func isSetting(n syntax.Node) bool {
	switch {
	case n.Is(lang.Member, lang.Index):
		return n.Slot(lang.Object).Text() == "process.env"
	case n.Is(lang.Call):
		call, _ := code.AsCall(n)
		return (call.Name == "getenv" || call.Name == "get" && call.Receiver.Text() == "os.environ") && call.Arg(0).Ok() && !call.Arg(1).Ok()
	}
	return false
}

func isRelied(n syntax.Node) bool {
	if taker, ok := code.Taker(n); ok {
		_, defaulted := code.AsBinary(code.Outer(taker.Node))
		return !defaulted && code.OneOf(taker.Name, "int float parseInt parseFloat parseLong Number")
	}
	holder := code.Holder(n)
	if !holder.Ok() || code.HasWord(holder.Text(), "old original previous prev saved") {
		return code.Dereference(n).Ok()
	}
	used := false
	for use := range code.NextUses(n, holder.Text()) {
		b, _ := code.AsBinary(code.Outer(use))
		if code.IsClause(use) || b.Operator != "" && b.Operator != "+" || code.IsGuarded(use, use) || use.Parent().Slot(lang.Optional).Ok() {
			return false
		}
		used = true
	}
	return used
}
