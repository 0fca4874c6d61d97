package install

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// project makes a folder with one config file, and returns it and the file.
func project(t *testing.T, config, text string) (root, file string) {
	root = t.TempDir()
	file = filepath.Join(root, config)
	check(t, os.MkdirAll(filepath.Dir(file), 0o777))
	check(t, os.WriteFile(file, []byte(text), 0o666))
	return root, file
}

// installed returns a config file's text after an installation, which a second
// one must leave as it is.
func installed(t *testing.T, client, config, text string) string {
	t.Helper()
	root, file := project(t, config, text)
	in, err := Plan(root, client, LeaveHook)
	check(t, err)
	check(t, in.Write())
	again, err := Plan(root, client, LeaveHook)
	check(t, err)
	if slices.ContainsFunc(again.Files, func(f File) bool { return f.Action != Keep }) {
		t.Errorf("a second run would write: %+v", again.Files)
	}
	data, err := os.ReadFile(file)
	check(t, err)
	return string(data)
}

func decoded(t *testing.T, config, text string) (document map[string]any) {
	t.Helper()
	data := []byte(strings.TrimPrefix(text, byteOrderMark))
	if strings.HasSuffix(config, ".toml") {
		check(t, toml.Unmarshal(data, &document))
		return document
	}
	data, err := hujson.Standardize(data)
	check(t, err)
	check(t, json.Unmarshal(data, &document))
	return document
}

// within reports whether every character of part occurs in whole, in order.
func within(part, whole string) bool {
	for _, r := range part {
		var found bool
		if _, whole, found = strings.Cut(whole, string(r)); !found {
			return false
		}
	}
	return true
}

func TestEveryClientKeepsWhatItsFileHeld(t *testing.T) {
	for _, c := range clients() {
		texts := []string{
			`{}`, `{"%s":{}}`, `{"%s":{"other":{"command":"a&b"}},"big":12345678901234567890}`,
			"// ours\n{\n\t\"%s\": {\n\t\t\"other\": {} // why\n\t},\n}\n", "{\n  \"theme\": \"é\", /* last */\n}\n",
		}
		if strings.HasSuffix(c.configs[0], ".toml") {
			texts = []string{
				"", "model = 'x' # why", "[%s.other]\ncommand = \"a\"\n\n[ui]\nnote = \"\"\"\n[mcp_servers.tracecheck]\n\"\"\"\n",
				"[%s]\nother = { command = 'a' }\n", "%s.other.command = 'a'\n",
			}
		}
		config := c.configs[len(c.configs)-1]
		for _, text := range texts {
			text = strings.ReplaceAll(text, "%s", c.servers)
			after := installed(t, c.name, config, text)
			want, got := decoded(t, config, text), decoded(t, config, after)
			ours, err := existing(got, c.servers)
			check(t, err)
			if delete(got[c.servers].(map[string]any), name); want[c.servers] == nil {
				delete(got, c.servers)
			}
			if !ours.runsTracecheck() || fmt.Sprint(want) != fmt.Sprint(got) || !within(text, after) {
				t.Errorf("%s: %q became:\n%s", c.name, text, after)
			}
			windows := func(text string) string { return byteOrderMark + strings.ReplaceAll(text, "\n", "\r\n") }
			if strings.Contains(text, "\n") && installed(t, c.name, config, windows(text)) != windows(after) {
				t.Errorf("%s: %q differs with a byte order mark and CRLF", c.name, text)
			}
		}
	}
}

func TestAnEarlierEntryGetsOurCommandAndKeepsTheRest(t *testing.T) {
	for _, c := range []struct{ client, config, text string }{
		{"claude", ".mcp.json", `{"mcpServers": {"tracecheck": {"command": "npx", "args": ["@bmccarn/tracecheck"], "env": {"JEV_MODEL": "mine"}, "timeout": 77}}} // kept`},
		{"codex", ".codex/config.toml", "[mcp_servers.\"tracecheck\"] # old\ncommand = 'npx'\nargs = [\n  '@bmccarn/tracecheck',\n]\nenv_vars = ['mine']\ntool_timeout_sec = 77\n\n# kept\n[ui]\nx = 1\n"},
		{"grok", ".grok/config.toml", "# kept\n[mcp_servers]\ntracecheck = { command = 'npx', timeout = 77, env = { JEV_MODEL = 'mine' } }\n"},
	} {
		after := installed(t, c.client, c.config, c.text)
		for _, part := range []string{"mine", "77", "kept", "--repo", "TYPESAFE_API_KEY"} {
			if !strings.Contains(after, part) || strings.Contains(after, "npx") || strings.Contains(after, "bmccarn") {
				t.Errorf("%s: want %q and no old command in:\n%s", c.client, part, after)
			}
		}
	}
	const tuned = `{"mcpServers": {"tracecheck": {"command": "C:\\bin\\tracecheck.exe", "args": ["mcp"]}}}`
	if after := installed(t, "cursor", ".cursor/mcp.json", tuned); after != tuned {
		t.Errorf("a tuned entry became %s", after)
	}
}

func TestAFileThatCannotBeEditedIsNamed(t *testing.T) {
	for _, c := range [][4]string{
		{"claude", ".mcp.json", "{\n  oops", "line 2"},
		{"claude", ".mcp.json", "[]", "JSON object"},
		{"claude", ".mcp.json", `{"mcpServers": []}`, "mcpServers"},
		{"claude", ".mcp.json", `{"mcpServers": {"tracecheck": {"url": "http://localhost"}}}`, "remote"},
		{"claude", ".mcp.json", "\xff\xfe{\x00}\x00", "UTF-16"},
		{"codex", ".codex/config.toml", "a = 1\nb =", "line 2"},
		{"codex", ".codex/config.toml", "mcp_servers = { other = {} }", "inline"},
	} {
		root, _ := project(t, c[1], c[2])
		if _, err := Plan(root, c[0], LeaveHook); err == nil || !strings.HasPrefix(err.Error(), c[1]) || !strings.Contains(err.Error(), c[3]) {
			t.Errorf("%q: want an error with %q, got %v", c[2], c[3], err)
		}
	}
}

func TestLinksAreFollowedOnlyWithinTheProject(t *testing.T) {
	root, shared := project(t, "shared.json", "{}")
	if err := os.Symlink("shared.json", filepath.Join(root, ".mcp.json")); err != nil {
		t.Skip("cannot make a symbolic link:", err)
	}
	in, err := Plan(root, "claude", LeaveHook)
	check(t, err)
	check(t, in.Write())
	if data, _ := os.ReadFile(shared); !strings.Contains(string(data), name) {
		t.Error("the link was replaced")
	}
	check(t, os.Symlink(t.TempDir(), filepath.Join(root, ".cursor")))
	if _, err := Plan(root, "cursor", LeaveHook); err == nil {
		t.Error("a link out of the project was followed")
	}
}

// A plugin serves every project, so it alone is not bound to one.
func TestPluginsStartTheSameServer(t *testing.T) {
	for i, manifest := range []string{".claude-plugin/plugin.json", ".codex-plugin/mcp.json"} {
		data, err := os.ReadFile(filepath.Join("../..", manifest))
		check(t, err)
		got, err := existing(decoded(t, manifest, string(data)), "mcpServers")
		check(t, err)
		want := clients()[i].entry
		want["args"] = []string{"mcp", "--tools", "review"}
		if diff := cmp.Diff(indented(want, "", " "), indented(got, "", " ")); diff != "" {
			t.Errorf("%s:\n%s", manifest, diff)
		}
	}
}
