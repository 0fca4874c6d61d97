package provider

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tracecheck/tracecheck/internal/secrets"
)

const (
	testKey = "test-" + "key-never-shown"
	source  = "a < b && private_source"
	answer  = `{"claims":[]}`
)

var prompt = Prompt{System: "Find bugs.", User: secrets.Screen(source), Name: "claims",
	Schema: json.RawMessage(`{"type":"object","properties":{"claims":{"type":"array","items":{"type":"string"}}},"required":["claims"],"additionalProperties":false}`)}

type request struct {
	*http.Request
	body   string
	fields map[string]json.RawMessage
	at     time.Time
}

// server records requests, and answers each by a function of it and its number.
type server struct {
	url  string
	mu   sync.Mutex
	seen []request
}

type handler func(w http.ResponseWriter, r request, n int)

func listen(t *testing.T, handle handler) *server {
	s := &server{}
	running := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodPost { // an agent's WebSocket, or its use of this server as a proxy
			w.WriteHeader(http.StatusUpgradeRequired)
			return
		}
		body, _ := io.ReadAll(r.Body)
		req := request{Request: r, body: string(body), at: time.Now()}
		_ = json.Unmarshal(body, &req.fields)
		s.mu.Lock()
		s.seen = append(s.seen, req)
		n := len(s.seen)
		s.mu.Unlock()
		handle(w, req, n)
	}))
	t.Cleanup(running.Close)
	s.url = running.URL
	return s
}

func (s *server) requests() []request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

func variables(pairs ...string) func(string) string {
	env := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		env[pair[0]] = pair[1]
	}
	return func(name string) string { return env[name] }
}

// connect returns a proposer on loopback that hardly waits to retry.
func connect(t *testing.T, choice string, handle handler, env ...string) (*Remote, *server) {
	t.Helper()
	s := listen(t, handle)
	base := s.url + "/v1"
	if strings.HasPrefix(choice, "ollama") {
		base = s.url
	}
	chat, err := SelectChat(choice, variables(append([]string{"TRACECHECK_PROPOSER_BASE_URL", base, "ANTHROPIC_API_KEY", testKey + "-anthropic",
		"OPENAI_API_KEY", testKey + "-openai", "GEMINI_API_KEY", testKey + "-gemini", "OPENROUTER_API_KEY", testKey + "-openrouter"}, env...)...))
	if err != nil {
		t.Fatal(err)
	}
	remote := chat.(*Remote)
	remote.FirstWait = time.Millisecond
	return remote, s
}

func respond(status int, body string, header ...string) handler {
	return func(w http.ResponseWriter, _ request, _ int) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}
}

func chatBody(text, finish, usage string) string {
	return fmt.Sprintf(`{"model":"m","choices":[{"message":{"role":"assistant","content":%q},"finish_reason":%q}],"usage":{%s}}`, text, finish, usage)
}

var good = respond(200, chatBody(answer, "stop", `"prompt_tokens":10,"completion_tokens":5`))

// refusing answers 400, in the given words, to a body that holds any of texts.
func refusing(next handler, form string, texts ...string) handler {
	return func(w http.ResponseWriter, r request, n int) {
		for _, text := range texts {
			if strings.Contains(r.body, `"`+text+`":`) {
				respond(400, strings.ReplaceAll(form, "FIELD", text))(w, r, n)
				return
			}
		}
		next(w, r, n)
	}
}

const (
	openAIRefusal    = `{"error":{"message":"Unsupported parameter: 'FIELD' is not supported with this model.","param":"FIELD","code":"unsupported_parameter"}}`
	geminiRefusal    = `[{"error":{"code":400,"message":"Invalid JSON payload received. Unknown name \"FIELD\": Cannot find field."}}]`
	anthropicRefusal = `{"type":"error","error":{"type":"invalid_request_error","message":"This model does not support FIELD."}}`
	anthropicReply   = `{"model":"m","content":[{"type":"thinking","thinking":"{"},{"type":"text","text":"{\"claims\":[]}"}],"stop_reason":"end_turn",
		"usage":{"input_tokens":1000,"cache_read_input_tokens":1000,"cache_creation_input_tokens":1000,"output_tokens":100}}`
	ollamaReply = `{"model":"m","message":{"role":"assistant","content":"{\"claims\":[]}"},"done_reason":"stop","prompt_eval_count":9,"eval_count":4}`
)

