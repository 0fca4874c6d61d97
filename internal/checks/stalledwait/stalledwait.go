// Package stalledwait finds a wait that holds up more than it should.
package stalledwait

import (
	"fmt"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is stalled-wait.
var Check = &checks.Check{
	ID:      "stalled-wait",
	Kind:    packets.Lead,
	Summary: "A call blocks the event loop, or waits on the network with no time limit.",
	Doc: `It fires on a blocking sleep, request or subprocess in an async function of Python
or Rust, and on a request made with Python's requests or urlopen, or with Go's
http.Get and its kin, none of which has a timeout by default. It reports one in a
function.

It stays quiet for a call in a nested function, which may run in a thread, and
when a timeout or further keyword arguments are passed.`,
	Needs: []lang.Role{lang.Call},
	Rank:  0.35,
	Run:   run,
}

const (
	requests = "requests.get requests.post requests.put requests.patch requests.delete requests.request urllib.request.urlopen http.Get http.Post http.PostForm http.Head"
	blocking = "time.sleep subprocess.run subprocess.call subprocess.check_call subprocess.check_output thread.sleep std::thread.sleep"
)

func run(p *checks.Pass) {
	var reported *checks.Edit
	for e, call := range p.NewCalls() {
		if e == reported || !code.IsName(code.Root(call.Receiver)) {
			continue
		}
		callee := call.Callee()
		finding := checks.Finding{Node: call.Node}
		switch request := code.OneOf(callee, requests); {
		case (request || code.OneOf(callee, blocking)) && code.IsAsync(code.Function(call.Node)):
			finding.Rank = 0.5
			finding.Hypothesis = fmt.Sprintf("`%s` blocks the thread inside the async %s, so other tasks cannot run until it ends.", callee, e.Name())
			finding.Reproduce = fmt.Sprintf("Run %s beside a task that ticks, and watch the ticks stop.", e.Name())
		case request && !code.ContainsAny(call.Arguments.Text(), "timeout **"):
			finding.Hypothesis = fmt.Sprintf("`%s` has no timeout, so %s hangs for good when the server stops answering.", callee, e.Name())
			finding.Reproduce = fmt.Sprintf("Run %s against a server that accepts the connection and sends nothing.", e.Name())
		default:
			continue
		}
		reported = e
		p.Report(e.File, finding)
	}
}
