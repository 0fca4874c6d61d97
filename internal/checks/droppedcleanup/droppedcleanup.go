// Package droppedcleanup finds something that a function no longer releases.
package droppedcleanup

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is dropped-cleanup.
var Check = &checks.Check{
	ID:      "dropped-cleanup",
	Kind:    packets.Lead,
	Summary: "A close, release or cancel was removed, or no longer runs on every path.",
	Doc: `It fires when a function loses such a call and still uses the thing concerned. It
also fires when the call leaves its defer or finally, and when a with or
try-with-resources becomes a plain assignment.

It stays quiet when the same hunk releases the thing in another way, or puts new
code in the call's place.`,
	Needs: []lang.Role{lang.Call},
	Hint:  true,
	Rank:  0.65,
	Run:   run,
}

const releases = "close release unlock dispose destroy cancel abort stop shutdown free flush rollback unsubscribe disconnect " +
	"terminate cleanup clear reset unregister unlink rmtree detach drain done off drop"

func run(p *checks.Pass) {
	for d := range p.Dropped(key) {
		thing, what := subject(d.Node)
		finding := checks.Finding{
			Removed:   d.Node,
			Reproduce: fmt.Sprintf("Run %s, on a failing path too, and look at %s afterwards.", d.Name(), code.Show(thing)),
		}
		added := d.Added()
		switch {
		case what == released && !forEffect(d.Node):
			continue
		case what == scoped:
			if len(d.Gained) > 0 || !strings.Contains(code.Squeeze(added), code.Key(thing)) || code.HasWord(added, "with using enter") ||
				slices.ContainsFunc(d.Nodes, func(n syntax.Node) bool { return key(n) == key(d.Node) && d.Hunk.After.Contains(n.Line()) }) {
				continue
			}
			finding.Hypothesis = fmt.Sprintf("What %s opens is no longer closed when %s leaves the block.", code.Show(thing), d.Name())
		case always(d.Node) && slices.ContainsFunc(d.Nodes, func(n syntax.Node) bool {
			return n.Kind() == d.Node.Kind() && code.Key(n) == code.Key(d.Node) && d.New.Changed(checks.Span(n)) && !always(n)
		}):
			finding.Hypothesis = fmt.Sprintf("%s is now skipped when %s fails or returns early.", code.Show(d.Node), d.Name())
		case len(d.Gained) > 0 || d.Function == nil || code.HasWord(added, "with using defer finally try") || !inUse(d, thing) || moved(d) || d.Reworked():
			continue
		default:
			finding.Hypothesis = fmt.Sprintf("%s no longer calls %s, and nothing else does that cleanup on this path.", d.Name(), code.Show(d.Node))
		}
		p.Report(d.File, finding)
	}
}

type sort int

const (
	released sort = iota + 1
	scoped
)

// subject returns what n cleans up, and how.
func subject(n syntax.Node) (syntax.Node, sort) {
	if n.Is(lang.Resource) {
		return n.Slot(lang.Value), scoped
	}
	call, ok := code.AsCall(n)
	if !ok {
		return syntax.Node{}, 0
	}
	words := append(lang.Words(call.Name), "")
	if !code.OneOf(words[0], releases) && !code.HasWord(call.Name, "close unlock listener listeners") || code.OneOf(words[0], "add on set") {
		return syntax.Node{}, 0
	}
	return cmp.Or(call.Receiver, call.Arg(0), n), released
}

// forEffect tells close() from a question such as done().
func forEffect(call syntax.Node) bool {
	if _, awaited := code.AsAwait(call.Parent()); awaited {
		call = call.Parent()
	}
	return code.IsDiscarded(call) || call.Parent().Is(lang.Defer)
}

func key(n syntax.Node) string {
	thing, what := subject(n)
	switch {
	case what == 0:
		return ""
	case what != released:
		return code.Key(thing)
	}
	call, _ := code.AsCall(n)
	if always(n) {
		return "always " + call.Callee()
	}
	return call.Callee()
}

// always reports whether n is deferred, or lies in a finally.
func always(n syntax.Node) bool {
	for ; n.Ok(); n = n.Parent() {
		if n.Is(lang.Defer, lang.Finally) {
			return true
		}
	}
	return false
}

// inUse reports whether the thing outlives the change.
func inUse(d checks.Drop, thing syntax.Node) bool {
	if thing == d.Node {
		call, _ := code.AsCall(thing)
		return code.Mentions(d.After, call.Name)
	}
	if code.IsName(thing) {
		return code.Mentions(d.Text(), thing.Text())
	}
	return code.Mentions(d.After, thing.Text())
}

// moved reports whether the function does the same on some other changed line,
// as when several paths come to share one cleanup.
func moved(d checks.Drop) bool {
	want := strings.TrimPrefix(key(d.Node), "always ")
	return slices.ContainsFunc(d.Nodes, func(n syntax.Node) bool {
		return n.Kind() == d.Node.Kind() && d.New.Changed(checks.Span(n)) && strings.TrimPrefix(key(n), "always ") == want
	})
}
