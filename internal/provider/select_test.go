package provider

import (
	"strings"
	"testing"
)

// SelectChat sends nothing, so these name hosts that are never reached.
func TestSelectChat(t *testing.T) {
	const base, model = "TRACECHECK_PROPOSER_BASE_URL", "TRACECHECK_PROPOSER_MODEL"
	for _, c := range []struct {
		choice string
		env    []string
		want   string // the URL, the model and the key; or else words of the error
	}{
		{"", []string{"OPENAI_API_KEY", "k", "TRACECHECK_PROPOSER_API_KEY", "k", model, "m"}, "none"},
		{"", []string{"TRACECHECK_PROPOSER", "${env:TRACECHECK_PROPOSER}", base, "${X}"}, "none"},
		{"None", []string{"TRACECHECK_PROPOSER", "openai", base, "http://localhost:1"}, "none"},
		{"", []string{"TRACECHECK_PROPOSER", " OpenAI\r\n", "OPENAI_API_KEY", "k\n"}, "https://api.openai.com/v1/chat/completions gpt-6.2-sol k"},
		{"openai:a", []string{"OPENAI_API_KEY", "k", model, "b", "OPENAI_BASE_URL", "https://gate.example/v1"}, "https://gate.example/v1/chat/completions a k"},
		{"anthropic", []string{"TRACECHECK_PROPOSER_API_KEY", "k", model, "b"}, "https://api.anthropic.com/v1/messages b k"},
		{"anthropic:a", []string{base, "http://[::1]:1/v1/messages"}, "http://[::1]:1/v1/messages a "},
		{"", []string{base, "https://mine.example/v1/", model, "m", "OPENAI_API_KEY", "k"}, "https://mine.example/v1/chat/completions m "},
		{"ollama:m", nil, "http://localhost:11434/api/chat m "},
		{"ollama:m", []string{"OLLAMA_HOST", "0.0.0.0:99"}, "http://localhost:99/api/chat m "},
		{"ollama:m", []string{base, "http://localhost:1/v1"}, "http://localhost:1/v1/chat/completions m "},

		{"ollama", []string{"OLLAMA_HOST", "box.example"}, "OLLAMA_HOST must"},
		{"openai", []string{"OPENAI_API_KEY", "${OPENAI_API_KEY}", "ANTHROPIC_API_KEY", "k"}, "needs a key: set OPENAI_API_KEY"},
		{"", []string{base, "http://localhost:1"}, "needs both"},
		{"gpt", nil, "take anthropic, openai"},
		{"openai", []string{base, "http://mine.example"}, "must use HTTPS"},
		{"ollama", []string{"TRACECHECK_PROPOSER_CONCURRENCY", "0"}, "from 1 to 16"},
		{"claude:--tools", nil, "not a model's name"},
		{"claude", nil, "not on PATH"},
	} {
		got := "none"
		chat, err := SelectChat(c.choice, variables(c.env...))
		if remote, ok := chat.(*Remote); ok {
			got = remote.URL + remote.Route + " " + remote.Model + " " + remote.Key
		}
		if err == nil && got != c.want || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q %q: %q, %v", c.choice, c.env, got, err)
		}
	}
}

func TestPrices(t *testing.T) {
	for model, want := range map[string]float64{"anthropic/claude-opus-5.5": 4, "gpt-6.2-sol-2026-10-01": 2, "gpt-6.2-sol-pro": 0} {
		if got := ratesOf(model).input; got != want {
			t.Errorf("%s: %v", model, got)
		}
	}
}
