package install

import "fmt"

// name is that of the server's entry, of the skill and of the program.
const name = "tracecheck"

// client is where one agent looks, within a project, and what it expects there.
type client struct {
	name string
	// configs are the files that it reads. The first that exists is edited, or
	// else the first is made.
	configs []string
	servers string // the key that holds the entries
	edit    func(text, servers string, want entry) (string, error)
	entry   entry
	skills  string
	next    string    // what the user has left to do
	hook    *hookSpot // nil if Tracecheck has no hook for it
}

// judgeVariables choose the judge and the proposer, and hold their keys.
func judgeVariables() []string {
	return []string{
		"JEV_API_KEY", "TYPESAFE_API_KEY", "OPENROUTER_API_KEY", "TYPESAFE_BASE_URL", "JEV_MODEL",
		"TRACECHECK_JUDGE", "TRACECHECK_CHAT_BASE_URL", "TRACECHECK_CHAT_MODEL", "TRACECHECK_CHAT_API_KEY",
		"TRACECHECK_PROPOSER", "TRACECHECK_PROPOSER_BASE_URL", "TRACECHECK_PROPOSER_MODEL", "TRACECHECK_PROPOSER_API_KEY",
		"OPENAI_API_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY", "GOOGLE_API_KEY", "OPENAI_BASE_URL", "ANTHROPIC_BASE_URL", "OLLAMA_HOST",
	}
}

// references maps each variable to a client's way of naming it.
func references(format string) map[string]any {
	env := map[string]any{}
	for _, variable := range judgeVariables() {
		env[variable] = fmt.Sprintf(format, variable)
	}
	return env
}

// The entries hold no absolute path, so that a team can commit them. All but
// the editors start a server in the folder where the agent was started.
func clients() []client {
	args := func(repo string) []string { return []string{"mcp", "--repo", repo, "--tools", "review"} }
	return []client{{
		name: "claude", configs: []string{".mcp.json"}, servers: "mcpServers", edit: editJSON, skills: ".claude/skills",
		// Without a default, an unset variable arrives as its own reference.
		entry: entry{"type": "stdio", "command": name, "args": args("."), "env": references("${%s:-}")},
		next:  "Start Claude Code here, and approve the server when it asks.",
		hook:  &hookSpot{config: ".claude/settings.json", event: "Stop", timeout: hookSeconds},
	}, {
		name: "codex", configs: []string{".codex/config.toml"}, servers: "mcp_servers", edit: editTOML, skills: ".agents/skills",
		// Codex passes on only the variables listed, and waits a minute by default.
		entry: entry{"command": name, "args": args("."), "tool_timeout_sec": 450, "env_vars": append(judgeVariables(),
			"JEV_TIMEOUT_MS", "JEV_CONCURRENCY", "JEV_TOKEN_BUDGET", "TRACECHECK_CHAT_METHOD",
			"TRACECHECK_CHAT_TIMEOUT_MS", "TRACECHECK_CHAT_CONCURRENCY", "TRACECHECK_CHAT_TOKEN_BUDGET")},
		next: "Start Codex here. It reads the entry only once you trust the project.",
		hook: &hookSpot{config: ".codex/hooks.json", event: "Stop", timeout: hookSeconds, next: " Then approve the hook in /hooks."},
	}, {
		name: "cursor", configs: []string{".cursor/mcp.json"}, servers: "mcpServers", edit: editJSON, skills: ".cursor/skills",
		entry: entry{"type": "stdio", "command": name, "args": args("${workspaceFolder}"), "env": references("${env:%s}")},
		next:  "Restart Cursor, and enable the server in its MCP settings.",
		hook:  &hookSpot{config: ".cursor/hooks.json", event: "stop", timeout: hookSeconds, flat: true},
	}, {
		name: "gemini", configs: []string{".gemini/settings.json"}, servers: "mcpServers", edit: editJSON, skills: ".gemini/skills",
		// Gemini CLI hides keys from a server unless its entry names them.
		entry: entry{"command": name, "args": args("."), "env": references("${%s}")},
		next:  "Start Gemini CLI here, and trust the folder if it asks.",
		hook:  &hookSpot{config: ".gemini/settings.json", event: "AfterAgent", timeout: hookSeconds * 1000},
	}, {
		name: "vscode", configs: []string{".vscode/mcp.json"}, servers: "servers", edit: editJSON, skills: ".github/skills",
		entry: entry{"type": "stdio", "command": name, "args": args("${workspaceFolder}"), "env": references("${env:%s}")},
		next:  "Open this folder in VS Code, and trust the server when it asks.",
	}, {
		name: "opencode", configs: []string{"opencode.json", "opencode.jsonc"}, servers: "mcp", edit: editJSON, skills: ".opencode/skills",
		entry: entry{"type": "local", "command": append([]string{name}, args(".")...), "environment": references("{env:%s}")},
		next:  "Start OpenCode here.",
	}, {
		name: "grok", configs: []string{".grok/config.toml"}, servers: "mcp_servers", edit: editTOML, skills: ".grok/skills",
		entry: entry{"command": name, "args": args("."), "env": references("${%s:-}")},
		next:  "Start Grok here, and trust the project if it asks.",
	}}
}

// Clients lists the agents that [Plan] knows.
func Clients() []string {
	var names []string
	for _, c := range clients() {
		names = append(names, c.name)
	}
	return names
}