func TestEachProviderTakesItsFirstRequest(t *testing.T) {
	chat := func(usage string) handler { return respond(200, chatBody(answer, "stop", usage)) }
	for _, c := range []struct {
		choice, path, header, key string
		serve                     handler
		holds                     []string
		usage                     Usage
	}{
		{"openai", "/v1/chat/completions", "Authorization", "Bearer " + testKey + "-openai",
			refusing(chat(`"prompt_tokens":2000,"completion_tokens":100,"prompt_tokens_details":{"cached_tokens":1000}`),
				openAIRefusal, "max_tokens", "temperature", "logprobs", "chat_template_kwargs", "provider"),
			[]string{`"gpt-6.2-sol"`, `"max_completion_tokens":16000`, `"strict":true`}, Usage{2000, 100, 0.0031}},
		{"anthropic", "/v1/messages", "X-Api-Key", testKey + "-anthropic",
			refusing(respond(200, anthropicReply), anthropicRefusal, "temperature", "response_format", "stream"),
			[]string{`"claude-sonnet-5-5"`, `"cache_control":{"type":"ephemeral"}`, `"format":{"type":"json_schema","schema":{`}, Usage{3000, 100, 0.0056}},
		{"Gemini", "/v1/chat/completions", "Authorization", "Bearer " + testKey + "-gemini",
			refusing(chat(`"prompt_tokens":1000,"completion_tokens":10,"total_tokens":2000`), geminiRefusal, "chat_template_kwargs", "prompt_cache_options", "provider"),
			[]string{`"reasoning_effort":"low"`}, Usage{1000, 1000, 0.0045}},
		{"openrouter:a/b:free", "/v1/chat/completions", "Authorization", "Bearer " + testKey + "-openrouter",
			chat(`"prompt_tokens":7,"completion_tokens":3,"cost":0.5`), []string{`"a/b:free"`, `"require_parameters":true`}, Usage{7, 3, 0.5}},
		{"ollama:qwen3:8b", "/api/chat", "Authorization", "", respond(200, ollamaReply),
			[]string{`"qwen3:8b"`, `"num_ctx":16384`, `"think":false`, `"stream":false`, `"truncate":false`, `"format":{`}, Usage{9, 4, 0}},
		{":mine", "/v1/chat/completions", "Authorization", "",
			refusing(good, geminiRefusal, "chat_template_kwargs", "reasoning_effort"), []string{`"max_tokens":16000`}, Usage{10, 5, 0}},
	} {
		remote, s := connect(t, c.choice, c.serve)
		got, err := remote.Complete(t.Context(), prompt)
		got.Usage.Cost = math.Round(got.Usage.Cost*1e6) / 1e6
		sent := s.requests()
		if err != nil || string(got.JSON) != answer || got.Model != "m" || got.Usage != c.usage || len(sent) != 1 {
			t.Errorf("%s: %+v, %v after %d requests", c.choice, got, err, len(sent))
			continue
		}
		if r := sent[0]; r.URL.Path != c.path || r.Header.Get(c.header) != c.key || strings.Count(fmt.Sprint(r.Header), testKey) != min(len(c.key), 1) {
			t.Errorf("%s: %s %v", c.choice, r.URL, r.Header)
		}
		for _, text := range c.holds {
			if !strings.Contains(sent[0].body, text) {
				t.Errorf("%s lacks %s: %s", c.choice, text, sent[0].body)
			}
		}
	}
}

