// Package sharedwrite finds state that concurrent code writes with no lock.
package sharedwrite

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is shared-write.
var Check = &checks.Check{
	ID:      "shared-write",
	Kind:    packets.Lead,
	Summary: "Shared state is written from a goroutine, thread or handler with no lock.",
	Doc: `It fires on a write to a field or an outer variable in a function that the file
starts as a goroutine or a thread, or that serves HTTP requests in Go or Java. In
those two it also fires on a write outside a lock to what a closure or another
method writes under one. In JavaScript it fires on a request's data being kept in a
variable of the module. It reports one write in a function.

It stays quiet after a lock is taken, for elements of a Go slice, for volatile
fields, and for a single goroutine that the function waits for. Rust's compiler
rules this out.`,
	Needs: []lang.Role{lang.Assignment, lang.Member},
	Hint:  true,
	Rank:  0.5,
	Run:   run,
}

const locks = "Lock() lock() synchronized lock: Lock: acquire( mutex .Do("

func run(p *checks.Pass) {
	started, fields := checks.PerFile(startedByName), checks.PerFile(lockedFields)
	for e := range p.Edits() {
		if e.Function == nil {
			continue
		}
		var protected map[string]syntax.Node
		if e.Language.Family == lang.Go && strings.Contains(e.Text(), ".Lock()") {
			protected = writtenUnderLock(e)
		}
		for _, n := range e.Nodes {
			target := written(n)
			if !target.Ok() || !e.IsNew(n.Line()) {
				continue
			}
			function, why := code.Function(n), ""
			if other := protected[container(target).Text()]; other.Ok() && !isLocked(n) && code.Function(other) != function && mayOverlap(n, other) {
				why = "a closure writes it under a lock"
			} else if field := fieldOf(e.Function, target); field != "" && isEntry(e.Function) && fields(e)[field] != "" && !code.ContainsAny(code.Before(n), locks) {
				why = "`" + fields(e)[field] + "` writes it under a lock"
			} else if why = concurrency(n, function, started(e)); why == "" || !isShared(target, function) || code.ContainsAny(code.Before(n), locks) {
				continue
			}
			p.Report(e.File, checks.Finding{
				Node:       n,
				Hypothesis: fmt.Sprintf("%s writes %s with no lock while other code can use it, since %s.", e.Name(), code.Show(target), why),
				Reproduce:  fmt.Sprintf("Run %s while something else uses %s, under a race detector if there is one.", e.Name(), code.Show(target)),
			})
			break
		}
	}
}

// written returns what a statement changes, or none.
func written(n syntax.Node) syntax.Node {
	if n.Is(lang.Increment) {
		return n.Part(0)
	}
	if a, ok := code.AsAssignment(n); ok && !a.Declares && code.IsName(code.Root(container(a.Target))) && a.Target.Text() != "_" {
		return a.Target
	}
	return syntax.Node{}
}

func container(target syntax.Node) syntax.Node {
	if index, ok := code.AsIndex(target); ok {
		return index.Object
	}
	return target
}

func isLocked(n syntax.Node) bool {
	before := code.Before(n)
	lock, unlock := strings.LastIndex(before, ".Lock()"), strings.LastIndex(before, ".Unlock()")
	return lock > unlock || lock >= 0 && code.ContainsAny(before[lock:], "defer return continue")
}

func writtenUnderLock(e *checks.Edit) map[string]syntax.Node {
	found := map[string]syntax.Node{}
	for _, n := range e.Nodes {
		if target := written(n); target.Ok() && code.Function(n) != e.Function.Node && target.Text() != "err" && isLocked(n) {
			found[container(target).Text()] = n
		}
	}
	return found
}

// mayOverlap reports whether a write shares a loop with a closure's write, so
// that one round's closure may run during the next.
func mayOverlap(n, inClosure syntax.Node) bool {
	for up := range code.Ancestors(n) {
		if code.IsLoop(up) && up.Contains(inClosure) {
			return true
		}
	}
	return false
}

// startedByName names the functions that a file starts as goroutines or threads.
func startedByName(file *syntax.File) map[string]bool {
	found := map[string]bool{}
	marker := map[lang.Family]string{lang.Go: "go ", lang.Python: "target="}[file.Language.Family]
	for at := 0; marker != ""; at += len(marker) {
		next := strings.Index(file.Text[at:], marker)
		if next < 0 {
			break
		}
		at += next
		n := file.NodeAt(at, at+len(marker))
		if thread, _ := code.Taker(n); thread.Name == "Thread" {
			found[code.LastName(n.Slot(lang.Value))] = true
		} else if n.Is(lang.Spawn) {
			found[code.LastName(n.Part(0))] = true
		}
	}
	delete(found, "")
	return found
}

// concurrency says why the write n in function runs beside other code, or gives "".
func concurrency(n, function syntax.Node, started map[string]bool) string {
	parameters := function.Slot(lang.Parameters).Text()
	taker, _ := code.Taker(function)
	a, _ := code.AsAssignment(n)
	switch language := n.Language(); {
	case language.Family == lang.Script:
		if code.OneOf(code.Root(a.Value).Text(), "req request") && code.HasWord(parameters, "res response reply") {
			return "every request shares it"
		}
	case language.Family == lang.Python:
		// Only a read followed by a write can lose an update.
		if started[function.Slot(lang.Name).Text()] && a.Operator != "=" {
			return "it runs in a thread"
		}
	case strings.Contains(parameters, "http.ResponseWriter") && strings.Contains(parameters, "http.Request"),
		code.ContainsAny(parameters, "*gin.Context echo.Context HttpServletRequest"):
		return "it serves requests concurrently"
	case language.Family == lang.Java:
		if code.OneOf(taker.Name, "Thread submit execute runAsync supplyAsync") && a.Operator != "=" {
			return "it runs in another thread"
		}
	case started[function.Slot(lang.Name).Text()]:
		return "it runs as a goroutine"
	case function.Parent().Parent().Is(lang.Spawn) || taker.Name == "Go":
		looped := mayOverlap(function, function)
		if looped || !code.ContainsAny(code.After(function), "Wait() <-") {
			return "the write is in a goroutine"
		}
	}
	return ""
}

// isShared reports whether a target outlives one run of function.
func isShared(target, function syntax.Node) bool {
	file, root := target.File(), code.Root(container(target))
	name := root.Text()
	if index, ok := code.AsIndex(target); ok && file.Language.Family == lang.Go && !strings.Contains(code.Value(index.Object).Text(), "map[") {
		return false
	}
	if name == "this" || name == "self" {
		return file.Language.Family != lang.Script
	}
	if file.Language.Family == lang.Python {
		return strings.Contains(code.Before(target), "global "+name)
	}
	if name == code.Receiver(function) {
		return root != target && !isCopy(target)
	}
	for scope := file.Outline().Symbols().ScopeAt(root); scope != nil; scope = scope.Parent {
		if decls := scope.Lookup(name); len(decls) > 0 {
			declared, named := decls[0].Node, decls[0].NameNode
			return !function.Contains(declared) && !mayOverlap(declared, function) &&
				!strings.Contains(file.Text[named.StartByte()-named.Column():named.StartByte()], "volatile ")
		}
	}
	return false
}

// isCopy reports whether a target is a direct field of a value receiver.
func isCopy(target syntax.Node) bool {
	member, _ := code.AsMember(target)
	receiver := code.Function(target).Slot(lang.Receiver)
	return member.Object.IsLeaf() && receiver.Ok() && !strings.Contains(receiver.Text(), "*")
}
