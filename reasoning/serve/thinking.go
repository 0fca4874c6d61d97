package serve

import (
	"context"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/tracecheck/tracecheck/reasoning/lattice"
)

const thinkingDescription = `Think through a problem one recorded step at a time. Send each thought with the same session_id and the next thought_number; set next_thought_needed to false on the last. The reply has statistics, hints and a strategy_hint. It is advice on the shape of the reasoning, not a check of its truth.

- Test a claim: a hypothesis with a confidence, then a verification with verification_target and verification_result. Results calibrate later confidences.
- Change course: revises_thought corrects a thought, a critique questions it, a backtrack withdraws it.
- Explore: branch_from_thought with branch_id; join with merge_from_thoughts, or a synthesis with synthesis_sources.
- Use a tool: a tool_call returns a continuation_token. Run the tool yourself, then send a tool_observation with the token and tool_result.
- Plan: current_step recommends tools and skills.
- Continue a review: use its trace id as session_id, and a decision's id as hypothesis_id.`

// failure is how the thinking tool reports a refusal.
type failure struct {
	Code    string `json:"code"`
	Error   string `json:"error"`
	Message string `json:"message"`
	Status  string `json:"status"`
}

// AddThinking adds the tool sequentialthinking_tools to server. The caller
// closes engine once the server has stopped.
func AddThinking(server *mcp.Server, engine *lattice.Engine) {
	tool := &mcp.Tool{
		Name:        lattice.ToolName,
		Description: thinkingDescription,
		InputSchema: lattice.InputSchema(),
		// reset_state deletes a session's thoughts.
		Annotations: &mcp.ToolAnnotations{DestructiveHint: new(true), OpenWorldHint: new(false)},
	}
	server.AddTool(tool, guarded(func(ctx context.Context, req *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		reply, err := engine.Think(ctx, Owner(req), req.Params.Arguments)
		if err == nil {
			return textResult(string(reply), false), nil
		}
		code := "PERSISTENCE_ERROR"
		if refusal, ok := errors.AsType[*lattice.Error](err); ok {
			code = refusal.Code
		} else if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if code == lattice.CodeInvalidArguments {
			return textResult("Invalid arguments for tool "+lattice.ToolName+": "+err.Error(), true), nil
		}
		return jsonResult(failure{code, err.Error(), err.Error(), "failed"}, true)
	}))
}

// Owner names the caller of a tool for a [lattice.Engine]. It is empty over
// stdio, and the transport session over stateful HTTP. Stateless callers cannot
// be told apart, so they share one name.
func Owner(req *mcp.CallToolRequest) string {
	name := owner(req)
	if name != "" && req.Session.ID() == "" {
		return lattice.Anonymous
	}
	return name
}
