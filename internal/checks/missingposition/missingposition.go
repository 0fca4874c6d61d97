// Package missingposition finds the -1 of a failed search being used as a position.
package missingposition

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is missing-position.
var Check = &checks.Check{
	ID:      "missing-position",
	Kind:    packets.Lead,
	Summary: "The result of a search is used as a position, though it may be -1.",
	Doc: `It fires when indexOf, findIndex, Python's find, Go's strings.Index or one of
their kin gives an index or a bound of a slice, substring or splice.

It stays quiet when a condition names the result or what was searched, and when
one is added to the result, which turns -1 into the start.`,
	Needs: []lang.Role{lang.Call, lang.Index},
	Rank:  0.5,
	Run:   run,
}

func run(p *checks.Pass) {
	for e, call := range p.NewCalls() {
		searched := haystack(call)
		if !searched.Ok() {
			continue
		}
		use := call.Node
		if holder := code.Holder(use); holder.Ok() {
			use = code.NextUse(use, holder.Text())
		}
		site := positioned(use)
		if !site.Ok() || code.IsGuarded(use, use) || code.IsGuarded(use, searched) {
			continue
		}
		p.Report(e.File, checks.Finding{
			Node:       site,
			Hypothesis: fmt.Sprintf("%s can find nothing and give -1, which %s then uses as a position in %s.", code.Show(call.Node), e.Name(), code.Show(site)),
			Reproduce:  fmt.Sprintf("Run %s so that %s lacks what is sought.", e.Name(), code.Show(searched)),
		})
	}
}

// haystack returns what a call searches, if it gives -1 on failure.
func haystack(call code.Call) syntax.Node {
	switch language := call.Node.Language(); {
	case language.Family == lang.Go:
		if strings.Contains(call.Name, "Index") && code.OneOf(call.Receiver.Text(), "strings bytes slices") {
			return call.Arg(0)
		}
	case language.Family == lang.Python:
		if call.Name == "find" || call.Name == "rfind" {
			return call.Receiver
		}
	case code.OneOf(call.Name, "indexOf lastIndexOf findIndex findLastIndex"):
		return call.Receiver
	}
	return syntax.Node{}
}

// positioned returns the expression in which n is an index or a bound, or none.
func positioned(n syntax.Node) syntax.Node {
	if call, ok := code.Taker(n); ok && code.OneOf(call.Name, "slice substring substr splice subList charAt") {
		return call.Node
	}
	up := n.Parent()
	if up.Is(lang.Bounds) {
		return up.Parent()
	}
	if index, _ := code.AsIndex(up); n.Ok() && index.Key == n || up.Is(lang.Slice) {
		return up
	}
	return syntax.Node{}
}
