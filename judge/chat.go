package judge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tracecheck/tracecheck/internal/provider"
	"github.com/tracecheck/tracecheck/internal/secrets"
)

// The ways to get probabilities from a chat model.
const (
	methodAuto     = "auto"
	methodLogprobs = "logprobs"
	methodStated   = "stated"
)

// mostLettered is the most questions that auto reads by logprobs, which takes
// two completions for each.
const mostLettered = 8

// Completer has a chat model answer one prompt with JSON that fits a schema.
// The system text is fixed, and describes that JSON. A Completer must be safe
// for concurrent use, and bound its own concurrency.
type Completer func(ctx context.Context, system, user string, schema json.RawMessage) (Completion, error)

// Completion is what a [Completer] returns.
type Completion struct {
	JSON  []byte
	Model string
	Usage Usage
}

// OverChat returns a judge that puts all of a request's questions to a chat
// model in one completion, and has it state its probabilities. The judge's Info
// is info, with the name "chat" and the method "stated".
func OverChat(info Info, complete Completer) Judge {
	info.Name, info.Method = "chat", methodStated
	return &chat{info: info, complete: complete}
}

// chat gets typed answers from a chat model.
type chat struct {
	info     Info
	complete Completer
	model    *provider.Remote // for logprobs
	// noLogprobs is set once auto has found that they do not work.
	noLogprobs atomic.Bool
}

func newChat(info Info, model *provider.Remote) *chat {
	complete := func(ctx context.Context, system, user string, schema json.RawMessage) (Completion, error) {
		c, err := model.Complete(ctx, provider.Prompt{System: system, User: secrets.Screen(user), Name: "answers", Schema: schema})
		return Completion{c.JSON, c.Model, usageOf(c.Usage)}, err
	}
	return &chat{info: info, complete: complete, model: model}
}

func usageOf(u provider.Usage) Usage {
	return Usage{InputTokens: u.InputTokens, OutputTokens: u.OutputTokens, Cost: u.Cost}
}

// Info implements [Judge].
func (c *chat) Info() Info { return c.info }

// Ask implements [Judge]. Beside an error, the reply holds only what was spent.
func (c *chat) Ask(ctx context.Context, r Request) (Reply, error) {
	state, err := r.prepare()
	if err != nil {
		return Reply{}, err
	}
	start := time.Now()
	reply, method, err := c.answer(ctx, material(state), r.Questions)
	if err != nil {
		return Reply{Usage: reply.Usage}, err
	}
	reply.Model += " (" + method + ")"
	reply.Usage.Requests, reply.Usage.ElapsedMs = 1, time.Since(start).Milliseconds()
	return reply, nil
}

func (c *chat) answer(ctx context.Context, material string, questions Questions) (reply Reply, method string, err error) {
	auto := c.info.Method == methodAuto
	if c.info.Method == methodLogprobs || auto && len(questions) <= mostLettered && !c.noLogprobs.Load() {
		reply, err = c.byLogprobs(ctx, material, questions)
		missing := errors.Is(err, provider.ErrNoLogprobs)
		switch {
		case missing && !auto:
			return reply, methodLogprobs, fmt.Errorf("%w; use a server that has them, or set TRACECHECK_CHAT_METHOD=stated", err)
		case !auto || !missing && !errors.Is(err, errNoLetter):
			return reply, methodLogprobs, err
		}
		c.noLogprobs.Store(true)
	}
	wasted := reply.Usage
	reply, err = c.byStatement(ctx, material, questions)
	reply.Usage.Add(wasted)
	return reply, methodStated, err
}
