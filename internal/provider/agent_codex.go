package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"

	"github.com/pelletier/go-toml/v2"
)

// codexFeatures are turned off. Codex refuses to start if it does not know one.
// Its script tool cannot be withdrawn, but fails without code_mode_host.
var codexFeatures = []string{
	"shell_tool", "unified_exec", "code_mode_host", "view_image", "image_generation", "hooks", "plugins", "apps",
	"goals", "sleep_tool", "shell_snapshot", "unbounded_connection_retries",
}

const codexConfig = `
approval_policy = "never"
web_search = "disabled"
project_doc_max_bytes = 0
project_root_markers = []
include_environment_context = false
include_permissions_instructions = false
agents.enabled = false
analytics.enabled = false
skills.include_instructions = false
skills.bundled.enabled = false
tools.update_plan.enabled = false
tools.experimental_request_user_input.enabled = false
`

// codexRouting is the part of the user's configuration that is kept: which
// model answers, and where.
type codexRouting struct {
	Model    string `toml:"model,omitempty"`
	Effort   string `toml:"model_reasoning_effort,omitempty"`
	Provider string `toml:"model_provider,omitempty"`
	OpenAI   string `toml:"openai_base_url,omitempty"`
	ChatGPT  string `toml:"chatgpt_base_url,omitempty"`
	Login    string `toml:"forced_login_method,omitempty"`

	Instructions string         `toml:"model_instructions_file"`
	Providers    map[string]any `toml:"model_providers,omitempty"`
}

// prepareCodex gives Codex a home that holds only the user's sign-in and
// routing. In their own, AGENTS.md always loads, and $name in the code attaches
// the skill of that name.
func prepareCodex(r *run, p Prompt) error {
	home := r.userPath("CODEX_HOME", ".codex")
	var user struct {
		codexRouting
		Store    string `toml:"cli_auth_credentials_store"`
		Profile  string
		Profiles map[string]codexRouting
	}
	if err := readSettings(filepath.Join(home, "config.toml"), func(data []byte) error { return toml.Unmarshal(data, &user) }); err != nil {
		return err
	}
	signedIn := r.link(".codex/auth.json", filepath.Join(home, "auth.json"))
	if !signedIn && (user.Store == "keyring" || user.Store == "auto") && r.env.Get("CODEX_API_KEY") == "" {
		return fail(ErrUnconfined, `a sign-in in the keyring works only with your own Codex folder, whose skills the code could attach; `+
			`set cli_auth_credentials_store = "file" and sign in again, or set CODEX_API_KEY`)
	}
	r.link(".codex/.env", filepath.Join(home, ".env"))

	routing, profile := user.codexRouting, user.Profiles[user.Profile]
	routing.Model, routing.Provider = cmp.Or(profile.Model, routing.Model), cmp.Or(profile.Provider, routing.Provider)
	routing.OpenAI = cmp.Or(routing.OpenAI, r.env.Get("OPENAI_BASE_URL"))
	routing.Instructions = r.file("system.md", p.System)
	kept, err := toml.Marshal(routing)
	if err != nil {
		return errors.New("its model_providers cannot be copied")
	}
	provider, _ := toml.Marshal(routing.Providers[routing.Provider]) // a built-in one has no table
	r.settings = string(provider)
	config := r.file(".codex/config.toml", codexConfig+string(kept))

	r.args = []string{"exec", "--json", "--sandbox", "read-only", "--ephemeral", "--ignore-rules", "--skip-git-repo-check"}
	for _, feature := range codexFeatures {
		r.args = append(r.args, "--disable", feature)
	}
	if p.Schema != nil {
		r.args = append(r.args, "--output-schema", r.file("schema.json", string(p.Schema)))
	}
	aws := r.userPath("", ".aws") // for Bedrock, which would look in the home
	r.variables = []string{
		"CODEX_HOME=" + filepath.Dir(config), "HOME=" + r.scratch, "USERPROFILE=" + r.scratch,
		"AWS_CONFIG_FILE=" + cmp.Or(r.env.Get("AWS_CONFIG_FILE"), filepath.Join(aws, "config")),
		"AWS_SHARED_CREDENTIALS_FILE=" + cmp.Or(r.env.Get("AWS_SHARED_CREDENTIALS_FILE"), filepath.Join(aws, "credentials")),
	}
	return nil
}

// readCodex reads a stream of events, one on each line.
func readCodex(stdout []byte) (r reply, err error) {
	err = unreadable(stdout)
	for line := range bytes.Lines(stdout) {
		var event struct {
			Type  string
			Item  struct{ Type, Text string }
			Error struct{ Message string }
			Usage struct {
				Input  int32 `json:"input_tokens"`
				Output int32 `json:"output_tokens"`
			}
		}
		switch {
		case json.Unmarshal(line, &event) != nil:
		case slices.Contains([]string{"command_execution", "file_change", "mcp_tool_call", "web_search"}, event.Item.Type):
			return r, ErrUnconfined
		case event.Item.Type == "agent_message":
			r.text = event.Item.Text
		case event.Type == "turn.failed":
			return r, reported(0, event.Error.Message)
		case event.Type == "turn.completed":
			r.input, r.output, err = int(event.Usage.Input), int(event.Usage.Output), nil
		}
	}
	return r, err
}
