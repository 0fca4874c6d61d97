// Package judge puts typed questions to a model and returns probabilities.
//
// A [Request] pairs one state, the material to judge, with questions of three
// types: a [Choice] among labels, a yes-or-no [Noul], and a [Score] on ordered
// levels. [Select] returns the [Judge] that the environment names: Jev on
// TypeSafe or OpenRouter, another server of the same /v1/systemone protocol,
// or an OpenAI-compatible chat endpoint. [OverChat] makes one of any chat model.
//
// A reply holds a valid answer to every question, or else Ask fails. No error
// repeats a key or a response body, since a body can echo the state.
package judge

import (
	"context"

	"github.com/tracecheck/tracecheck/internal/provider"
)

// Judge answers questions. It is safe for concurrent use and bounds its own
// concurrency.
type Judge interface {
	// Ask answers every question or fails. After [ErrUnauthorized] or
	// [ErrNoCredit], every later call fails at once and sends nothing.
	Ask(context.Context, Request) (Reply, error)
	Info() Info
}

// Failures that a caller can act on, for use with [errors.Is].
var (
	// ErrTooLong means that the state does not fit beside even one question.
	ErrTooLong = provider.ErrTooLong
	// ErrBlocked means that a firewall refused this content. Others may pass.
	ErrBlocked = provider.ErrBlocked
	// ErrUnauthorized means that the key is wrong or missing.
	ErrUnauthorized = provider.ErrUnauthorized
	// ErrNoCredit means that the account cannot pay.
	ErrNoCredit = provider.ErrNoCredit
	// ErrInvalidReply means that the reply does not answer the questions.
	ErrInvalidReply = provider.ErrInvalidReply
)

// Info describes a judge before anything is asked. It never changes.
type Info struct {
	Name     string `json:"name"` // jev or chat
	Endpoint string `json:"endpoint"`
	Model    string `json:"model"` // as requested; [Reply] has the one that answered
	// Method is how answers are obtained: systemone, or for a chat judge
	// logprobs, stated, or auto (the first of those two that works).
	Method string `json:"method"`
	// TokenBudget is the most tokens, by [Estimate], that a request should hold.
	TokenBudget int `json:"tokenBudget"`
	Concurrency int `json:"concurrency"`
	// DollarsPerMillion is the price of input tokens, or 0 if free or unknown.
	DollarsPerMillion float64 `json:"dollarsPerMillion,omitempty"`
}

// Request is one state and the questions about it.
type Request struct {
	// State is sent as JSON. Use a struct: the order of keys can sway a judge.
	State     any       `json:"state"`
	Questions Questions `json:"questions"`
}

// Reply holds an answer for each question, by id.
type Reply struct {
	// Model is the model that answered. A chat judge appends its method, as in
	// "llama (logprobs)", because the two methods are not comparable.
	Model   string            `json:"model"`
	Answers map[string]Answer `json:"answers"`
	Usage   Usage             `json:"usage"`
	// Truncated reports that the server cut the state before answering, so the
	// answers rest on part of the evidence.
	Truncated bool `json:"truncated,omitempty"`
}

// Usage is what answers cost.
type Usage struct {
	InputTokens  int `json:"inputTokens"`
	OutputTokens int `json:"outputTokens"`
	// Requests counts those that were answered, so not retries. A chat judge
	// counts one for each Ask, however many completions that takes.
	Requests  int   `json:"requests"`
	ElapsedMs int64 `json:"elapsedMs"`
	// Cost is in dollars, as billed or else from the list price.
	Cost float64 `json:"cost,omitempty"`
}

// Add adds v to u.
func (u *Usage) Add(v Usage) {
	u.InputTokens += v.InputTokens
	u.OutputTokens += v.OutputTokens
	u.Requests += v.Requests
	u.ElapsedMs += v.ElapsedMs
	u.Cost += v.Cost
}

// Cache keeps replies between runs, under keys that its callers derive from
// the judge's [Info] and all that they ask. It must be safe for concurrent use.
type Cache interface {
	Get(key string) (Reply, bool)
	Put(key string, reply Reply)
}
