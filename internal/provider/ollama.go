package provider

import (
	"cmp"
	"encoding/json"
	"net"
	"net/url"
	"strings"
)

// ollamaOutput is the room left in the context for a reply, with thinking off.
const ollamaOutput = 4096

var thinkSwitch = &parameter{signs: []string{"think"}}

// ollamaChat is Ollama's own protocol, the only one of its two that can ask for
// a context large enough for a diff.
type ollamaChat struct{}

// newOllama speaks OpenAI's protocol only to a base URL that names it.
func newOllama(name string, e Endpoint) *Remote {
	var protocol protocol = completions{effort: "none"}
	if !strings.HasSuffix(e.URL, "/v1") {
		e.URL, e.Route = strings.TrimSuffix(strings.TrimSuffix(e.URL, "/chat"), "/api"), "/api/chat"
		protocol = ollamaChat{}
	}
	e.Variables.Model = "the name, or run `ollama pull " + e.Model + "`"
	c := newRemote(name, e, protocol, rates{})
	c.mayCut = true
	if strings.HasSuffix(e.Model, ":cloud") || strings.HasSuffix(e.Model, "-cloud") {
		c.info.Destination = "Ollama's cloud, through " + e.URL
	}
	return c
}

// ollamaURL reads OLLAMA_HOST, which may lack a scheme or a port, and often
// holds the address that the server listens on.
func ollamaURL(host string) string {
	if strings.Contains(host, "://") {
		return strings.Replace(host, "://0.0.0.0", "://localhost", 1)
	}
	u, err := url.Parse("http://" + host)
	if err != nil {
		return host
	}
	name := u.Hostname()
	if name == "" || net.ParseIP(name).IsUnspecified() {
		name = "localhost"
	}
	u.Host = net.JoinHostPort(name, cmp.Or(u.Port(), "11434"))
	return u.String()
}

func (ollamaChat) request(e *Endpoint, p Prompt, use func(*parameter) bool) any {
	var r struct {
		Model    string          `json:"model"`
		Messages []message       `json:"messages"`
		Format   json.RawMessage `json:"format,omitempty"`
		Think    *bool           `json:"think,omitempty"`
		Stream   bool            `json:"stream"`
		Truncate bool            `json:"truncate"`
		Options  struct {
			Context int `json:"num_ctx"`
			Output  int `json:"num_predict"`
		} `json:"options"`
	}
	r.Model, r.Messages, r.Format = e.Model, []message{{"system", p.System}, {"user", p.User.String()}}, p.Schema
	// The size is the same for every request, as a new one reloads the model.
	r.Options.Context, r.Options.Output = e.Ceiling+ollamaOutput, ollamaOutput
	if use(thinkSwitch) {
		r.Think = new(false)
	}
	return r
}

func (ollamaChat) read(data []byte) (reply, bool) {
	var wire struct {
		Model      string
		Message    *message
		DoneReason string `json:"done_reason"`
		Input      int32  `json:"prompt_eval_count"`
		Output     int32  `json:"eval_count"`
	}
	if json.Unmarshal(data, &wire) != nil || wire.Message == nil {
		return reply{}, false
	}
	return reply{text: wire.Message.Content, model: wire.Model, cut: wire.DoneReason == "length", input: int(wire.Input), output: int(wire.Output)}, true
}
