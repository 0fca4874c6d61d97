// Package fragileerrortest finds a test for an error that a wrapped or reworded one fails.
package fragileerrortest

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

// Check is fragile-error-test.
var Check = &checks.Check{
	ID:      "fragile-error-test",
	Kind:    packets.Lead,
	Summary: "An error is recognised in a way that a wrapped or reworded one escapes.",
	Doc: `It fires on a condition that searches an error's message for a phrase, and on a Go
comparison by == with an error that usually arrives wrapped: those of io/fs, os
and context. It reports one test in a function.

It stays quiet for io.EOF and other errors that are returned as they are, and
for a message that only backs up a test of the error's code or type.`,
	Needs: []lang.Role{lang.Binary, lang.Call},
	Rank:  0.3,
	Run:   run,
}

func run(p *checks.Pass) {
	var reported *checks.Edit
	for e, n := range p.NewNodes() {
		if e == reported {
			continue
		}
		var claim string
		if b, ok := code.AsBinary(n); ok && e.Language.Family == lang.Go && b.IsComparison() && b.Left.IsLeaf() && isWrapped(b.Right) {
			claim = fmt.Sprintf("%s can wrap %s, and %s then does not recognise it", code.Show(b.Left), code.Show(b.Right), code.Show(n))
		} else if message := searchedMessage(n); message.Ok() && code.IsClause(n) {
			claim = fmt.Sprintf("%s can word the same failure otherwise, or another failure alike, and %s then takes the wrong branch", code.Show(message), code.Show(n))
		} else {
			continue
		}
		reported = e
		p.Report(e.File, checks.Finding{
			Node:       n,
			Hypothesis: fmt.Sprintf("%s in %s.", claim, e.Name()),
			Reproduce:  fmt.Sprintf("Cause the real failure, and see which branch %s takes.", e.Name()),
		})
	}
}

func isWrapped(n syntax.Node) bool {
	member, _ := code.AsMember(n)
	return code.OneOf(member.Object.Text(), "fs os context") && (strings.HasPrefix(member.Name, "Err") || code.OneOf(member.Name, "Canceled DeadlineExceeded"))
}

// searchedMessage returns the error message in which n looks for a literal.
func searchedMessage(n syntax.Node) syntax.Node {
	var text, phrase syntax.Node
	if b, ok := code.AsBinary(n); ok && (b.Operator == "in" || b.Operator == "not in") {
		text, phrase = b.Right, b.Left
	} else if call, _ := code.AsCall(n); call.Name == "includes" || call.Name == "contains" {
		text, phrase = call.Receiver, call.Arg(0)
	} else if call.Name == "Contains" {
		text, phrase = call.Arg(0), call.Arg(1)
	}
	if !code.IsString(phrase) {
		return syntax.Node{}
	}
	words := lang.Words(text.Text())
	if len(words) > 1 && slices.ContainsFunc(words, func(w string) bool { return code.OneOf(w, "e ex exc err error exception") }) &&
		code.ContainsAny(text.Text(), ".message .getMessage() .Error() .to_string() str(") &&
		!code.ContainsAny(code.Condition(n).Text(), ".code errors.Is isinstance( type(") {
		return text
	}
	return syntax.Node{}
}
