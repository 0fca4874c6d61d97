// Package unreleased finds a resource or a lock that some path does not give back.
package unreleased

import (
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is unreleased-resource.
var Check = &checks.Check{
	ID:      "unreleased-resource",
	Kind:    packets.Lead,
	Summary: "A file, connection, timer or lock is not released on some path.",
	Doc: `It fires when a function opens something into a local variable and never closes
it, and when a return lies between taking a resource or a lock and the statement
that releases it. It also fires on a React effect that starts a listener or a
timer and returns no cleanup.

It stays quiet when the release is deferred or in a finally block, when the
returning branch releases first or only handles the failure to open, and when the
resource is returned, stored or handed to something that may own it. Rust
releases by itself.`,
	Needs: []lang.Role{lang.Call, lang.Return},
	Hint:  true,
	Rank:  0.55,
	Run:   run,
}

const (
	releases = "Close close Stop Rollback Commit release shutdown shutdownNow end destroy"
	// borrowers use a resource and leave it open.
	borrowers = "ReadAll Copy CopyN ReadFull NewDecoder NewEncoder NewScanner Fprintf Fprintln Fprint load dump safe_load reader writer print readSync writeSync"
)

func run(p *checks.Pass) {
	for e, n := range p.Nodes() {
		call, ok := code.AsCall(n)
		if !ok {
			continue
		}
		if unlock := unlockOf(call.Name); unlock != "" && call.Receiver.Ok() && code.IsDiscarded(code.Whole(n)) {
			skipped(p, e, call, call.Receiver, call.Receiver.Text()+"."+unlock+"(")
		} else if opens(call) && code.Holder(n).Ok() && code.Function(n).Ok() {
			resource(p, e, call)
		} else if call.Name == "useEffect" {
			effect(p, e, call.Arg(0))
		}
	}
}

func unlockOf(name string) string {
	switch name {
	case "Lock":
		return "Unlock"
	case "RLock":
		return "RUnlock"
	case "lock":
		return "unlock"
	case "acquire":
		return "release"
	}
	return ""
}

func opens(call code.Call) bool {
	receiver := call.Receiver.Text()
	switch call.Node.Language().Family {
	case lang.Go:
		return receiver == "os" && code.OneOf(call.Name, "Open OpenFile Create CreateTemp") || receiver == "net" && code.OneOf(call.Name, "Dial DialTimeout Listen") ||
			receiver == "http" && code.OneOf(call.Name, "Get Post") || call.Name == "Do" && code.HasWord(receiver, "client") ||
			code.OneOf(call.Name, "Query QueryContext") && code.Holder(call.Node).Text() == "rows"
	case lang.Python:
		return call.Name == "open" && receiver == "" || code.OneOf(receiver, "socket sqlite3 psycopg2 aiohttp") && code.OneOf(call.Name, "socket connect ClientSession")
	case lang.Java:
		return code.OneOf(call.Name, "FileInputStream FileOutputStream FileReader FileWriter RandomAccessFile ZipFile JarFile Socket ServerSocket prepareStatement createStatement newInputStream newOutputStream newBufferedReader newBufferedWriter")
	}
	return call.Name == "setInterval" || code.OneOf(call.Name, "open openSync") && code.HasWord(receiver, "fs promises") || call.Name == "connect" && code.HasWord(receiver, "pool")
}

func resource(p *checks.Pass, e *checks.Edit, call code.Call) {
	holder := code.Holder(call.Node)
	if a, _ := code.AsAssignment(code.Whole(call.Node).Parent()); !a.Declares && e.Language.Family != lang.Python {
		return
	}
	for use := range code.NextUses(call.Node, holder.Text()) {
		if code.LastName(use.Parent()) == "Body" {
			use = use.Parent()
		}
		if method, _ := code.Method(use); code.OneOf(method.Name, releases) {
			skipped(p, e, call, holder, use.Text()+"."+method.Name+"(")
			return
		}
		taker, _ := code.Taker(use)
		if _, compared := code.AsBinary(use.Parent()); !compared && !code.Dereference(use).Ok() && !code.OneOf(taker.Name, borrowers) {
			return
		}
	}
	if e.IsNew(call.Node.Line()) && code.SeesEnd(call.Node) && !code.ContainsAny(code.After(call.Node), ".Close .close") {
		p.Report(e.File, checks.Finding{
			Node:       call.Node,
			Hypothesis: fmt.Sprintf("%s gets %s from `%s` and never releases it, so each call leaks one.", e.Name(), code.Show(holder), call.Name),
			Reproduce:  fmt.Sprintf("Call %s many times, and count what stays open.", e.Name()),
		})
	}
}

// effect reports a listener or a timer that a React effect starts with no cleanup.
func effect(p *checks.Pass, e *checks.Edit, callback syntax.Node) {
	body := callback.Slot(lang.Body)
	if code.Has(body, func(n syntax.Node) bool { values, _ := code.AsReturn(n); return len(values) > 0 }) {
		return
	}
	for n := range code.Within(body) {
		if call, _ := code.AsCall(n); code.OneOf(call.Name, "addEventListener setInterval subscribe") && code.IsBlock(body) && e.IsNew(n.Line()) {
			p.Report(e.File, checks.Finding{
				Node:       n,
				Hypothesis: fmt.Sprintf("This effect calls `%s` and returns no cleanup, so each run of it leaves one more behind.", call.Name),
				Reproduce:  "Mount and unmount the component twice, and count the calls of the handler.",
			})
			return
		}
	}
}

// skipped reports the first return between an acquisition and its release, which
// is given as text and must be a later statement of the same block.
func skipped(p *checks.Pass, e *checks.Edit, acquire code.Call, held syntax.Node, release string) {
	var exit syntax.Node
	failed := unlockOf(acquire.Name) == "" // the next statement may handle the failure to open
	for statement := range code.Later(acquire.Node) {
		b, branches := code.AsBranch(statement)
		first := failed
		failed = false
		switch mentions := strings.Contains(statement.Text(), release); {
		case mentions && !branches && !code.IsLoop(statement):
			if exit.Ok() && (e.IsNew(exit.Line()) || e.IsNew(acquire.Node.Line())) {
				p.Report(e.File, checks.Finding{
					Node:       exit,
					Rank:       0.65,
					Hypothesis: fmt.Sprintf("%s can leave by %s without reaching `%s)`, so %s stays held.", e.Name(), code.Show(exit), release, code.Show(held)),
					Reproduce:  fmt.Sprintf("Make %s take this exit, and then see whether %s was released.", e.Name(), code.Show(held)),
				})
			}
			return
		case mentions && code.ContainsAny(statement.Text(), "defer finally"):
			return
		case mentions || exit.Ok() || first && (code.HasWord(b.Condition.Text(), "err") || code.Mentions(b.Condition.Text(), held.Text())):
			continue
		}
		for n := range code.Within(statement) {
			if _, returns := code.AsReturn(n); returns && !code.IsFunction(statement) && !code.Mentions(n.Text(), held.Text()+",") && !exit.Ok() {
				exit = n
			}
		}
	}
}
