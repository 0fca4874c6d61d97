// Package provider sends prompts to models, for the judge and the proposer.
//
// A [Client] posts to one [Endpoint], with retries. A [Chat] is a model that
// answers a prompt with JSON, over such a client or through an agent's CLI;
// [SelectChat] returns the one that the user chose. No error repeats a key or a
// response body, since a body can echo the code.
package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"sync"
	"time"

	"github.com/tracecheck/tracecheck/internal/secrets"
)

// Chat is a model that answers one prompt with JSON. It is safe for concurrent
// use and bounds its own concurrency.
type Chat interface {
	// Complete returns what was spent even beside an error. After
	// [ErrUnauthorized] or [ErrNoCredit], every later call fails at once.
	Complete(context.Context, Prompt) (Completion, error)
	Info() Info
}

// Prompt is one question to a [Chat].
type Prompt struct {
	// System is fixed text, which a provider may cache. It must describe the
	// reply's shape, because not every server enforces Schema.
	System string
	User   secrets.Text
	// Name names Schema, in letters, digits and underscores.
	Name string
	// Schema has an object at its root, every property required, no additional
	// properties, and no bounds on numbers or lengths.
	Schema json.RawMessage
}

// Tokens estimates the prompt's size, at three bytes a token.
func (p Prompt) Tokens() int { return (len(p.System) + p.User.Len() + len(p.Schema)) / BytesPerToken }

// BytesPerToken is what every estimate of tokens assumes.
const BytesPerToken = 3

// Completion is a model's answer.
type Completion struct {
	// JSON is one valid object, with the first property that the schema
	// requires. Nothing else has been checked.
	JSON  []byte
	Model string
	Usage Usage
}

// Usage is what a completion cost.
type Usage struct {
	InputTokens, OutputTokens int
	// Cost is in dollars: as billed, or else from the list price, or else 0.
	Cost float64
}

// Info describes a model before anything is sent. It never changes.
type Info struct {
	Name, Model, Endpoint string
	// Destination tells people where code goes.
	Destination string
	// TokenBudget is the most that a prompt should hold, by [Prompt.Tokens].
	TokenBudget, Concurrency int
	Timeout                  time.Duration
	Price                    Price
}

// Price is in dollars for a million tokens, and zero if unknown or free.
type Price struct{ Input, Output float64 }

// Failures that a caller can act on, for use with [errors.Is].
var (
	ErrTooLong      = errors.New("the evidence is too long for the model")
	ErrBlocked      = errors.New("a firewall in front of the model blocked the request")
	ErrUnauthorized = errors.New("the API key was refused")
	ErrNoCredit     = errors.New("the account has no credit")
	ErrNoLogprobs   = errors.New("the chat endpoint gives no logprobs")
	ErrInvalidReply = errors.New("the model's reply is invalid")

	// ErrPromptCut is an [ErrTooLong] that the server hid, by answering from a
	// part of the prompt. The [Completion] beside it holds that answer.
	ErrPromptCut = fmt.Errorf("%w: the server cut it", ErrTooLong)

	// Each of these is also an [ErrInvalidReply].
	ErrCut       = fmt.Errorf("%w: it was cut off", ErrInvalidReply)
	ErrEmpty     = fmt.Errorf("%w: it is empty", ErrInvalidReply)
	ErrRefused   = fmt.Errorf("%w: the model refused to answer", ErrInvalidReply)
	ErrMalformed = fmt.Errorf("%w: it is malformed", ErrInvalidReply)
)

// worded is one of the failures above, in words that fit the occasion.
type worded struct {
	kind error
	text string
}

func (w *worded) Error() string { return w.text }
func (w *worded) Unwrap() error { return w.kind }

func fail(kind error, format string, args ...any) error {
	return &worded{kind, fmt.Sprintf(format, args...)}
}

// controlToken matches the markers with which chat templates open and close a
// turn. Some servers honour them inside a message.
var controlToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(<[|｜])([\pL\pN_▁]+)([|｜]>)|(<)((?:start|end)_of_turn)(>)|(\[)(/?INST|/?SYSTEM_PROMPT)(\])`)
})

// defused returns p with no control token left whole.
func (p Prompt) defused() Prompt {
	const spaced = "$1$4$7 $2$5$8 $3$6$9"
	p.System = controlToken().ReplaceAllString(p.System, spaced)
	if user := controlToken().ReplaceAllString(p.User.String(), spaced); user != p.User.String() {
		p.User = secrets.Screen(user)
	}
	return p
}
