// Package droppedcall finds a value that is now used without the call that
// prepared it.
package droppedcall

import (
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is dropped-call.
var Check = &checks.Check{
	ID:      "dropped-call",
	Kind:    packets.Lead,
	Summary: "A value is no longer escaped, copied, normalised or bounded before it is used.",
	Doc: `It fires when a call such as escape, clone, toLowerCase, trim or min is removed
and its operand is still used, or when a spread copy gives way to the original.

It stays quiet when a call of the same sort takes its place, and for copies in
Rust, where the compiler decides.`,
	Needs: []lang.Role{lang.Call},
	Rank:  0.6,
	Run:   run,
}

// purpose is a sort of call, and what follows from losing it.
type purpose struct {
	words, consequence string
	rank               float64
}

var (
	escaping    = purpose{"escape unescape escaped sanitize sanitise quote unquote encode decode purify redact mask basename", "special characters in it now get through as they are", 0.8}
	copying     = purpose{"copy clone deepcopy cloned dup freeze unmodifiable snapshot", "the original is now shared, and a later change to one side shows in the other", 0.7}
	normalising = purpose{"lower upper lowercase uppercase casefold fold trim strip lstrip rstrip normalize normalise normpath realpath abspath canonicalize clean expanduser sorted", "input that differs only in form now gives a different result", 0.6}
	bounding    = purpose{"min max clamp abs floor ceil round saturating checked", "it can now fall outside the range that the code expects", 0.6}
)

func run(p *checks.Pass) {
	for d := range p.Dropped(key) {
		why, operands := classify(d.Node)
		if slices.ContainsFunc(d.Gained, func(n syntax.Node) bool { return key(n) == why.consequence }) {
			continue
		}
		for _, operand := range operands {
			if len(code.Variables(operand)) == 0 || !d.Became(operand.Text()) && !reassigned(d, operand) {
				continue
			}
			step := "a copy being made"
			if call, ok := code.AsCall(d.Node); ok {
				step = "`" + call.Name + "`"
			}
			p.Report(d.File, checks.Finding{
				Removed:    d.Node,
				Rank:       why.rank,
				Hypothesis: fmt.Sprintf("%s now uses %s without %s, so %s.", d.Name(), code.Show(operand), step, why.consequence),
				Reproduce:  fmt.Sprintf("Run %s before and after the change, with a value of %s for which %s matters.", d.Name(), code.Show(operand), step),
			})
			break
		}
	}
}

// reassigned reports whether x = f(x) was removed and x is still used.
func reassigned(d checks.Drop, operand syntax.Node) bool {
	a, ok := code.AsAssignment(code.Outer(d.Node))
	return ok && code.Key(a.Target) == code.Key(operand) && code.Mentions(d.Text(), operand.Text()) && !code.Mentions(d.Added(), operand.Text())
}

func key(n syntax.Node) string {
	why, _ := classify(n)
	return why.consequence
}

// classify says what n does, and to which of its parts it may do it.
func classify(n syntax.Node) (purpose, []syntax.Node) {
	if n.Is(lang.List, lang.Map) {
		if only := n.Part(0); only.Is(lang.Spread) && !n.Part(1).Ok() {
			return copying, []syntax.Node{only.Part(0)}
		}
	}
	if index, ok := code.AsIndex(n); ok && index.Key.Text() == ":" {
		return copying, []syntax.Node{index.Object}
	}
	call, ok := code.AsCall(n)
	if !ok {
		return purpose{}, nil
	}
	why := purpose{}
	for _, candidate := range []purpose{escaping, copying, normalising, bounding} {
		if why.rank == 0 && code.HasWord(call.Name, candidate.words) {
			why = candidate
		}
	}
	if call.Name == "slice" && !call.Arg(0).Ok() || code.OneOf(call.Callee(), "list dict Array.from Object.assign ArrayList HashMap HashSet") {
		why = copying
	}
	if why.rank == 0 || why == copying && n.Language().Family == lang.Rust {
		return purpose{}, nil
	}
	return why, append(call.Args(), call.Receiver)
}
