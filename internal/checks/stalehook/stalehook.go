// Package stalehook finds a React hook that keeps a value from an earlier render.
package stalehook

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is stale-hook.
var Check = &checks.Check{
	ID:      "stale-hook",
	Kind:    packets.Lead,
	Summary: "A memoised React callback reads a prop or state that it does not list.",
	Doc: `It fires on useCallback and useMemo when the function reads one of the component's
props or state variables, and the list of dependencies does not name it.

It stays quiet for setters, refs and long-lived objects such as a store, for
effects, which often mean to run once, and where a comment turns off the exhaustive-deps lint.`,
	Needs: []lang.Role{lang.Call, lang.List},
	Rank:  0.45,
	Run:   run,
}

func run(p *checks.Pass) {
	for e, call := range p.NewCalls() {
		if call.Name != "useCallback" && call.Name != "useMemo" {
			continue
		}
		callback, list := call.Arg(0), call.Arg(1)
		if !code.IsFunction(callback) || !list.Is(lang.List) || strings.Contains(call.Node.Text(), "exhaustive-deps") {
			continue
		}
		symbols, component := e.New.Tree.Outline().Symbols(), code.Function(call.Node)
		for _, variable := range code.Variables(callback.Slot(lang.Body)) {
			root := code.Root(variable)
			if code.Mentions(list.Text(), root.Text()) || code.HasWord(root.Text(), "set ref dispatch model store client api service") || !varies(symbols, root, component) {
				continue
			}
			p.Report(e.File, checks.Finding{
				Range:      collect.Range{Start: call.Node.Line(), End: callback.Slot(lang.Body).Line()},
				Related:    []packets.Place{{Path: e.Path, Line: root.Line()}},
				Hypothesis: fmt.Sprintf("%s can change between renders, and this `%s` keeps the old value because its dependencies leave it out.", code.Show(root), call.Name),
				Reproduce:  fmt.Sprintf("Render again with only %s changed, and see which value the hook uses.", code.Show(root)),
			})
			break
		}
	}
}

// varies reports whether a name is a prop or a state variable of the component.
func varies(symbols *syntax.Symbols, name, component syntax.Node) bool {
	for scope := symbols.ScopeAt(name); scope != nil; scope = scope.Parent {
		if decls := scope.Lookup(name.Text()); len(decls) > 0 {
			declared := decls[0].NameNode
			if !component.Ok() || code.Function(declared) != component {
				return false
			}
			state, _ := code.AsAssignment(declared.Parent().Parent())
			return !component.Slot(lang.Body).Contains(declared) || code.LastName(state.Value) == "useState" && !declared.Prev().Ok() && declared.Next().Ok()
		}
	}
	return false
}
