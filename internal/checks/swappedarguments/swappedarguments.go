// Package swappedarguments finds two arguments that stand in each other's place.
package swappedarguments

import (
	"cmp"
	"fmt"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is swapped-arguments.
var Check = &checks.Check{
	ID:      "swapped-arguments",
	Kind:    packets.Lead,
	Summary: "Two arguments each bear the name of the other's parameter.",
	Doc: `It fires on a call of a function that the same file declares.

It stays quiet in a call by which a function calls itself, and for names of one
letter, since both often swap on purpose.`,
	Needs: []lang.Role{lang.Call},
	Rank:  0.7,
	Run:   run,
}

func run(p *checks.Pass) {
	functions := checks.PerFile(checks.Functions)
	for e, call := range p.NewCalls() {
		declared := functions(e)[call.Name]
		if !declared.Ok() || !call.Arg(1).Ok() || !call.IsOwn() || declared.Contains(call.Node) {
			continue
		}
		args, positions := call.Args(), parameters(declared)
		for i, arg := range args {
			j, ok := positions[code.LastName(arg)]
			if !ok || j <= i || j >= len(args) {
				continue
			}
			if back, ok := positions[code.LastName(args[j])]; ok && back == i {
				p.Report(e.File, checks.Finding{
					Node:       call.Node,
					Hypothesis: fmt.Sprintf("%s passes %s and %s to `%s` in the opposite order to its parameters.", e.Name(), code.Show(arg), code.Show(args[j]), call.Name),
					Reproduce:  fmt.Sprintf("Run %s with values of %s and %s that differ.", e.Name(), code.Show(arg), code.Show(args[j])),
				})
				break
			}
		}
	}
}

// parameters gives the position of each of a function's parameters, by name.
func parameters(function syntax.Node) map[string]int {
	positions, position := map[string]int{}, 0
	for _, parameter := range function.Slot(lang.Parameters).Parts() {
		names := parameter.Slots(lang.Name)
		if len(names) == 0 {
			names = []syntax.Node{cmp.Or(parameter.Slot(lang.Pattern, lang.Left), parameter.Part(0), parameter)}
		}
		if parameter.Is(lang.SelfParameter) || position == 0 && code.OneOf(names[0].Text(), "self cls this") {
			continue
		}
		for _, name := range names {
			if len(name.Text()) > 1 {
				positions[name.Text()] = position
			}
			position++
		}
	}
	return positions
}
