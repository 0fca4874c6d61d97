package provider

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tailscale/hujson"
)

const geminiPolicy = `[[rule]]
toolName = "*"
decision = "deny"
priority = 999
`

// geminiRouting is the part of the user's settings that is kept.
type geminiRouting struct {
	Security struct {
		Auth json.RawMessage `json:"auth,omitempty"`
	} `json:"security"`
	Model json.RawMessage `json:"model,omitempty"`
}

const geminiSettings = `"hooksConfig":{"enabled":false},"skills":{"enabled":false},"experimental":{"enableAgents":false},` +
	`"context":{"includeDirectoryTree":false},"general":{"enableAutoUpdate":false},"privacy":{"usageStatisticsEnabled":false}}`

// prepareGemini gives Gemini CLI a home that holds only the user's sign-in and
// model. No flag turns off the hooks and GEMINI.md of their own, where it would
// also keep a transcript.
func prepareGemini(r *run, p Prompt) error {
	home := r.userPath("GEMINI_CLI_HOME", "")
	var routing geminiRouting
	err := readSettings(filepath.Join(home, ".gemini", "settings.json"), func(data []byte) error {
		data, err := hujson.Standardize(data)
		if err != nil {
			return err
		}
		return json.Unmarshal(data, &routing)
	})
	if err != nil {
		return err
	}
	kept, err := json.Marshal(routing)
	if err != nil {
		return err
	}
	r.settings = string(kept)
	r.file(".gemini/settings.json", strings.TrimSuffix(string(kept), "}")+","+geminiSettings)
	for _, name := range []string{"oauth_creds.json", "google_accounts.json", "gemini-credentials.json"} {
		r.link(filepath.Join(".gemini", name), filepath.Join(home, ".gemini", name))
	}
	// It takes the nearest .env above, which in a shared folder may be anybody's.
	if !r.link(".env", filepath.Join(home, ".gemini", ".env")) && !r.link(".env", filepath.Join(home, ".env")) {
		r.file(".env", "")
	}

	system := p.System + "\n\nIn the input, \\@ stands for @."
	if p.Schema != nil {
		system += "\nThe reply's JSON schema: " + string(p.Schema)
	}
	r.stdin = strings.ReplaceAll(r.stdin, "@", `\@`) // or it attaches the file that follows
	r.args = []string{
		"--prompt", "Reply with the JSON alone.", "--skip-trust", "--output-format", "json", "--policy", r.file("policy.toml", geminiPolicy),
		"--extensions", "none", "--allowed-mcp-server-names", "none",
	}
	r.variables = []string{"GEMINI_CLI_HOME=" + r.scratch, "GEMINI_SYSTEM_MD=" + r.file("system.md", system), "NO_BROWSER=true"}
	return nil
}

func readGemini(stdout []byte) (reply, error) {
	type usage struct {
		Tokens struct{ Prompt, Candidates, Thoughts int32 }
	}
	var wire struct {
		Response string
		Error    *json.RawMessage
		Stats    struct {
			Models map[string]usage
			Tools  struct{ TotalSuccess int }
		}
	}
	if json.Unmarshal(stdout, &wire) != nil {
		return reply{}, unreadable(stdout)
	}
	r := reply{text: unescapeAt(wire.Response), model: busiest(wire.Stats.Models, func(u usage) int { return int(u.Tokens.Candidates) })}
	for _, u := range wire.Stats.Models {
		r.input += int(u.Tokens.Prompt)
		r.output += int(u.Tokens.Candidates) + int(u.Tokens.Thoughts)
	}
	switch {
	case wire.Stats.Tools.TotalSuccess > 0:
		return r, ErrUnconfined
	case wire.Error != nil:
		return r, reported(0, string(complaint(*wire.Error)))
	}
	return r, nil
}

// unescapeAt takes out of JSON text the backslash that was put before each @,
// so that a quote matches the code. A model may not have doubled it.
func unescapeAt(text string) string {
	return regexp.MustCompile(`\\+@`).ReplaceAllStringFunc(text, func(match string) string {
		return strings.Repeat(`\\`, (len(match)-2)/2) + "@"
	})
}
