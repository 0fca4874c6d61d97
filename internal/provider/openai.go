package provider

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"

	openai "github.com/sashabaranov/go-openai"
)

// ChatRoute is where an OpenAI-compatible server answers, under its base URL.
const ChatRoute = "/chat/completions"

// unroutable is OpenRouter's answer when no provider takes every parameter.
const unroutable = "can handle the requested parameters"

var (
	capSigns = []string{"max_tokens", "max_completion_tokens", "max_output_tokens", "maxoutputtokens", "in the completion"}

	maxTokens           = &parameter{signs: capSigns, isCap: true}
	maxCompletionTokens = &parameter{signs: capSigns, isCap: true}
	reasoningEffort     = &parameter{signs: []string{"reasoning_effort", "reasoning effort", "reasoning.effort", "think", unroutable}}
	templateArguments   = &parameter{signs: []string{"chat_template_kwargs"}}
	cacheOptions        = &parameter{signs: []string{"prompt_cache_options"}}
	requireParameters   = &parameter{signs: []string{unroutable}}
	responseFormat      = &parameter{signs: []string{"response_format", "json_schema", "response_schema", "structured output"}}
	temperature         = &parameter{signs: []string{"temperature"}}
)

// completions is OpenAI's chat protocol, as one kind of server speaks it. It
// takes go-openai's types and not its client, which refuses parameters by a
// list of models and quotes bodies in its errors.
type completions struct {
	effort     string // reasoning_effort, if any
	isOpenAI   bool
	isRouter   bool
	noThinking bool // by the switch of llama.cpp and vLLM
	firstToken bool // ask for one token and its rivals, in place of JSON
}

type completionRequest struct {
	openai.ChatCompletionRequest
	CacheOptions *cacheMode `json:"prompt_cache_options,omitempty"`
	Provider     *routing   `json:"provider,omitempty"`
}

type cacheMode struct {
	Mode string `json:"mode"`
}

type routing struct {
	RequireParameters bool `json:"require_parameters"`
}

func (d completions) request(e *Endpoint, p Prompt, use func(*parameter) bool) any {
	var r completionRequest
	r.Model = e.Model
	r.Messages = []openai.ChatCompletionMessage{
		{Role: openai.ChatMessageRoleSystem, Content: p.System},
		{Role: openai.ChatMessageRoleUser, Content: p.User.String()},
	}
	most := outputCap
	if d.firstToken {
		const topLogprobs = 20 // the most that hosted endpoints give
		most, r.LogProbs, r.TopLogProbs = 1, true, topLogprobs
		if use(temperature) {
			r.Temperature = 1 // some servers scale logprobs by it
		}
	}
	switch {
	case !d.isOpenAI && use(maxTokens):
		r.MaxTokens = most //nolint:staticcheck // the only name that some servers read
	case d.firstToken || use(maxCompletionTokens):
		r.MaxCompletionTokens = most
	}
	if d.noThinking && use(templateArguments) {
		r.ChatTemplateKwargs = map[string]any{"enable_thinking": false}
	}
	if d.effort != "" && use(reasoningEffort) {
		r.ReasoningEffort = d.effort
	}
	if d.isOpenAI && use(cacheOptions) {
		// OpenAI would charge a quarter more to cache each diff, which is sent once.
		r.CacheOptions = &cacheMode{"explicit"}
	}
	if d.isRouter && use(requireParameters) {
		r.Provider = &routing{RequireParameters: true}
	}
	if p.Schema != nil && use(responseFormat) {
		r.ResponseFormat = &openai.ChatCompletionResponseFormat{
			Type:       openai.ChatCompletionResponseFormatTypeJSONSchema,
			JSONSchema: &openai.ChatCompletionResponseFormatJSONSchema{Name: cmp.Or(p.Name, "reply"), Strict: true, Schema: p.Schema},
		}
	}
	return r
}

type completionResponse struct {
	Model   string
	Choices []openai.ChatCompletionChoice
	Usage   struct {
		Prompt     int32 `json:"prompt_tokens"`
		Completion int32 `json:"completion_tokens"`
		Total      int32 `json:"total_tokens"`
		Details    struct {
			Read    int32 `json:"cached_tokens"`
			Written int32 `json:"cache_write_tokens"`
		} `json:"prompt_tokens_details"`
		Cost any // OpenRouter's is a number
	}
}

func (completions) read(data []byte) (reply, bool) {
	var wire completionResponse
	if json.Unmarshal(data, &wire) != nil || len(wire.Choices) == 0 {
		return reply{}, false
	}
	choice, usage := wire.Choices[0], wire.Usage
	r := reply{
		text: choice.Message.Content, model: wire.Model,
		cut:     choice.FinishReason == openai.FinishReasonLength,
		refused: choice.Message.Refusal != "" || words(choice.FinishReason).has(string(openai.FinishReasonContentFilter)),
		input:   int(usage.Prompt), cacheRead: int(usage.Details.Read), cacheWritten: int(usage.Details.Written),
		output: int(usage.Completion),
	}
	if usage.Prompt > 0 { // Gemini counts its thinking in the total alone
		r.output = max(r.output, int(usage.Total)-r.input)
	}
	for _, part := range choice.Message.MultiContent {
		r.text += part.Text
	}
	if cost, ok := usage.Cost.(float64); ok {
		r.billed = &cost
	}
	return r, true
}

// NewJudgeModel returns the model at an OpenAI-compatible endpoint, set up to
// judge: a local one is asked not to think, since it has many questions ahead.
func NewJudgeModel(e Endpoint) *Remote {
	protocol := completions{noThinking: e.Local}
	if e.Local {
		protocol.effort = "none" // Ollama's switch
	}
	c := newRemote(compatible, e, protocol, rates{})
	c.mayCut = true
	return c
}

// Token is one way in which a reply could begin.
type Token struct {
	Text    string
	LogProb float64
}

// FirstTokens returns the likeliest first tokens of the answer to p, or
// [ErrNoLogprobs]. They may come beside [ErrPromptCut].
func (c *Remote) FirstTokens(ctx context.Context, p Prompt) ([]Token, Completion, error) {
	protocol, ok := c.protocol.(completions)
	if !ok {
		return nil, Completion{}, ErrNoLogprobs
	}
	p, protocol.firstToken = p.defused(), true
	data, err := c.exchange(ctx, p, protocol)
	if r, ok := errors.AsType[*rejection](err); ok && r.status/100 == 4 && r.said.has("logprobs", "output limit") {
		err = fmt.Errorf("%w (HTTP %d from %s)", ErrNoLogprobs, r.status, c.URL)
	}
	if err != nil {
		return nil, Completion{}, err
	}
	r, ok := protocol.read(data)
	if !ok {
		return nil, Completion{}, c.Invalid("it is not a chat completion")
	}
	completion, _ := r.completion(p, &c.Endpoint, c.rates) // one token is no JSON
	var wire completionResponse
	_ = json.Unmarshal(data, &wire) // it has been read once already
	logprobs := wire.Choices[0].LogProbs
	if logprobs == nil || len(logprobs.Content) == 0 || len(logprobs.Content[0].TopLogProbs) == 0 {
		return nil, completion, ErrNoLogprobs
	}
	var tokens []Token
	for _, t := range logprobs.Content[0].TopLogProbs {
		tokens = append(tokens, Token{t.Token, t.LogProb})
	}
	if r.promptWasCut(p) {
		err = c.promptCut(r)
	}
	return tokens, completion, err
}
