// Package uncheckedconversion finds a conversion that panics on input of another form.
package uncheckedconversion

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is unchecked-conversion.
var Check = &checks.Check{
	ID:      "unchecked-conversion",
	Kind:    packets.Lead,
	Summary: "A type assertion or an unwrap panics on input that it does not expect.",
	Doc: `It fires on a Go type assertion without its ok, where the value comes from a map
or a context, and on a Rust unwrap of parsing, decoding, a search or a file
operation. It reports one in a function.

It stays quiet for constant input, when a condition names the value, in main and
in build scripts, and for expect, which states why it cannot fail.`,
	Needs: []lang.Role{lang.Call},
	Hint:  true,
	Rank:  0.4,
	Run:   run,
}

const fallible = "parse from_utf8 from_str_radix to_str var open create read_to_string read_dir metadata canonicalize strip_prefix strip_suffix split_once " +
	"find rfind position first file_name extension partial_cmp"

func run(p *checks.Pass) {
	var reported *checks.Edit
	for e, n := range p.NewNodes() {
		if e == reported || e.Function == nil || e.Function.Name == "main" || strings.HasSuffix(e.Path, "build.rs") {
			continue
		}
		value, failure := asserted(n), "be missing or of another type"
		if !value.Ok() {
			value, failure = unwrapped(n), "give an error or None"
		}
		if !value.Ok() {
			continue
		}
		reported = e
		p.Report(e.File, checks.Finding{
			Node:       n,
			Hypothesis: fmt.Sprintf("%s can %s, and %s then panics.", code.Show(value), failure, e.Name()),
			Reproduce:  fmt.Sprintf("Run %s with input that makes %s %s.", e.Name(), code.Show(value), failure),
		})
	}
}

func asserted(n syntax.Node) syntax.Node {
	if !n.Is(lang.TypeAssertion) {
		return syntax.Node{}
	}
	value := n.Slot(lang.Object)
	index, _ := code.AsIndex(value)
	call, _ := code.AsCall(value)
	a, _ := code.AsAssignment(code.Outer(n))
	hasOK := a.Value == n && (a.Target.Is(lang.Values) || a.Target.Next().Fills(lang.Name))
	if hasOK || !code.IsString(index.Key) && (call.Name != "Value" || !call.Arg(0).Ok()) || code.IsGuarded(n, value) {
		return syntax.Node{}
	}
	return value
}

func unwrapped(n syntax.Node) syntax.Node {
	call, _ := code.AsCall(n)
	if call.Name != "unwrap" {
		return syntax.Node{}
	}
	source, _ := code.AsCall(code.Plain(call.Receiver))
	if !code.OneOf(source.Name, fallible) || code.IsString(source.Receiver) {
		return syntax.Node{}
	}
	for _, input := range code.Variables(source.Node) {
		if code.IsGuarded(n, input) {
			return syntax.Node{}
		}
	}
	return source.Node
}
