// Package floatingpromise finds asynchronous work that nothing waits for.
package floatingpromise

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

// Check is floating-promise.
var Check = &checks.Check{
	ID:      "floating-promise",
	Kind:    packets.Lead,
	Summary: "An asynchronous call is not awaited.",
	Doc: `A call counts as asynchronous when the file declares a function of its name async,
or awaits the same call elsewhere. The check fires when an async function drops
the result, when the result is used as a condition, and when it is returned from
a try block whose handler it then escapes. It also fires on forEach or filter
with an async callback.

It stays quiet for a call marked void or followed by then or catch, for events
and logs, and for a JavaScript function that catches its own failures. It reports
one dropped call of each function in a file.`,
	Needs: []lang.Role{lang.Await, lang.Call},
	Hint:  true,
	Rank:  0.55,
	Run:   run,
}

// known is what a file shows to be asynchronous.
type known struct {
	functions map[string]declared // the async ones, less generators
	awaited   map[string]bool     // by callee
}

type declared struct {
	node syntax.Node
	// awaits says that it waits for something, and safe that it cannot reject.
	awaits, safe bool
}

func read(file *syntax.File) known {
	k := known{map[string]declared{}, map[string]bool{}}
	for name, n := range checks.Functions(file) {
		if code.IsAsync(n) && !strings.Contains(n.Text(), "yield") {
			k.functions[name] = declared{n, strings.Contains(n.Text(), "await"), catchesAll(n)}
		}
	}
	for at := 0; ; at += len("await") {
		next := strings.Index(file.Text[at:], "await")
		if next < 0 {
			return k
		}
		at += next
		operand, _ := code.AsAwait(file.NodeAt(at, at+len("await")))
		if call, ok := code.AsCall(operand); ok && call.Name != "" && code.IsName(code.Root(call.Receiver)) {
			k.awaited[call.Callee()] = true
		}
	}
}

// has reports whether a call gives a promise. Another object's method is taken
// to be like the file's own only where an async function forwards to its namesake,
// of several words, and awaits nothing.
func (k known) has(call code.Call) bool {
	if f, ok := k.functions[call.Name]; ok && (call.IsOwn() || f.node.Contains(call.Node) && len(lang.Words(call.Name)) > 1 && !f.awaits) {
		return true
	}
	return code.IsName(code.Root(call.Receiver)) && k.awaited[call.Callee()] && !code.HasWord(call.Name, "dispatch emit publish track log") ||
		call.Name == "sleep" && call.Receiver.Text() == "asyncio"
}

// catchesAll reports whether a function cannot reject.
func catchesAll(function syntax.Node) bool {
	return function.Language().Family == lang.Script &&
		slices.ContainsFunc(function.Slot(lang.Body).Parts(), func(n syntax.Node) bool {
			return n.Is(lang.Try) && slices.ContainsFunc(n.Parts(), func(part syntax.Node) bool { return part.Is(lang.Handler) })
		})
}

func run(p *checks.Pass) {
	facts := checks.PerFile(read)
	dropped := map[[2]string]bool{} // by path and callee
	for e, call := range p.NewCalls() {
		n, claim := call.Node, ""
		_, returned := code.AsReturn(code.Outer(n))
		switch {
		case strings.HasPrefix(n.Text(), "await "): // the grammar nests await inside a call with type arguments
		case code.OneOf(call.Name, "forEach filter some every") && code.IsAsync(call.Arg(0)):
			claim = fmt.Sprintf("`%s` does not wait for its async callback, so %s goes on before the work is done and misses its result or failure", call.Name, e.Name())
		case code.IsDiscarded(n):
			if (e.Language.Family == lang.Python && call.IsOwn() || code.IsAsync(code.Function(n))) && facts(e).has(call) && !facts(e).functions[call.Name].safe &&
				!dropped[[2]string{e.Path, call.Callee()}] {
				dropped[[2]string{e.Path, call.Callee()}] = true
				claim = fmt.Sprintf("`%s` is asynchronous and is not awaited, so %s finishes without its work and misses its failure", call.Callee(), e.Name())
			}
		case returned:
			if e.Language.Family == lang.Script && code.IsTried(n) && code.IsAsync(code.Function(n)) && facts(e).has(call) {
				claim = fmt.Sprintf("The promise of `%s` is returned without await, so its rejection escapes the catch clause of %s", call.Callee(), e.Name())
			}
		case call.IsOwn() && code.IsClause(n) && facts(e).has(call):
			claim = fmt.Sprintf("`%s` is asynchronous and is not awaited, so the condition in %s tests a promise, which is always true", call.Callee(), e.Name())
		}
		if claim != "" {
			p.Report(e.File, checks.Finding{Node: n, Hypothesis: claim + ".", Reproduce: fmt.Sprintf("Make the asynchronous work slow and then fail, and run %s.", e.Name())})
		}
	}
}
