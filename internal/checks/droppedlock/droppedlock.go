// Package droppedlock finds code that no longer runs under its lock.
package droppedlock

import (
	"fmt"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is dropped-lock.
var Check = &checks.Check{
	ID:      "dropped-lock",
	Kind:    packets.Lead,
	Summary: "A lock was removed or weakened, and the code that it covered remains.",
	Doc: `It fires when a function loses a Lock or acquire call, a with on a lock, or
synchronized, and when a write lock becomes a read lock.

It stays quiet when another lock or an atomic takes its place.`,
	Needs: []lang.Role{lang.Call, lang.Block},
	Rank:  0.8,
	Run:   run,
}

func run(p *checks.Pass) {
	for d := range p.Dropped(key) {
		weakened := len(d.Gained) == 1 && key(d.Gained[0]) == shared && key(d.Node) != shared
		if !weakened && (len(d.Gained) > 0 || code.HasWord(d.Added(), "atomic load store swap concurrent volatile")) || !d.Keeps(covered(d.Node)) {
			continue
		}
		lock := "its `synchronized`"
		if call, ok := code.AsCall(d.Node); ok {
			lock = code.Show(call.Node)
		} else if d.Node.Is(lang.Resource) {
			lock = code.Show(d.Node)
		}
		p.Report(d.File, checks.Finding{
			Removed:    d.Node,
			Hypothesis: fmt.Sprintf("Without %s, %s can race with another thread or task on the state that the lock covered.", lock, d.Name()),
			Reproduce:  fmt.Sprintf("Run %s from several threads at once, under a race detector if there is one.", d.Name()),
		})
	}
}

const exclusive, shared = "exclusive", "shared"

func key(n syntax.Node) string {
	switch {
	case n.Is(lang.Synchronized):
		return exclusive
	case n.Is(lang.Modifiers):
		if code.Mentions(n.Text(), "synchronized") {
			return exclusive
		}
	case n.Is(lang.Resource):
		if code.HasWord(n.Text(), "lock rlock mutex semaphore") {
			return exclusive
		}
	}
	call, _ := code.AsCall(n)
	if call.Name == "RLock" {
		return shared
	} else if call.Receiver.Ok() && code.OneOf(call.Name, "Lock lock lockInterruptibly acquire runExclusive") &&
		n.Language().Family != lang.Rust && !n.Parent().Is(lang.Resource) && code.IsBlock(code.Statement(n).Parent()) &&
		call.Receiver.Text() != "threading" && call.Receiver.Text() != "asyncio" {
		return exclusive
	}
	return ""
}

// covered returns the first statement that ran under the lock.
func covered(lock syntax.Node) syntax.Node {
	if lock.Is(lang.Modifiers) {
		return lock.Parent().Slot(lang.Body)
	}
	statement := code.Statement(lock)
	if body := statement.Slot(lang.Body); body.Ok() {
		return body
	}
	next := statement.Next()
	for next.IsComment() || next.Is(lang.Defer) {
		next = next.Next()
	}
	if next.Is(lang.Try) {
		return next.Slot(lang.Body)
	}
	return next
}
