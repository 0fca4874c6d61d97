package provider

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
)

// prepareClaude leaves Claude Code one tool, that which returns the JSON. Safe
// mode turns off hooks, plugins, MCP servers and CLAUDE.md. A mention such as
// @path is attached even with no tools: the variable stops that, and restricted
// mode keeps it to the empty folder.
func prepareClaude(r *run, p Prompt) error {
	r.args = []string{
		"--print", "--safe-mode", "--restricted", "--tools", "", "--strict-mcp-config", "--disable-slash-commands",
		"--no-session-persistence", "--output-format", "json", "--system-prompt-file", r.file("system.md", p.System),
	}
	if p.Schema != nil {
		schema, err := json.Marshal(p.Schema) // on one line
		if err != nil {
			return err
		}
		r.args = append(r.args, "--json-schema", string(schema))
	}
	// Restricted mode would drop the user's model and gateway, and so send code
	// to a place that they had not chosen.
	settings := filepath.Join(r.userPath("CLAUDE_CONFIG_DIR", ".claude"), "settings.json")
	if data, err := os.ReadFile(settings); err == nil {
		r.args = append(r.args, "--settings", settings)
		var user struct{ APIKeyHelper string }
		_ = json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &user) // Claude Code reports a bad file itself
		r.settings = user.APIKeyHelper
	}
	r.variables = []string{"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", "CLAUDE_CODE_SKIP_PROMPT_HISTORY=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1"}
	return nil
}

func readClaude(stdout []byte) (reply, error) {
	type result struct {
		Type, Subtype, Result string
		IsError               bool             `json:"is_error"`
		Status                int              `json:"api_error_status"`
		StopReason            string           `json:"stop_reason"`
		Structured            *json.RawMessage `json:"structured_output"`
		Cost                  *float64         `json:"total_cost_usd"`
		Usage                 messagesUsage
		ModelUsage            map[string]struct{ OutputTokens int }
	}
	var events []json.RawMessage // with "verbose" in the user's settings, the result is the last
	if json.Unmarshal(stdout, &events) == nil && len(events) > 0 {
		stdout = events[len(events)-1]
	}
	var wire result
	if err := json.Unmarshal(stdout, &wire); err != nil {
		return reply{}, unreadable(stdout)
	}
	r := wire.Usage.reply()
	r.text, r.billed, r.refused, r.cut = wire.Result, wire.Cost, wire.StopReason == "refusal", wire.StopReason == "max_tokens"
	r.model = busiest(wire.ModelUsage, func(u struct{ OutputTokens int }) int { return u.OutputTokens })
	if wire.Structured != nil {
		r.text = string(*wire.Structured)
	}
	if wire.IsError && !r.refused {
		return r, reported(wire.Status, wire.Subtype+"\n"+wire.Result)
	}
	return r, nil
}
