// Package unusedvalue finds a result or an argument that has no effect.
package unusedvalue

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is unused-value.
var Check = &checks.Check{
	ID:      "unused-value",
	Kind:    packets.Lead,
	Summary: "A result or a parameter is never used, so what it was for does not happen.",
	Doc: `It fires when the result of a call that changes nothing, such as trim or concat, is
dropped, and when a function gains a parameter that it never reads.

It stays quiet for parameters that start with an underscore, and for stubs,
overrides and decorated functions, whose signature is not their own.`,
	Needs: []lang.Role{lang.Call, lang.ExpressionStatement},
	Hint:  true,
	Rank:  0.5,
	Run:   run,
}

const pure = "trim trimStart trimEnd toLowerCase toUpperCase substring concat padStart padEnd toSorted strip lstrip rstrip lower upper removeprefix removesuffix " +
	"TrimSpace TrimPrefix TrimSuffix ToLower ToUpper ReplaceAll"

func run(p *checks.Pass) {
	for e, call := range p.NewCalls() {
		if !call.Node.Parent().Is(lang.ExpressionStatement) || !call.Receiver.Ok() {
			continue
		}
		if code.OneOf(call.Name, pure) && (e.Language.Family != lang.Go || code.OneOf(call.Receiver.Text(), "strings bytes")) && !call.IsOwn() && !code.IsTried(call.Node) {
			report(p, e, call.Node, fmt.Sprintf("`%s` returns a new value and leaves its input as it was, and %s drops that value", call.Name, e.Name()))
		}
	}
	for e := range p.Edits() {
		if name := unread(e); name.Ok() {
			report(p, e, name, fmt.Sprintf("%s takes %s and never reads it, so what a caller passes has no effect", e.Name(), code.Show(name)))
		}
	}
}

func report(p *checks.Pass, e *checks.Edit, site syntax.Node, claim string) {
	p.Report(e.File, checks.Finding{Node: site, Hypothesis: claim + ".", Reproduce: fmt.Sprintf("Run %s with input for which this value matters.", e.Name())})
}

// unread returns a parameter that the change gave to a function which ignores it.
func unread(e *checks.Edit) syntax.Node {
	if e.Twin == nil || e.Function.Name == "" || e.Function.Start != e.Function.Node.Line() {
		return syntax.Node{}
	}
	function := e.Function.Node
	body, list := function.Slot(lang.Body), function.Slot(lang.Parameters)
	if len(body.Parts()) < 3 || code.ContainsAny(function.Text(), "@Override override locals() arguments") ||
		e.Language.Family == lang.Go && function.Slot(lang.Receiver).Ok() {
		return syntax.Node{}
	}
	// A field of the same name is not a use.
	uses := strings.NewReplacer("self.", "_", "this.", "_").Replace(body.Text())
	for _, parameter := range list.Parts() {
		name := cmp.Or(parameter.Slot(lang.Name, lang.Pattern, lang.Left), parameter.Part(0), parameter)
		text := name.Text()
		if name.Is(lang.Variable) && !strings.HasPrefix(text, "_") && !code.OneOf(text, "self cls ctx context next req res args kwargs") &&
			!parameter.Part(0).Is(lang.Visibility) && !strings.HasPrefix(parameter.Text(), "readonly") &&
			!code.Mentions(e.Twin.Node.Slot(lang.Parameters).Text(), text) && !code.Mentions(uses, text) {
			return name
		}
	}
	return syntax.Node{}
}
