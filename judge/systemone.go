package judge

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/tracecheck/tracecheck/internal/provider"
	"github.com/tracecheck/tracecheck/internal/secrets"
)

// systemOne speaks POST /v1/systemone, to Jev or to a server like it.
type systemOne struct {
	*provider.Client
	info Info
}

// Info implements [Judge].
func (s systemOne) Info() Info { return s.info }

func (s systemOne) fits(r Request) error {
	tokens, _ := Estimate(r)
	return s.Fits(tokens)
}

// Ask implements [Judge].
func (s systemOne) Ask(ctx context.Context, r Request) (Reply, error) {
	state, err := r.prepare()
	if err != nil {
		return Reply{}, err
	}
	if err := s.fits(Request{state, r.Questions[:1]}); err != nil {
		return Reply{}, err
	}
	release, err := s.Acquire(ctx)
	if err != nil {
		return Reply{}, err
	}
	defer release()

	start := time.Now()
	reply := Reply{Answers: map[string]Answer{}}
	if err := s.answer(ctx, Request{state, r.Questions}, &reply); err != nil {
		return Reply{}, err
	}
	reply.Usage.ElapsedMs = time.Since(start).Milliseconds()
	return reply, nil
}

// prepare checks a request and encodes its state.
func (r Request) prepare() (json.RawMessage, error) {
	state, err := encode(r.State)
	if err != nil || !strings.ContainsRune(`"{[`, rune(state[0])) {
		return nil, errors.New("a request's state must be a JSON string, object or array")
	}
	return state, r.Questions.check()
}

// answer adds r's answers to reply, halving the questions until they fit. The
// halves go in turn, so a state that can never fit is soon found out.
func (s systemOne) answer(ctx context.Context, r Request, reply *Reply) error {
	if len(r.Questions) <= maxQuestions {
		err := s.send(ctx, r, reply)
		if !errors.Is(err, ErrTooLong) || len(r.Questions) == 1 {
			return err
		}
	}
	for half := range slices.Chunk(r.Questions, (len(r.Questions)+1)/2) {
		if err := s.answer(ctx, Request{r.State, half}, reply); err != nil {
			return err
		}
	}
	return nil
}

func (s systemOne) send(ctx context.Context, r Request, reply *Reply) error {
	if err := s.fits(r); err != nil {
		return err
	}
	body, err := encode(object{{"model", s.info.Model}, {"state", r.State}, {"questions", r.Questions}})
	if err != nil {
		return err
	}
	data, err := s.Post(ctx, secrets.JSON(body))
	if err != nil {
		return err
	}
	part, err := parseReply(data, r, s.info.DollarsPerMillion)
	if err != nil {
		return s.Invalid(err.Error())
	}
	reply.Model = part.Model
	reply.Truncated = reply.Truncated || part.Truncated
	reply.Usage.Add(part.Usage)
	maps.Copy(reply.Answers, part.Answers)
	return nil
}

// parseReply reads the answers to r, ignoring fields and answers that it did
// not ask for. Its errors quote nothing of data.
func parseReply(data []byte, r Request, dollarsPerMillion float64) (Reply, error) {
	var wire struct {
		Model   string                     `json:"model"`
		Answers map[string]json.RawMessage `json:"answers"`
		Usage   struct {
			InputTokens  *uint32  `json:"input_tokens"`
			OutputTokens uint32   `json:"output_tokens"`
			Cost         *float64 `json:"cost"`
			Truncated    any      `json:"truncated"`
		} `json:"usage"`
	}
	if json.Unmarshal(data, &wire) != nil {
		return Reply{}, errors.New("it is not JSON of the expected shape")
	}
	if wire.Model == "" || len(wire.Model) > maxModelName {
		return Reply{}, errors.New("it names no model")
	}
	reply := Reply{
		Model:     wire.Model,
		Answers:   make(map[string]Answer, len(r.Questions)),
		Usage:     Usage{OutputTokens: int(wire.Usage.OutputTokens), Requests: 1},
		Truncated: wire.Usage.Truncated != nil && wire.Usage.Truncated != false && wire.Usage.Truncated != 0.0,
	}
	isJev := strings.HasPrefix(path.Base(wire.Model), "jev-")
	for _, q := range r.Questions {
		a, err := parseAnswer(wire.Answers[q.ID])
		if err == nil {
			a, err = q.accept(a, !isJev)
		}
		if err != nil {
			return Reply{}, fmt.Errorf("the answer to %s %w", q.ID, err)
		}
		reply.Answers[q.ID] = a
	}

	// A missing count is not a free request.
	if wire.Usage.InputTokens != nil {
		reply.Usage.InputTokens = int(*wire.Usage.InputTokens)
	} else {
		reply.Usage.InputTokens, _ = Estimate(r)
	}
	reply.Usage.Cost = float64(reply.Usage.InputTokens) * dollarsPerMillion / 1e6
	if cost := wire.Usage.Cost; cost != nil && *cost >= 0 {
		reply.Usage.Cost = *cost
	}
	return reply, nil
}

const maxModelName = 300

func parseAnswer(data json.RawMessage) (Answer, error) {
	if data == nil {
		return Answer{}, errors.New("is missing")
	}
	var wire struct {
		Answer
		Probabilities map[string]*float64 `json:"probabilities"` // so that null is not read as 0
	}
	if json.Unmarshal(data, &wire) != nil {
		return Answer{}, errors.New("has a field of the wrong type")
	}
	if wire.Probabilities != nil {
		wire.Answer.Probabilities = make(map[string]float64, len(wire.Probabilities))
	}
	for label, p := range wire.Probabilities {
		if p == nil {
			return Answer{}, errors.New("has a null probability")
		}
		wire.Answer.Probabilities[label] = *p
	}
	return wire.Answer, nil
}
