package judge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/internal/provider"
)

// byStatement has the model write its probabilities, all in one completion
// unless they do not fit beside the material. Then the halves go in turn, so
// material that can never fit is soon found out.
func (c *chat) byStatement(ctx context.Context, material string, questions Questions) (Reply, error) {
	reply, err := c.stateOnce(ctx, material, questions)
	if !errors.Is(err, ErrTooLong) || errors.Is(err, provider.ErrPromptCut) || len(questions) == 1 {
		return reply, err
	}
	reply.Answers = map[string]Answer{}
	for half := range slices.Chunk(questions, (len(questions)+1)/2) {
		part, err := c.byStatement(ctx, material, half)
		reply.Usage.Add(part.Usage)
		if err != nil {
			return reply, err
		}
		reply.Model, reply.Truncated = part.Model, reply.Truncated || part.Truncated
		maps.Copy(reply.Answers, part.Answers)
	}
	return reply, nil
}

func (c *chat) stateOnce(ctx context.Context, material string, questions Questions) (Reply, error) {
	completion, err := c.complete(ctx, statedSystem, material+questions.numbered(), json.RawMessage(statedSchema))
	reply := Reply{Model: cmp.Or(completion.Model, c.info.Model), Usage: completion.Usage}
	reply.Truncated = errors.Is(err, provider.ErrPromptCut) && completion.JSON != nil
	if err != nil && !reply.Truncated {
		return reply, err
	}
	if reply.Answers, err = readStated(completion.JSON, questions); err != nil {
		return reply, fmt.Errorf("%w: %w; use a larger instruct model, on a server that enforces a JSON schema", ErrInvalidReply, err)
	}
	return reply, nil
}

// readStated reads an answer to each question. Its errors quote nothing of data.
func readStated(data []byte, questions Questions) (map[string]Answer, error) {
	var wire struct {
		Answers []struct {
			// Where no schema is enforced, models mix numbers and strings.
			Question, Option any
			Probability      *float64
		}
	}
	if json.Unmarshal(data, &wire) != nil {
		return nil, errors.New("it is not a list of answers")
	}
	stated := make([]map[int]float64, len(questions)) // by question, then option
	for _, entry := range wire.Answers {
		n, _ := strconv.Atoi(fmt.Sprint(entry.Question))
		if n < 1 || n > len(questions) {
			return nil, errors.New("it answers a question that was not asked")
		}
		option := questions[n-1].optionCalled(fmt.Sprint(entry.Option))
		if option < 0 || !within(entry.Probability, 1) {
			return nil, fmt.Errorf("an answer to question %d lacks an offered option or a probability from 0 to 1", n)
		}
		if earlier, again := stated[n-1][option]; again && earlier != *entry.Probability {
			return nil, fmt.Errorf("question %d has two probabilities for one option", n)
		}
		if stated[n-1] == nil {
			stated[n-1] = map[int]float64{}
		}
		stated[n-1][option] = *entry.Probability
	}
	answers := make(map[string]Answer, len(questions))
	for i, q := range questions {
		weights := shareOut(stated[i], len(q.Options))
		if stated[i] == nil || slices.Max(weights) == 0 { // or the first option would win
			return nil, fmt.Errorf("question %d has no answer", i+1)
		}
		answers[q.ID] = q.Answer(normalise(weights)...)
	}
	return answers, nil
}

// optionCalled returns the index of the option that a model means, or -1.
func (q Question) optionCalled(name string) int {
	if exact := slices.IndexFunc(q.Options, func(o Option) bool { return q.label(o) == name }); exact >= 0 {
		return exact
	}
	name = strings.TrimSpace(name)
	return slices.IndexFunc(q.Options, func(o Option) bool {
		return strings.EqualFold(name, q.label(o)) || strings.EqualFold(name, o.Label) || strings.EqualFold(name, q.wording(o))
	})
}

// shareOut gives the options that were left out even shares of the rest.
func shareOut(stated map[int]float64, options int) []float64 {
	rest := 1.0
	for i := range options {
		rest -= stated[i]
	}
	weights := slices.Repeat([]float64{max(rest, 0) / float64(max(options-len(stated), 1))}, options)
	for i, p := range stated {
		weights[i] = p
	}
	return weights
}
