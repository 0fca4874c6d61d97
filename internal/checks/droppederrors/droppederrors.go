// Package droppederrors finds a failure that a function no longer handles.
package droppederrors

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

// Check is dropped-error-handling.
var Check = &checks.Check{
	ID:      "dropped-error-handling",
	Kind:    packets.Lead,
	Summary: "A failure that used to be caught, passed on or wrapped no longer is.",
	Doc: `It fires when a try block's code stays but a handler, or one of the types that it
caught, is gone; when a promise loses its catch; when Rust's ? becomes an unwrap
or a discarded result; and when Go's %w stops wrapping an error.

It stays quiet when a handler for everything takes over, and for one that only
logged the failure and threw it again. A removed "if err != nil" is a dropped-guard.`,
	Needs: []lang.Role{lang.Call},
	Hint:  true,
	Rank:  0.7,
	Run:   run,
}

const anything = "any failure"

func run(p *checks.Pass) {
	for d := range p.Dropped(key) {
		finding := checks.Finding{Removed: d.Node}
		call, isCall := code.AsCall(d.Node)
		switch operand := d.Node.Part(0); {
		case d.Node.Is(lang.Propagate):
			added := code.Squeeze(d.Added())
			if !slices.ContainsFunc([]string{"%s.unwrap()", "%s.expect(", "%s.ok();", "let_=%s;"}, func(form string) bool {
				return strings.Contains(added, fmt.Sprintf(form, code.Key(operand)))
			}) {
				continue
			}
			finding.Hypothesis = fmt.Sprintf("%s can fail, and %s no longer returns that failure to its caller.", code.Show(operand), d.Name())
			finding.Reproduce = fmt.Sprintf("Make %s fail.", code.Show(operand))
		case isCall && call.Name == "Errorf":
			cause := call.Args()[len(call.Args())-1]
			if added := d.Added(); len(d.Gained) > 0 || !code.Mentions(added, cause.Text()) || !strings.Contains(added, "%v") && !strings.Contains(added, "%s") {
				continue
			}
			finding.Rank = 0.55
			finding.Hypothesis = fmt.Sprintf("%s no longer wraps %s, so a caller that tests for it with errors.Is or errors.As now misses it.", d.Name(), code.Show(cause))
			finding.Reproduce = fmt.Sprintf("Make %s fail there, and pass its error to errors.Is.", d.Name())
		case isCall:
			first, _, _ := strings.Cut(call.Receiver.Text(), "(")
			if added := d.Added(); code.Mentions(added, "await") || code.Mentions(added, "try") || !d.Keeps(call.Receiver) && !code.Mentions(added, first) {
				continue
			}
			finding.Hypothesis = fmt.Sprintf("%s can reject, and since %s lost its `catch`, nothing handles that.", code.Show(call.Receiver), d.Name())
			finding.Reproduce = fmt.Sprintf("Make %s reject.", code.Show(call.Receiver))
		default:
			clause, caught := d.Node, anything
			for _, ok := code.AsHandler(clause); !ok; _, ok = code.AsHandler(clause) {
				clause, caught = clause.Parent(), code.Show(d.Node)
			}
			if len(d.Gained) > 0 || !d.Keeps(clause.Parent().Slot(lang.Body)) || code.HasWord(d.Added(), "suppress catch") && caught == anything || rethrows(clause) {
				continue
			}
			finding.Removed = clause
			finding.Hypothesis = fmt.Sprintf("%s no longer catches %s here, though it can still occur and its callers do not expect it.", d.Name(), caught)
			finding.Reproduce = fmt.Sprintf("Make the code that was in the try block of %s throw.", d.Name())
		}
		p.Report(d.File, finding)
	}
}

// rethrows reports whether a handler only logged the failure and let it go on.
func rethrows(clause syntax.Node) bool {
	h, _ := code.AsHandler(clause)
	for _, statement := range h.Body.Parts() {
		if call, ok := code.AsCall(code.Unwrap(statement)); !ok || !call.IsLog() {
			return code.IsThrow(statement) && (!statement.Part(0).Ok() || statement.Part(0).Text() == h.Variable)
		}
	}
	return false
}

func key(n syntax.Node) string {
	if h, ok := code.AsHandler(n); ok && !h.Types.Ok() {
		return anything
	}
	if n.Is(lang.Propagate) {
		return code.Key(n)
	}
	if call, ok := code.AsCall(n); ok {
		if call.Name == "catch" && call.Receiver.Ok() {
			return anything
		} else if call.Name == "Errorf" && strings.Contains(call.Arg(0).Text(), "%w") {
			return "%w"
		}
		return ""
	}
	return caughtType(n)
}

// caughtType returns the text of n if it is one of the types in a handler.
func caughtType(n syntax.Node) string {
	up := n.Parent()
	for up.Is(lang.CaughtList) {
		up = up.Parent()
	}
	if h, ok := code.AsHandler(up); ok && !n.Is(lang.CaughtList) && h.Types.Contains(n) {
		return n.Text()
	}
	return ""
}
