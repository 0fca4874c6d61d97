// Package uncheckedresponse finds an HTTP response whose status nothing reads.
package uncheckedresponse

import (
	"fmt"
	"slices"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/internal/checks/code"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
	"github.com/tracecheck/tracecheck/packets"
)

// Check is unchecked-response.
var Check = &checks.Check{
	ID:      "unchecked-response",
	Kind:    packets.Lead,
	Summary: "The body of an HTTP response is used whatever its status.",
	Doc: `It fires on fetch, Python's requests and httpx, and Go's net/http, none of which
fails on a 404 or a 500, when the function reads the body and never the status.

It stays quiet when the response is returned or handed to another function.`,
	Needs: []lang.Role{lang.Call, lang.Member},
	Rank:  0.45,
	Run:   run,
}

func run(p *checks.Pass) {
	for e, call := range p.NewCalls() {
		if !isRequest(call) || !code.SeesEnd(call.Node) {
			continue
		}
		if body := blindRead(call.Node); body.Ok() {
			p.Report(e.File, checks.Finding{
				Node:       body,
				Hypothesis: fmt.Sprintf("`%s` can get an error status, and %s then takes the error page in %s for the answer.", call.Callee(), e.Name(), code.Show(body)),
				Reproduce:  fmt.Sprintf("Run %s against a server that answers 500.", e.Name()),
			})
		}
	}
}

func isRequest(call code.Call) bool {
	switch call.Name {
	case "fetch":
		return !call.Receiver.Ok() && call.Node.Language().Family == lang.Script
	case "get", "post", "put", "patch":
		return code.OneOf(call.Receiver.Text(), "requests httpx")
	case "Get", "Post", "PostForm":
		return call.Receiver.Text() == "http"
	case "Do":
		return code.HasWord(code.LastName(call.Receiver), "client")
	}
	return false
}

// blindRead returns the last read of the body, or none if the status may be read.
func blindRead(request syntax.Node) (body syntax.Node) {
	uses := []syntax.Node{request}
	if holder := code.Holder(request); holder.Ok() {
		uses = slices.Collect(code.NextUses(request, holder.Text()))
	}
	for _, use := range uses {
		site := code.Dereference(use)
		switch name := code.LastName(site); {
		case !site.Ok() || code.HasWord(name, "ok status success error"):
			return syntax.Node{}
		case code.OneOf(name, "json text content blob arrayBuffer Body") && code.LastName(site.Parent()) != "Close":
			body = site
		}
	}
	return body
}
