// Package ignorederror finds a failure that nothing looks at.
package ignorederror

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is ignored-error.
var Check = &checks.Check{
	ID:      "ignored-error",
	Kind:    packets.Lead,
	Summary: "A call can fail, and nothing looks at the outcome.",
	Doc: `It fires in Go on an error that is overwritten before it is read, on a value that
is kept while its error goes to the blank identifier, and on a bare call that
writes to disk or is declared in the file to return an error. Elsewhere it fires
on a subprocess whose status is dropped, a spawned child with no error listener,
a Java file operation whose boolean is dropped, and a Rust rename or commit whose
result is. It reports one in a function.

It stays quiet for deferred calls, for cleaning up, for constant arguments, for
reading the body of a failed request, and for a Go call whose only result is assigned to the blank identifier on purpose.`,
	Needs: []lang.Role{lang.Call},
	Rank:  0.45,
	Run:   run,
}

const (
	goReads  = "Atoi ParseInt ParseUint ParseFloat ParseDuration Parse ParseURL Open OpenFile Create ReadFile ReadAll ReadDir Stat NewRequest NewRequestWithContext Dial Listen Query DecodeString"
	goWrites = "os.WriteFile os.Mkdir os.MkdirAll os.Rename os.Chmod os.Chdir os.Symlink ioutil.WriteFile tx.Commit rows.Scan row.Scan cmd.Run cmd.Start"
	cleanup  = "close stop cleanup shutdown cancel remove release unlock"
)

func run(p *checks.Pass) {
	functions := checks.PerFile(checks.Functions)
	var reported *checks.Edit
	for e, call := range p.NewCalls() {
		var outcome string
		switch e.Language.Family {
		case lang.Go:
			outcome = inGo(call, functions(e)[call.Name])
		case lang.Python:
			if code.OneOf(call.Callee(), "subprocess.run subprocess.call") && code.IsDiscarded(call.Node) && !code.Mentions(call.Arguments.Text(), "check") {
				outcome = "its exit status is dropped"
			}
		case lang.Java:
			if code.OneOf(call.Name, "renameTo createNewFile setExecutable tryLock") && code.IsDiscarded(call.Node) {
				outcome = "the false that it then returns is dropped"
			}
		case lang.Rust:
			if code.OneOf(call.Name, "create_dir_all rename sync_all commit") && code.IsDiscarded(call.Node) {
				outcome = "its result is dropped"
			}
		default:
			unheard(p, e, call)
		}
		if outcome != "" && e != reported {
			reported = e
			p.Report(e.File, checks.Finding{
				Node:       call.Node,
				Hypothesis: fmt.Sprintf("%s can fail, and %s carries on as if it had not, because %s.", code.Show(call.Node), e.Name(), outcome),
				Reproduce:  fmt.Sprintf("Make `%s` fail, and see what %s does next.", call.Name, e.Name()),
			})
		}
	}
}

// inGo says how a call's error is lost, or gives "". declared is the file's
// function of that name, if any.
func inGo(call code.Call, declared syntax.Node) string {
	own := declared.Ok() && call.IsOwn() && strings.HasSuffix(strings.TrimSuffix(declared.Slot(lang.Result).Text(), ")"), "error") &&
		!code.HasWord(call.Name, cleanup)
	if call.Node.Parent().Is(lang.ExpressionStatement) {
		if own || call.Receiver.IsLeaf() && code.OneOf(call.Callee(), goWrites) {
			return "its error is dropped"
		}
		return ""
	}
	assignment := code.Outer(call.Node)
	a, ok := code.AsAssignment(assignment)
	if !ok {
		return ""
	}
	targets := a.Target.Parts()
	if a.Target.IsLeaf() || len(targets) == 0 {
		targets = []syntax.Node{a.Target}
	}
	switch last := targets[len(targets)-1].Text(); {
	case last == "err" && code.IsBlock(assignment.Parent()):
		next := code.NextUse(assignment, last)
		again := code.Statement(next)
		if code.IsAssigned(next) && again.Parent() == assignment.Parent() && !code.Mentions(again.Slot(lang.Right).Text(), last) &&
			!again.Is(lang.If) && !strings.Contains(call.Node.File().Text[assignment.EndByte():next.StartByte()], "return") {
			return "`err` is overwritten before it is read"
		}
	case last == "_" && len(targets) > 1 && targets[0].Text() != "_":
		if (own || code.OneOf(call.Name, goReads) && len(code.Variables(call.Arguments)) > 0) && !isTested(code.NextUse(assignment, targets[0].Text())) &&
			!code.Guard(call.Node, "StatusCode").Ok() {
			return fmt.Sprintf("%s is used and the error is dropped", code.Show(targets[0]))
		}
	}
	return ""
}

func isTested(use syntax.Node) bool {
	b, _ := code.AsBinary(use.Parent())
	return b.IsComparison()
}

// unheard reports a child process whose error event would end this process.
func unheard(p *checks.Pass, e *checks.Edit, call code.Call) {
	child := code.Holder(call.Node)
	if call.Name != "spawn" || !child.Ok() || code.HasWord(call.Receiver.Text(), "pty bun") {
		return
	}
	var listener syntax.Node
	for use := range code.NextUses(call.Node, child.Text()) {
		method, _ := code.Method(use)
		switch event := code.Content(method.Arg(0)); {
		case !code.Dereference(use).Ok() || event == "error":
			return
		case event == "close" || event == "exit":
			listener = method.Node
		}
	}
	if listener.Ok() && code.SeesEnd(call.Node) && !code.ContainsAny(code.After(call.Node), `.on('error' .on("error"`) {
		p.Report(e.File, checks.Finding{
			Node:       listener,
			Hypothesis: fmt.Sprintf("%s waits for %s to end but has no `error` listener, so a failure to start it is an uncaught exception.", e.Name(), code.Show(child)),
			Reproduce:  fmt.Sprintf("Run %s when the command does not exist.", e.Name()),
		})
	}
}
