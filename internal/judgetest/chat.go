package judgetest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"
)

// ChatModel is the model that a [Chat] is selected by, and that it names.
const ChatModel = "scripted"

// Chat is a running scripted chat model, at OpenAI's route and Anthropic's.
//
// Its rules ([Chat.SetRules]) choose the reply to a prompt. With none that
// matches, every list that the schema requires is empty. A chat judge's
// numbered questions are answered by [Chat.Questions] instead.
type Chat struct {
	URL string // ends in /v1
	// Questions holds the judge's rules for numbered questions. A prompt carries
	// no ids, so there a question's id is its number, and its state is the text.
	Questions *Server

	server *httptest.Server
	closed chan struct{}

	mu       sync.Mutex
	rules    []*chatRule
	requests []ChatRequest
}

// ChatRequest is a request as a [Chat] received it.
type ChatRequest struct {
	Header             http.Header
	Body, System, User string
	// Judging reports that it holds a chat judge's numbered questions.
	Judging bool

	required []string
}

// NewChat starts a chat model that lasts as long as the test.
func NewChat(t testing.TB, rules ...string) *Chat {
	c := startChat()
	t.Cleanup(c.close)
	if err := c.SetRules(strings.Join(rules, "\n"), nil); err != nil {
		t.Fatal(err)
	}
	return c
}

func startChat() *Chat {
	c := &Chat{Questions: &Server{}, closed: make(chan struct{})}
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", c.serve)
	mux.HandleFunc("POST /v1/messages", c.serve)
	c.server = httptest.NewServer(mux)
	c.URL = c.server.URL + "/v1"
	return c
}

func (c *Chat) close() {
	close(c.closed)
	c.server.Close()
}

// Getenv is an environment that selects this model as the proposer.
func (c *Chat) Getenv(name string) string {
	return map[string]string{"TRACECHECK_PROPOSER_BASE_URL": c.URL, "TRACECHECK_PROPOSER_MODEL": ChatModel}[name]
}

// Requests returns those received since the rules were set, in order of arrival.
func (c *Chat) Requests() []ChatRequest {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.requests)
}

type chatRule struct {
	texts     []string
	judging   bool
	verb, arg string
	left      int // negative for any number
}

// SetRules replaces the rules and forgets earlier requests. Each line that is
// not blank or a # comment is one of
//
//	propose [if TEXT [and TEXT]...] -> ACTION [times N]    for a prompt that is not a judge's
//	judging [if TEXT [and TEXT]...] -> ACTION [times N]    for a judge's prompt as a whole
//	a rule of [Server.SetRules] that answers a question    for one of its questions
//
// The first rule whose every TEXT is in the prompt wins. An ACTION is one of
//
//	reply TEXT     the model's text
//	file NAME      the same, from readFile
//	cut, empty, refuse, garbage, hang
//	status CODE    an error that asks for no wait
//	delay DURATION and then the default reply
func (c *Chat) SetRules(text string, readFile func(name string) string) error {
	form := regexp.MustCompile(`^(propose|judging)(?:\s+if\s+(.+?))?\s+->\s+(reply|file|cut|empty|refuse|garbage|hang|status|delay)\s*(.*?)(?:\s*times\s+(\d+))?$`)
	var rules []*chatRule
	var others []string
	for line := range strings.Lines(text) {
		m := form.FindStringSubmatch(strings.TrimSpace(line))
		if m == nil {
			if first, _, _ := strings.Cut(strings.TrimSpace(line), " "); first == "propose" || first == "judging" {
				return fmt.Errorf("chat rule %q: want [if TEXT] -> ACTION [times N]", line)
			}
			others = append(others, line)
			continue
		}
		r := &chatRule{texts: strings.Split(m[2], " and "), judging: m[1] == "judging", verb: m[3], arg: m[4]}
		r.left, _ = strconv.Atoi(cmp.Or(m[5], "-1"))
		if r.verb == "file" {
			r.verb, r.arg = "reply", readFile(r.arg)
		}
		rules = append(rules, r)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.rules, c.requests = rules, nil
	return c.Questions.SetRules(strings.Join(others, "\n"))
}

// admit records req, and returns the rule for it.
func (c *Chat) admit(req ChatRequest) chatRule {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.requests = append(c.requests, req)
	lacks := func(text string) bool { return !strings.Contains(req.System+"\n"+req.User, text) }
	for _, r := range c.rules {
		if r.left != 0 && r.judging == req.Judging && !slices.ContainsFunc(r.texts, lacks) {
			r.left--
			return *r
		}
	}
	return chatRule{}
}

func (c *Chat) serve(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body) // a short body fails to parse
	req, err := parseChatRequest(body)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	req.Header = r.Header
	rule := c.admit(req)
	text, finish, stop := c.defaultReply(req), "stop", "end_turn"
	switch rule.verb {
	case "reply":
		text = rule.arg
	case "cut":
		text, finish, stop = text[:len(text)/2], "length", "max_tokens"
	case "empty":
		text = ""
	case "refuse":
		text, finish, stop = "", "content_filter", "refusal"
	case "garbage":
		text = "It all looks fine to me."
	case "status":
		status, _ := strconv.Atoi(rule.arg)
		w.Header().Set("Retry-After", "0")
		http.Error(w, `{"error":{"message":"scripted"}}`, status)
		return
	case "hang", "delay":
		wait, _ := time.ParseDuration(cmp.Or(rule.arg, "1h"))
		select {
		case <-time.After(wait):
		case <-r.Context().Done():
		case <-c.closed:
		}
	}
	quoted, _ := json.Marshal(text)
	w.Header().Set("Content-Type", "application/json")
	if r.URL.Path == "/v1/messages" {
		fmt.Fprintf(w, `{"model":%q,"content":[{"type":"text","text":%s}],"stop_reason":%q,"usage":{"input_tokens":%d,"output_tokens":%d}}`,
			ChatModel, quoted, stop, len(body)/3, len(text)/3)
		return
	}
	fmt.Fprintf(w, `{"model":%q,"choices":[{"message":{"role":"assistant","content":%s},"finish_reason":%q}],"usage":{"prompt_tokens":%d,"completion_tokens":%d}}`,
		ChatModel, quoted, finish, len(body)/3, len(text)/3)
}

func (c *Chat) defaultReply(req ChatRequest) string {
	if req.Judging {
		return c.Questions.state(req.User)
	}
	var lists []string
	for _, name := range req.required {
		lists = append(lists, strconv.Quote(name)+":[]")
	}
	return "{" + strings.Join(lists, ",") + "}"
}

func parseChatRequest(body []byte) (ChatRequest, error) {
	type format struct{ Schema struct{ Required []string } }
	var wire struct {
		System   []struct{ Text string }
		Messages []struct{ Role, Content string }
		OpenAI   struct {
			Format format `json:"json_schema"`
		} `json:"response_format"`
		Anthropic struct{ Format format } `json:"output_config"`
	}
	err := json.Unmarshal(body, &wire)
	req := ChatRequest{Body: string(body), required: append(wire.OpenAI.Format.Schema.Required, wire.Anthropic.Format.Schema.Required...)}
	for _, block := range wire.System {
		req.System += block.Text
	}
	for _, m := range wire.Messages {
		if m.Role == "system" {
			req.System += m.Content
		} else {
			req.User += m.Content
		}
	}
	req.Judging = slices.Contains(req.required, "answers")
	return req, err
}
