package provider

import (
	"encoding/json"
	"net/http"
	"strings"
)

var (
	outputEffort = &parameter{signs: []string{"effort"}}
	outputFormat = &parameter{signs: []string{"output_config", "output format", "output_format", "structured output"}}
	longOutput   = &parameter{signs: []string{"max_tokens"}, isCap: true}
)

// messages is Anthropic's own protocol. Its OpenAI-compatible route enforces no
// schema and caches nothing.
type messages struct{}

func newAnthropic(name string, e Endpoint) *Remote {
	// Anthropic's tools take a base URL without the version, and others with it.
	e.URL, e.Route = strings.TrimSuffix(strings.TrimSuffix(e.URL, "/messages"), "/v1"), "/v1/messages"
	c := newRemote(name, e, messages{}, ratesOf(e.Model))
	c.sign = func(h http.Header) {
		h.Set("Anthropic-Version", "2023-06-01")
		if e.Key != "" {
			h.Set("X-Api-Key", e.Key)
		}
	}
	return c
}

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

func (messages) request(e *Endpoint, p Prompt, use func(*parameter) bool) any {
	type typed struct {
		Type   string          `json:"type"`
		Schema json.RawMessage `json:"schema,omitempty"`
	}
	type block struct {
		Type  string `json:"type"`
		Text  string `json:"text"`
		Cache typed  `json:"cache_control"`
	}
	var r struct {
		Model     string    `json:"model"`
		MaxTokens int       `json:"max_tokens"`
		System    []block   `json:"system,omitempty"`
		Messages  []message `json:"messages"`
		Output    struct {
			Effort string `json:"effort,omitempty"`
			Format typed  `json:"format,omitzero"`
		} `json:"output_config,omitzero"`
	}
	r.Model, r.MaxTokens, r.Messages = e.Model, 4096, []message{{"user", p.User.String()}}
	if use(longOutput) {
		r.MaxTokens = outputCap
	}
	if p.System != "" {
		r.System = []block{{"text", p.System, typed{Type: "ephemeral"}}}
	}
	if use(outputEffort) {
		r.Output.Effort = "medium" // the default can think through the whole cap
	}
	if p.Schema != nil && use(outputFormat) {
		r.Output.Format = typed{"json_schema", p.Schema}
	}
	return r
}

func (messages) read(data []byte) (reply, bool) {
	var wire struct {
		Model      string
		Content    []struct{ Type, Text string }
		StopReason string `json:"stop_reason"`
		Usage      messagesUsage
	}
	if json.Unmarshal(data, &wire) != nil || wire.Content == nil {
		return reply{}, false
	}
	r := wire.Usage.reply()
	r.model, r.refused = wire.Model, wire.StopReason == "refusal"
	r.cut = wire.StopReason == "max_tokens" || wire.StopReason == "model_context_window_exceeded"
	for _, block := range wire.Content {
		if block.Type == "text" {
			r.text += block.Text
		}
	}
	return r, true
}

// messagesUsage counts cached input apart from the rest.
type messagesUsage struct {
	Input   int32 `json:"input_tokens"`
	Read    int32 `json:"cache_read_input_tokens"`
	Written int32 `json:"cache_creation_input_tokens"`
	Output  int32 `json:"output_tokens"`
}

func (u messagesUsage) reply() reply {
	return reply{input: int(u.Input) + int(u.Read) + int(u.Written), cacheRead: int(u.Read), cacheWritten: int(u.Written), output: int(u.Output)}
}