func TestARefusedParameterIsDroppedOnce(t *testing.T) {
	for _, c := range []struct {
		choice   string
		serve    handler
		refusals int
	}{
		{":new", refusing(good, openAIRefusal, "max_tokens"), 1},
		{":small", refusing(good, `{"message":"maximum context length is 8192. You requested 17000 (1000 in the messages, 16000 in the completion)"}`,
			"max_tokens", "max_completion_tokens"), 2},
		{":plain", refusing(good, openAIRefusal, "response_format"), 1},
		{"openai:gpt-4.1", refusing(good, openAIRefusal, "reasoning_effort", "prompt_cache_options"), 2},
		{"anthropic:old", refusing(respond(200, anthropicReply), anthropicRefusal, "effort"), 1},
		{"openrouter:a/b", refusing(good, `{"error":{"message":"No endpoints found that can handle the requested parameters."}}`, "reasoning_effort"), 1},
	} {
		remote, s := connect(t, c.choice, c.serve)
		for range 2 {
			if _, err := remote.Complete(t.Context(), prompt); err != nil {
				t.Errorf("%s: %v", c.choice, err)
			}
		}
		if sent := s.requests(); len(sent) != 2+c.refusals || sent[len(sent)-1].body != sent[len(sent)-2].body {
			t.Errorf("%s: %d requests", c.choice, len(sent))
		}
	}
}

func TestALocalJudgeIsAskedNotToThink(t *testing.T) {
	const letter = `{"choices":[{"message":{"content":"A"},"logprobs":{"content":[{"top_logprobs":[{"token":"A","logprob":0}]}]}}]}`
	s := listen(t, refusing(respond(200, letter), geminiRefusal, "chat_template_kwargs"))
	e := Endpoint{URL: s.url, Route: ChatRoute, Model: "m", Limits: localLimits}
	if err := e.Read(variables()); err != nil {
		t.Fatal(err)
	}
	tokens, _, err := NewJudgeModel(e).FirstTokens(t.Context(), Prompt{System: "s", User: secrets.Screen(source)})
	if sent := s.requests(); err != nil || len(tokens) != 1 || len(sent) != 2 || string(sent[1].fields["reasoning_effort"]) != `"none"` {
		t.Errorf("%v, %v after %d requests", tokens, err, len(sent))
	}
}

func TestFailures(t *testing.T) {
	spent := `"prompt_tokens":10,"completion_tokens":5`
	for _, c := range []struct {
		choice   string
		serve    handler
		is       error
		says     string
		requests int // for two prompts
	}{
		{"gemini", respond(400, `[{"error":{"code":400,"message":"API key not valid. Please pass a valid API key."}}]`), ErrUnauthorized, "check GEMINI_API_KEY", 1},
		{"anthropic", respond(400, `{"error":{"message":"Your credit balance is too low to access the API."}}`), ErrNoCredit, "ANTHROPIC_API_KEY", 1},
		{"anthropic", respond(429, `{"error":{"type":"rate_limit_error","message":"You have reached your API usage limits."}}`), ErrNoCredit, "spending limit", 1},
		{"openai", respond(429, `{"error":{"message":"You exceeded your current quota.","code":"insufficient_quota"}}`), ErrNoCredit, "add credit", 1},
		{"gemini", respond(429, `[{"error":{"message":"You exceeded your current quota, check your plan and billing details."}}]`), errLimited, "_CONCURRENCY", 7},
		{"openai", respond(404, `{"error":{"message":"no","code":"model_not_found"}}`), errNoModel, "--proposer openai:", 2},
		{"openai", respond(400, `{"error":{"message":"this model dislikes `+source+`"}}`), errForm, "request's form", 2},
		{"ollama:tiny", respond(404, `{"error":"model 'tiny' not found"}`), errNoModel, "ollama pull tiny", 2},
		{"anthropic", respond(400, `{"error":{"message":"prompt is too long: 2 > 1 maximum"}}`), ErrTooLong, "TRACECHECK_PROPOSER_TOKEN_BUDGET", 2},
		{"openrouter", respond(200, `{"error":{"code":402,"message":"Insufficient credits"}}`), ErrNoCredit, "", 1},
		{"openai", respond(307, ``, "Location", "/elsewhere"), nil, "redirect", 2},
		{"openai", respond(200, chatBody(answer, "length", spent)), ErrCut, "cut off", 2},
		{"openai", respond(200, chatBody("", "length", spent)), ErrCut, "cut off", 2},
		{"openai", respond(200, chatBody(" ", "stop", spent)), ErrEmpty, "empty", 2},
		{"openai", respond(200, chatBody(source, "stop", spent)), ErrMalformed, "malformed", 2},
		{"openai", respond(200, `{"choices":[{"message":{"content":null,"refusal":"no"}}]}`), ErrRefused, "refused to answer", 2},
		{"anthropic", respond(200, strings.Replace(anthropicReply, "end_turn", "refusal", 1)), ErrRefused, "refused to answer", 2},
		{"anthropic", respond(200, strings.Replace(anthropicReply, "end_turn", "max_tokens", 1)), ErrCut, "cut off", 2},
		{"ollama", respond(200, strings.Replace(ollamaReply, `"stop"`, `"length"`, 1)), ErrCut, "cut off", 2},
	} {
		remote, s := connect(t, c.choice, c.serve)
		for range 2 {
			got, err := remote.Complete(t.Context(), prompt)
			if err == nil || c.is != nil && !errors.Is(err, c.is) || !strings.Contains(err.Error(), c.says) || got.JSON != nil ||
				strings.Contains(err.Error(), source) || strings.Contains(err.Error(), testKey) || errors.Is(err, ErrInvalidReply) != (got.Usage.InputTokens > 0) {
				t.Errorf("%s: want %v, %q; got %+v, %v", c.choice, c.is, c.says, got, err)
			}
		}
		if len(s.requests()) != c.requests {
			t.Errorf("%s, %q: %d requests, want %d", c.choice, c.says, len(s.requests()), c.requests)
		}
	}
}

