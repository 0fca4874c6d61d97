package provider

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
)

// outputCap leaves room for thinking, which counts against it.
const outputCap = 16_000

// Remote is a [Chat] behind an HTTP API.
//
// Servers differ in the parameters that they take, and change with each model.
// So Remote keeps no list of models: when a refusal names a parameter that it
// can do without, it sends the request again without, and remembers.
type Remote struct {
	*Client
	info     Info
	rates    rates
	protocol protocol
	// mayCut is set for a server that may cut a long prompt and not say so.
	mayCut bool

	learnt  sync.Mutex
	refused map[*parameter]bool
}

// protocol is one API's wire format.
type protocol interface {
	// request returns the body for p. It has an optional parameter only if use
	// allows it.
	request(e *Endpoint, p Prompt, use func(*parameter) bool) any
	read(data []byte) (r reply, ok bool)
}

// parameter is a part of a request that a server may not know.
type parameter struct {
	// signs are what a refusal of it says, in lower case.
	signs []string
	// isCap marks a limit on output, which can itself make a request too long.
	isCap bool
}

// Info implements [Chat].
func (c *Remote) Info() Info { return c.info }

// Complete implements [Chat].
func (c *Remote) Complete(ctx context.Context, p Prompt) (Completion, error) {
	p = p.defused()
	data, err := c.exchange(ctx, p, c.protocol)
	if err != nil {
		return Completion{}, err
	}
	r, ok := c.protocol.read(data)
	if !ok {
		return Completion{}, c.Invalid("it is not a chat completion")
	}
	completion, err := r.completion(p, &c.Endpoint, c.rates)
	if c.mayCut && r.promptWasCut(p) {
		err = c.promptCut(r)
	}
	return completion, err
}

func (c *Remote) promptCut(r reply) error {
	return fail(ErrPromptCut, "the evidence is too long for the %s, whose server read only %d tokens of it; give the model a larger context, or set %s to what it takes",
		c.Role, r.input, c.Variables.Budget)
}

// exchange posts p, again for each parameter that is refused.
func (c *Remote) exchange(ctx context.Context, p Prompt, protocol protocol) ([]byte, error) {
	if err := c.Fits(p.Tokens()); err != nil {
		return nil, err
	}
	release, err := c.Acquire(ctx)
	if err != nil {
		return nil, err
	}
	defer release()
	for {
		c.learnt.Lock()
		refused := maps.Clone(c.refused)
		c.learnt.Unlock()
		var sent []*parameter
		body, err := json.Marshal(protocol.request(&c.Endpoint, p, func(optional *parameter) bool {
			if !refused[optional] {
				sent = append(sent, optional)
			}
			return !refused[optional]
		}))
		if err != nil {
			return nil, err
		}
		data, err := c.post(ctx, body)
		if !c.learn(err, sent) {
			return data, err
		}
	}
}

// learn reports whether err refuses one of the parameters that were sent.
func (c *Remote) learn(err error, sent []*parameter) bool {
	r, ok := errors.AsType[*rejection](err)
	if !ok || !slices.Contains([]int{http.StatusBadRequest, http.StatusNotFound, http.StatusUnprocessableEntity}, r.status) {
		return false
	}
	at := slices.IndexFunc(sent, func(p *parameter) bool { return r.said.has(p.signs...) && (p.isCap || !errors.Is(err, ErrTooLong)) })
	if at < 0 {
		return false
	}
	c.learnt.Lock()
	defer c.learnt.Unlock()
	c.refused[sent[at]] = true
	return true
}

func newRemote(name string, e Endpoint, protocol protocol, rates rates) *Remote {
	info := Info{
		Name: name, Model: e.Model, Endpoint: e.URL, Destination: e.URL,
		TokenBudget: e.TokenBudget, Concurrency: e.Concurrency, Timeout: e.Timeout, Price: rates.price(),
	}
	return &Remote{Client: NewClient(e), info: info, rates: rates, protocol: protocol, refused: map[*parameter]bool{}}
}
