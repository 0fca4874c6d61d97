// Package unhandledjson finds JSON that is parsed with no plan for bad input.
package unhandledjson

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

// Check is unhandled-json.
var Check = &checks.Check{
	ID:      "unhandled-json",
	Kind:    packets.Lead,
	Summary: "JSON is parsed where nothing handles malformed input.",
	Doc: `It fires on JSON.parse, json.loads, json.load, Gson and org.json outside a try
block of the same function; on a Go Unmarshal or Decode whose error is thrown
away; and on a serde_json result that is unwrapped. The call must be new, have
lost its try block, or read a variable that the change edits.

It stays quiet for a literal, and for text that was serialised on the spot.`,
	Needs:      []lang.Role{lang.Call},
	Hint:       true,
	Rank:       0.3,
	Counted:    unhandled,
	Standalone: true,
	Run:        run,
}

func run(p *checks.Pass) {
	for e, n := range p.Nodes() {
		if !unhandled(n) {
			continue
		}
		call, _ := code.AsCall(n)
		input := call.Arg(0)
		if call.Name == "Decode" {
			decoder, _ := code.AsCall(call.Receiver)
			input = decoder.Arg(0)
		}
		old := e.Was(n)
		exposed := old.Ok() && !unhandled(old)
		if !input.Ok() || trusted(input) || !exposed && !e.Bears(n) {
			continue
		}
		outcome := fmt.Sprintf("the error then escapes %s, which is the place that should handle it", e.Name())
		switch e.Language.Family {
		case lang.Go:
			outcome = e.Name() + " then carries on with a value that was not filled in"
		case lang.Rust:
			outcome = e.Name() + " then panics"
		}
		finding := checks.Finding{
			Node:       n,
			Hypothesis: fmt.Sprintf("%s can hold malformed JSON, and %s.", code.Show(input), outcome),
			Reproduce:  fmt.Sprintf("Run %s so that %s holds the text `{`.", e.Name(), code.Show(input)),
		}
		if exposed {
			finding.Rank = 0.85
			if handlers := code.Handlers(old); len(handlers) > 0 {
				finding.Removed = handlers[0].Body.Parent()
			}
		}
		p.Report(e.File, finding)
	}
}

func unhandled(n syntax.Node) bool {
	call, ok := code.AsCall(n)
	if !ok || !code.OneOf(call.Name, "parse loads load Unmarshal Decode from_str from_slice from_reader fromJson parseString JSONObject JSONArray") {
		return false
	}
	switch n.Language().Family {
	case lang.Go:
		return code.IsDiscarded(n) && (call.Callee() == "json.Unmarshal" || strings.HasPrefix(call.Callee(), "json.NewDecoder("))
	case lang.Rust:
		next, _ := code.AsMember(n.Parent())
		return call.Receiver.Text() == "serde_json" && code.OneOf(next.Name, "unwrap expect")
	case lang.Java:
		ok = call.Name == "fromJson" || code.OneOf(call.Callee(), "JsonParser.parseString JSONObject JSONArray")
	default:
		ok = code.OneOf(call.Callee(), "JSON.parse json.loads json.load orjson.loads ujson.loads")
	}
	return ok && !slices.ContainsFunc(code.Handlers(n), func(h code.Handler) bool {
		return !h.Types.Ok() || code.HasWord(h.Types.Text(), "json value exception throwable")
	})
}

func trusted(input syntax.Node) bool {
	if definition, ok := code.Definition(input); ok {
		input = definition.Value
	}
	call, _ := code.AsCall(input)
	return code.IsString(input) && len(code.Variables(input)) == 0 || code.OneOf(call.Name, "stringify dumps Marshal toJson model_dump_json")
}
