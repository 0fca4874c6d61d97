// Package changedinloop finds a collection that changes while a loop runs over it.
package changedinloop

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is changed-in-loop.
var Check = &checks.Check{
	ID:      "changed-in-loop",
	Kind:    packets.Lead,
	Summary: "A loop removes elements from the collection that it runs over.",
	Doc: `It fires on remove, pop, del or splice inside a for-each loop over the same
collection, which skips elements or throws.

It stays quiet when the loop runs over a copy, when it ends right after the
removal, and in a Java file that uses concurrent collections.`,
	Needs: []lang.Role{lang.Call, lang.Loop},
	Rank:  0.6,
	Run:   run,
}

func run(p *checks.Pass) {
	concurrent := checks.PerFile(func(file *syntax.File) bool { return code.ContainsAny(file.Text, "Concurrent CopyOnWrite") })
	for e, n := range p.NewNodes() {
		collection := shrunk(n)
		if !collection.Ok() || !isIterated(n, collection.Text()) || code.Exits(code.Statement(n).Parent()) && !strings.Contains(code.Statement(n).Parent().Text(), "continue") ||
			e.Language.Family == lang.Java && concurrent(e) {
			continue
		}
		p.Report(e.File, checks.Finding{
			Node:       n,
			Hypothesis: fmt.Sprintf("%s removes from %s while it loops over it, so the loop skips an element or throws.", e.Name(), code.Show(collection)),
			Reproduce:  fmt.Sprintf("Run %s so that two neighbours in %s are to be removed.", e.Name(), code.Show(collection)),
		})
	}
}

// shrunk returns the collection from which n removes something, or none.
func shrunk(n syntax.Node) syntax.Node {
	if n.Is(lang.Delete) {
		index, _ := code.AsIndex(n.Part(0))
		return index.Object
	}
	if call, _ := code.AsCall(n); code.OneOf(call.Name, "remove pop discard splice") {
		return call.Receiver
	}
	return syntax.Node{}
}

func isIterated(n syntax.Node, collection string) bool {
	for up := range code.Ancestors(n) {
		var over syntax.Node
		if code.IsLoop(up) {
			over = up.Slot(lang.Right, lang.Value)
		} else if each, _ := code.Taker(up); each.Name == "forEach" {
			over = each.Receiver
		}
		if view, _ := code.AsCall(over); code.OneOf(view.Name, "items keys values entries keySet entrySet") {
			over = view.Receiver
		} else if view.Name == "enumerate" {
			over = view.Arg(0)
		}
		if over.Text() == collection {
			return true
		}
	}
	return false
}
