package main

import (
	"bufio"
	"encoding/json"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestOverHTTPNobodyErasesAnothersReasoning(t *testing.T) {
	for _, stateless := range []bool{false, true} {
		r := newViewedRepo(t)
		trace := r.review("needs_attention")
		server := r.command("tracecheck", "mcp", "--repo", ".", "--http", "127.0.0.1:0")
		if stateless {
			server.Env = append(server.Env, "STREAMABLE_HTTP_STATEFUL=false")
		}
		stderr, err := server.StderrPipe()
		r.check(err)
		r.check(server.Start())
		t.Cleanup(func() { _ = server.Wait() }) // the test's context ends it
		line, err := bufio.NewReader(stderr).ReadString('\n')
		r.check(err)
		client := func() func(tool, arguments, want string) {
			transport := &mcp.StreamableClientTransport{Endpoint: strings.TrimSpace(strings.TrimPrefix(line, "Tracecheck: listening on "))}
			session, err := mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(t.Context(), transport, nil)
			r.check(err)
			t.Cleanup(func() { _ = session.Close() })
			return func(tool, arguments, want string) {
				t.Helper()
				key := `"sessionId"`
				if tool == "sequentialthinking_tools" {
					key = `"total_thoughts": 99, "session_id"`
				}
				result, err := session.CallTool(t.Context(), &mcp.CallToolParams{
					Name: tool, Arguments: json.RawMessage(`{` + key + `: "` + trace + `", ` + arguments + `}`),
				})
				r.check(err)
				r.contains(result.Content[0].(*mcp.TextContent).Text, want)
			}
		}
		first, second := client(), client()
		const think, denied, kept = "sequentialthinking_tools", "SESSION_ACCESS_DENIED", "thought_history_length"

		if !stateless { // what is all one's own can be reset
			first(think, `"thought": "a draft", "thought_number": 50`, kept)
			first(think, `"thought": "another", "thought_number": 50, "reset_state": true`, kept)
			first(think, `"thought": "no", "thought_number": 51, "thought_type": "backtrack", "backtrack_target": 50`, kept)
			first("AoT-full", `"atomId": "P1", "atomType": "premise", "content": "a draft"`, "P1")
			first("atomcommands", `"command": "reset_session"`, "success")
		}
		first(think, `"thought": "the first thought", "thought_number": 60`, kept)
		first("AoT-full", `"atomId": "P1", "atomType": "premise", "content": "the first atom"`, "P1")
		second(think, `"thought": "gone", "thought_number": 61, "reset_state": true`, denied)
		second(think, `"thought": "gone", "thought_number": 61, "thought_type": "backtrack", "backtrack_target": 60`, denied)
		second(think, `"thought": "a doubt", "thought_number": 61, "thought_type": "critique", "verification_target": 60`, kept)
		second("AoT-full", `"atomId": "P1", "atomType": "premise", "content": "gone"`, "cannot be replaced")
		second("atomcommands", `"command": "reset_session"`, "did not add")

		story, err := r.command("tracecheck", "trace", "show", trace).Output()
		r.check(err)
		r.contains(string(story), "the first thought", "the first atom", "a doubt")
	}
}
