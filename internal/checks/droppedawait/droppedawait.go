// Package droppedawait finds a call that a function no longer waits for.
package droppedawait

import (
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is dropped-await.
var Check = &checks.Check{
	ID:      "dropped-await",
	Kind:    packets.Lead,
	Summary: "A call that was awaited is still made, but no longer waited for.",
	Doc: `It fires when an await is removed from a call, and when a Go call becomes a
goroutine.

It stays quiet when the promise is returned outside a try block, chained, marked
void or awaited later, and when the change edits the function that is called.`,
	Needs: []lang.Role{lang.Call, lang.ExpressionStatement},
	Rank:  0.8,
	Run:   run,
}

func run(p *checks.Pass) {
	synchronous := map[string]bool{}
	for e := range p.Edits() {
		if e.Function != nil && e.Twin != nil && isAsync(e.Twin.Node) && !isAsync(e.Function.Node) {
			synchronous[e.Function.Name] = true
		}
	}
	for d := range p.Dropped(key) {
		for _, n := range d.Nodes {
			call, ok := code.AsCall(n)
			if !ok || !d.Hunk.After.Contains(n.Line()) || call.Callee() != key(d.Node) || synchronous[call.Name] || !abandoned(d, n) {
				continue
			}
			p.Report(d.File, checks.Finding{
				Node:       n,
				Removed:    d.Node,
				Hypothesis: fmt.Sprintf("%s no longer waits for `%s`, so it goes on before that has finished, or without its result or failure.", d.Name(), call.Name),
				Reproduce:  fmt.Sprintf("Make `%s` slow, or make it fail, and run %s.", call.Name, d.Name()),
			})
			break
		}
	}
}

func isAsync(function syntax.Node) bool {
	return code.Mentions(function.Text()[:function.Slot(lang.Body).StartByte()-function.StartByte()], "async")
}

// key names the callee of a call that is waited for.
func key(n syntax.Node) string {
	operand, ok := code.AsAwait(n)
	if n.Is(lang.ExpressionStatement) && n.Language().Family == lang.Go {
		operand, ok = n.Part(0), true
	}
	if call, isCall := code.AsCall(operand); ok && isCall {
		return call.Callee()
	}
	return ""
}

func abandoned(d checks.Drop, call syntax.Node) bool {
	holder := code.Outer(call)
	if d.Language.Family == lang.Go {
		return holder.Is(lang.Spawn)
	}
	if _, returned := code.AsReturn(holder); returned {
		return len(code.Handlers(call)) > 0
	}
	if a, ok := code.AsAssignment(holder); ok {
		return d.Language.Family != lang.Rust && !slices.ContainsFunc(d.Nodes, func(n syntax.Node) bool {
			operand, awaits := code.AsAwait(n)
			member, _ := code.AsMember(n)
			return awaits && d.IsNew(n.Line()) && code.Mentions(operand.Text(), a.Target.Text()) || member.Name == "then" && member.Object.Text() == a.Target.Text()
		})
	}
	_, negated := code.AsNot(holder)
	_, tested := code.AsBranch(holder)
	return holder.Is(lang.ExpressionStatement) || negated || tested
}