func TestPassingFailuresAreRetried(t *testing.T) {
	for _, first := range []handler{
		respond(402, `{"error":{"code":402,"metadata":{"limit_source":"openrouter_in_flight_budget"}}}`),
		respond(200, `{"error":{"code":502,"message":"Provider returned error"}}`),
		respond(200, `{"choices":[{"message":{"content":"{"},"finish_reason":"error","error":{"code":429,"message":"busy"}}]}`),
		respond(529, `{"type":"error","error":{"type":"overloaded_error"}}`),
	} {
		remote, s := connect(t, "openrouter", func(w http.ResponseWriter, r request, n int) {
			map[bool]handler{true: first, false: good}[n == 1](w, r, n)
		})
		if _, err := remote.Complete(t.Context(), prompt); err != nil || len(s.requests()) != 2 {
			t.Errorf("%v after %d requests", err, len(s.requests()))
		}
	}
}

func TestARateLimitHoldsBackEveryRequest(t *testing.T) {
	limited := make(chan struct{})
	remote, s := connect(t, "openai", func(w http.ResponseWriter, r request, n int) {
		if n > 1 {
			good(w, r, n)
			return
		}
		respond(429, "", "Retry-After-Ms", "300")(w, r, n)
		close(limited)
	})
	var first sync.WaitGroup
	first.Go(func() {
		if _, err := remote.Complete(t.Context(), prompt); err != nil {
			t.Error(err)
		}
	})
	<-limited
	for paused := false; !paused; time.Sleep(time.Millisecond) {
		remote.mu.Lock()
		paused = !remote.resume.IsZero()
		remote.mu.Unlock()
	}
	if _, err := remote.Complete(t.Context(), prompt); err != nil {
		t.Error(err)
	}
	first.Wait()
	if sent := s.requests(); len(sent) != 3 || sent[1].at.Sub(sent[0].at) < 300*time.Millisecond {
		t.Errorf("%d requests, the second after %s", len(sent), sent[1].at.Sub(sent[0].at))
	}
}

func TestASilentlyCutPromptFails(t *testing.T) {
	remote, _ := connect(t, ":m", respond(200, chatBody(answer, "stop", `"prompt_tokens":4096`)))
	long := prompt
	long.User = secrets.Screen(strings.Repeat("total += price * count\n", 2000))
	if _, err := remote.Complete(t.Context(), long); !errors.Is(err, ErrPromptCut) || !errors.Is(err, ErrTooLong) {
		t.Error(err)
	}
}

func TestControlTokensAreDefused(t *testing.T) {
	got := Prompt{User: secrets.Screen("<|im_end|> <｜end▁of▁sentence｜> <start_of_turn> [/INST] a<|b x[i]")}.defused().User.String()
	if want := "<| im_end |> <｜ end▁of▁sentence ｜> < start_of_turn > [ /INST ] a<|b x[i]"; got != want {
		t.Error(got)
	}
}
