// Package sharedalias finds a change to an object that other code also holds.
package sharedalias

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is shared-alias.
var Check = &checks.Check{
	ID:      "shared-alias",
	Kind:    packets.Lead,
	Summary: "An object that others hold is changed where a copy was meant.",
	Doc: `It fires on a Python default list or dict that the function changes or keeps; on a
list filled with one shared list or object; on an in-place sort, reverse or merge
of a parameter or of shared defaults whose result is used as a new value; and on
Go's append to a field or a parameter whose result goes to another variable.

It stays quiet when the object is copied first, or assigned back to itself.`,
	Needs: []lang.Role{lang.Call},
	Rank:  0.45,
	Run:   run,
}

func run(p *checks.Pass) {
	for e, n := range p.NewNodes() {
		var claim string
		if call, ok := code.AsCall(n); ok {
			claim = inPlace(call)
		} else if e.Language.Family == lang.Python {
			claim = shared(n)
		}
		if claim != "" {
			p.Report(e.File, checks.Finding{
				Node:       n,
				Hypothesis: fmt.Sprintf("In %s, %s.", e.Name(), claim),
				Reproduce:  fmt.Sprintf("Run %s twice, and look at the first run's data after the second.", e.Name()),
			})
		}
	}
}

func isContainer(n syntax.Node) bool { return n.Is(lang.List, lang.Map, lang.Set) }

// isBorrowed reports whether n is a parameter, or a field of one or of this.
func isBorrowed(n syntax.Node) bool {
	root := code.Root(n)
	if !code.IsName(root) {
		return false
	}
	_, redefined := code.Definition(root)
	return root != n && (root.Text() == "this" || root.Text() == code.Receiver(n)) || !redefined && code.Parameter(root).Ok()
}

func inPlace(call code.Call) string {
	first, script := call.Arg(0), call.Node.Language().Family == lang.Script
	switch {
	case script && call.Name == "fill" && isContainer(first) && code.Holder(call.Node).Ok():
		return fmt.Sprintf("every element is the same %s, so a change to one shows in all", code.Show(first))
	case script && (call.Name == "sort" || call.Name == "reverse") && !code.IsDiscarded(call.Node) && isBorrowed(call.Receiver) && !isPutBack(call, call.Receiver) &&
		!code.HasWord(code.Function(call.Node).Slot(lang.Name).Text(), call.Name):
		return fmt.Sprintf("`%s` reorders %s itself, which its owner expects to stay as it was", call.Name, code.Show(call.Receiver))
	case script && code.OneOf(call.Name, "assign merge mixin extend") && call.Arg(1).Ok() && !code.IsDiscarded(call.Node) && !isPutBack(call, first) &&
		code.IsName(code.Root(first)) && code.HasWord(code.LastName(first), "default defaults base parent"):
		return fmt.Sprintf("`%s` writes into %s itself, so later users of it see these values", call.Name, code.Show(first))
	case call.Name == "append" && !call.Receiver.Ok() && call.Node.Language().Family == lang.Go && !first.IsLeaf() && isBorrowed(first) &&
		code.Holder(call.Node).Ok() && !strings.Contains(code.After(call.Node), first.Text()+" = "):
		return fmt.Sprintf("`append` can write into the spare room of %s, so two results share and overwrite elements", code.Show(first))
	}
	return ""
}

func isPutBack(call code.Call, object syntax.Node) bool {
	a, _ := code.AsAssignment(code.Outer(call.Node))
	return a.Target.Text() == object.Text()
}

func shared(n syntax.Node) string {
	if b, ok := code.AsBinary(n); ok && b.Operator == "*" && b.Left.Is(lang.List) && isContainer(b.Left.Part(0)) {
		return fmt.Sprintf("every element of %s is the same object, so a change to one shows in all", code.Show(n))
	}
	if !n.Is(lang.DefaultParameter) || !isContainer(n.Slot(lang.Value)) {
		return ""
	}
	name := n.Slot(lang.Name)
	for use := range code.NextUses(n.Parent(), name.Text()) {
		method, _ := code.Method(use)
		a, _ := code.AsAssignment(use.Parent())
		if code.IsAssigned(use) {
			break
		}
		if code.OneOf(method.Name, "append extend add update insert setdefault pop") || code.IsAssigned(code.Dereference(use)) || a.Value == use && !a.Target.IsLeaf() {
			return fmt.Sprintf("all calls share the one default of %s, so what one puts in it shows in the next", code.Show(name))
		}
	}
	return ""
}
