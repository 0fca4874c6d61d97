package nulldereference

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// beforeError looks at the statement that gives a Go value with its error, for a
// use of the value that the error's test does not protect.
func beforeError(p *checks.Pass, e *checks.Edit, call code.Call) {
	holder := code.Holder(call.Node)
	if !holder.Ok() || !strings.HasSuffix(holder.Parent().Text(), ", err") || !code.IsBlock(code.Outer(call.Node).Parent()) {
		return
	}
	use, test := code.NextUse(call.Node, holder.Text()), code.NextUse(call.Node, "err")
	site := code.Dereference(use)
	if !site.Ok() || site.Is(lang.Index) || !e.IsNew(use.Line()) && !e.IsNew(test.Line()) || code.IsGuarded(use, use) {
		return
	}
	branch := code.Statement(test)
	b, _ := code.AsBranch(branch)
	if code.Key(b.Condition) != "err!=nil" || branch.Parent() != code.Statement(call.Node).Parent() {
		return
	}
	only, _ := code.AsCall(code.Unwrap(b.Then.Part(0)))
	logged := only.Node.Ok() && only.IsLog() && !code.HasWord(only.Name, "fatal fatalf fatalln panic panicf panicln") && !b.Then.Part(1).Ok() && !b.Else.Ok()
	if use.StartByte() < test.StartByte() || logged && !branch.Contains(use) {
		report(p, e, use, fmt.Sprintf("can be nil when `%s` fails, which does not stop this line from running", call.Name), fmt.Sprintf("so that `%s` fails", call.Name))
	}
}

// fromOptional looks at a variable that an optional chain fills.
func fromOptional(p *checks.Pass, e *checks.Edit, n syntax.Node) {
	a, ok := code.AsAssignment(n)
	if !ok || !a.Declares || !code.Holder(a.Value).Ok() {
		return
	}
	root := a.Value
	for member, ok := code.AsMember(root); ok && !member.Optional; member, ok = code.AsMember(root) {
		root = member.Object
	}
	member, _ := code.AsMember(root)
	if !member.Optional {
		return
	}
	if use := code.NextUse(n, a.Target.Text()); exposed(use) && !use.Parent().Is(lang.NonNull) && e.IsNew(use.Line()) && !code.IsGuarded(use, code.Root(a.Value)) {
		report(p, e, use, "is undefined when "+code.Show(member.Object)+" is missing", "with no "+code.Show(member.Object))
	}
}

// inconsistent reports a value that a function reads with ?. in one place, and
// that new code of the same function dereferences plainly.
func inconsistent(p *checks.Pass, e *checks.Edit) {
	if e.Function == nil || e.Language.Family != lang.Script || !strings.Contains(e.Text(), "?.") {
		return
	}
	doubted := map[string]syntax.Node{}
	for _, n := range e.Nodes {
		if n.Is(lang.OptionalChain) {
			doubted[n.Parent().Slot(lang.Object).Text()] = n.Parent()
		}
	}
	for _, n := range e.Nodes {
		if !n.Is(lang.Member) {
			continue
		}
		value := n.Slot(lang.Object)
		chain, ok := doubted[value.Text()]
		if !ok || n.Slot(lang.Optional).Ok() || !code.IsName(code.Root(value)) || strings.Contains(value.Text(), "?.") {
			continue
		}
		// Only the first plain use counts, since the later ones follow from it.
		delete(doubted, value.Text())
		if e.IsNew(n.Line()) && chain.StartByte() < n.StartByte() && code.Function(chain).Contains(n) && !code.IsClause(chain) && exposed(value) && !isRebound(chain, value) {
			report(p, e, value, "can be missing, as "+code.Show(chain)+" expects", "with no "+code.Show(value))
		}
	}
}

// isRebound reports whether a value may be another one than at the chain, or a
// test may have covered it by way of a variable that the chain filled.
func isRebound(chain, value syntax.Node) bool {
	root := code.Root(value)
	if code.Parameter(root) != code.Parameter(code.Root(chain)) {
		return true
	}
	for use := range code.NextUses(chain, root.Text()) {
		if use.StartByte() < value.StartByte() && (code.IsAssigned(use) || code.IsAssigned(use.Parent())) {
			return true
		}
	}
	a, _ := code.AsAssignment(code.Statement(chain).Part(0))
	return a.Target.Ok() && code.IsGuarded(value, a.Target)
}
