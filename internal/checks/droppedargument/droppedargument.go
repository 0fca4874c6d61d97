// Package droppedargument finds a call that no longer passes an argument.
package droppedargument

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is dropped-argument.
var Check = &checks.Check{
	ID:      "dropped-argument",
	Kind:    packets.Lead,
	Summary: "A call lost an optional argument, so the callee's default now applies.",
	Doc: `It fires when a call keeps its callee and its other arguments but loses one, in
a language where that still compiles.

It stays quiet for logging, when the change edits the callee, and when the value
that was passed no longer exists.`,
	Needs: []lang.Role{lang.Call},
	Hint:  true,
	Rank:  0.45,
	Run:   run,
}

func run(p *checks.Pass) {
	edited := map[string]bool{}
	for e := range p.Edits() {
		if e.Function != nil {
			for _, name := range lang.Names(e.Function.Qualified) {
				edited[name] = true
			}
		}
	}
	for _, file := range p.Files {
		for _, hunk := range file.Hunks {
			// A removed constructor is no edit, yet it changes what its class takes.
			for line := hunk.Before.Start; line <= hunk.Before.End && file.Old.Tree != nil; line++ {
				if f := file.Old.Tree.Outline().Enclosing(line); f != nil && code.OneOf(f.Name, "constructor __init__") {
					edited[strings.TrimSuffix(f.Qualified, "."+f.Name)] = true
				}
			}
		}
	}
	for d := range p.Dropped(key) {
		old, _ := code.AsCall(d.Node)
		for _, n := range d.Gained {
			call, _ := code.AsCall(n)
			lost := missing(old.Args(), call.Args())
			if edited[old.Name] || call.Callee() != old.Callee() || !lost.Ok() || d.Reworked() ||
				strings.Contains(code.Squeeze(d.Added()), code.Key(cmp.Or(lost.Slot(lang.Value), lost))) && !code.IsLiteral(lost) ||
				slices.ContainsFunc(code.Variables(lost), func(v syntax.Node) bool { return !code.Mentions(d.Text(), code.Root(v).Text()) }) {
				continue
			}
			p.Report(d.File, checks.Finding{
				Node:       n,
				Removed:    d.Node,
				Hypothesis: fmt.Sprintf("%s no longer passes %s to `%s`, whose default is wrong for some input.", d.Name(), code.Show(lost), call.Name),
				Reproduce:  fmt.Sprintf("Run %s where %s differs from the default.", d.Name(), code.Show(lost)),
			})
			break
		}
	}
}

func key(n syntax.Node) string {
	call, ok := code.AsCall(n)
	if !ok || call.Name == "" || call.IsLog() || call.Name == "format" {
		return ""
	}
	return call.Name + " " + strconv.Itoa(len(call.Args()))
}

// missing returns the one argument without which before reads as after.
func missing(before, after []syntax.Node) syntax.Node {
	if len(before) != len(after)+1 {
		return syntax.Node{}
	}
	same := func(a, b syntax.Node) bool { return code.Key(a) == code.Key(b) }
	i := 0
	for i < len(after) && same(before[i], after[i]) {
		i++
	}
	if !slices.EqualFunc(before[i+1:], after[i:], same) || code.IsNull(before[i]) ||
		len(after) > 0 && !slices.ContainsFunc(before, func(n syntax.Node) bool { return !code.IsString(n) }) { // a list of words
		return syntax.Node{}
	}
	return before[i]
}
