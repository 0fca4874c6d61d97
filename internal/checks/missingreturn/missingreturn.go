// Package missingreturn finds a handler that answers with an error and then goes on.
package missingreturn

import (
	"fmt"
	"strings"
	"unicode"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is missing-return.
var Check = &checks.Check{
	ID:      "missing-return",
	Kind:    packets.Lead,
	Summary: "A failure is reported, and the code then goes on as if it had succeeded.",
	Doc: `It fires on a branch that ends by sending an HTTP error, or by calling next, reject
or a callback with an error, when more statements follow the branch. It also fires
on an exception that is made and not thrown.

It stays quiet when the branch has an else, or is the last thing in its block.`,
	Needs: []lang.Role{lang.Call, lang.If},
	Rank:  0.65,
	Run:   run,
}

func run(p *checks.Pass) {
	for e, call := range p.NewCalls() {
		if !call.Node.Parent().Is(lang.ExpressionStatement) {
			continue
		}
		var claim string
		switch {
		case isException(call):
			claim = "is made but never thrown"
		case reportsFailure(call) && fallsThrough(call.Node.Parent()):
			claim = "reports a failure with no return after it"
		default:
			continue
		}
		p.Report(e.File, checks.Finding{
			Node:       call.Node,
			Hypothesis: fmt.Sprintf("%s %s, so %s goes on to the code meant for success.", code.Show(call.Node), claim, e.Name()),
			Reproduce:  fmt.Sprintf("Make %s take this branch, and see what runs after it.", e.Name()),
		})
	}
}

func isException(call code.Call) bool {
	return (strings.HasSuffix(call.Name, "Error") || strings.HasSuffix(call.Name, "Exception")) && unicode.IsUpper(rune(call.Name[0])) &&
		(call.Node.Language().Family == lang.Python && !call.Receiver.Ok() || strings.HasPrefix(call.Node.Text(), "new ")) ||
		call.Receiver.IsLeaf() && code.OneOf(call.Callee(), "fmt.Errorf errors.New errors.Wrap errors.Errorf")
}

func reportsFailure(call code.Call) bool {
	switch call.Name {
	case "Error", "NotFound":
		return call.Receiver.Text() == "http"
	case "AbortWithStatus", "AbortWithStatusJSON", "AbortWithError", "sendError":
		return true
	case "JSON", "sendStatus":
		return isErrorStatus(call.Arg(0))
	case "json", "send", "end":
		status, _ := code.AsCall(call.Receiver)
		return status.Name == "status" && isErrorStatus(status.Arg(0))
	case "next", "callback", "cb", "done", "reject":
		// A promise ignores a resolve that follows a reject.
		return !call.Receiver.Ok() && code.HasWord(code.LastName(call.Arg(0)), "err error") && (!call.Arg(0).IsLeaf() || code.IsGuarded(call.Node, call.Arg(0))) &&
			(call.Name != "reject" || !strings.HasPrefix(code.Statement(call.Node.Parent().Parent()).Next().Text(), "resolve("))
	}
	return false
}

func isErrorStatus(n syntax.Node) bool {
	return code.IsNumber(n) && n.Text() >= "400" || code.HasWord(code.LastName(n), "bad error unauthorized forbidden not conflict unavailable")
}

// fallsThrough reports whether a statement ends an if that other work follows.
func fallsThrough(statement syntax.Node) bool {
	branch := statement.Parent()
	if code.IsBlock(branch) {
		branch = branch.Parent()
	}
	if !branch.Is(lang.If) || branch.Slot(lang.Otherwise).Ok() || code.Exits(branch.Slot(lang.Then)) || !code.IsBlock(branch.Parent()) {
		return false
	}
	for next := range code.Later(branch) {
		values, returns := code.AsReturn(next)
		return !returns || len(values) > 0
	}
	return false
}
