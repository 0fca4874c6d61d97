package judge

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/provider"
	"github.com/tracecheck/tracecheck/internal/secrets"
)

// leastLetterMass is the share of the first token's probability that must fall
// on the options' letters for the model to have answered at all.
const leastLetterMass = 0.5

var errNoLetter = fmt.Errorf("%w: the model did not answer with an option's letter; use a larger instruct model, "+
	"turn its thinking off, or set TRACECHECK_CHAT_METHOD=stated", ErrInvalidReply)

// byLogprobs reads the probability of each option's letter as the first token.
// It averages two opposite orders, which cancels a lean to early letters. The
// completions go in turn and begin alike, so that a server's prefix cache reads
// the state only once.
func (c *chat) byLogprobs(ctx context.Context, material string, questions Questions) (Reply, error) {
	reply := Reply{Answers: map[string]Answer{}}
	read := func(q Question, options []Option) ([]float64, error) {
		tokens, spent, err := c.model.FirstTokens(ctx, provider.Prompt{System: letterSystem, User: secrets.Screen(material + q.lettered(options))})
		reply.Model = spent.Model
		reply.Usage.Add(usageOf(spent.Usage))
		if errors.Is(err, provider.ErrPromptCut) {
			reply.Truncated = true
		} else if err != nil {
			return nil, err
		}
		probabilities, ok := letterProbabilities(tokens, len(options))
		if !ok {
			return nil, errNoLetter
		}
		return probabilities, nil
	}
	for _, q := range questions {
		forward, err := read(q, q.Options)
		if err != nil {
			return reply, err
		}
		reversed := slices.Clone(q.Options)
		slices.Reverse(reversed)
		backward, err := read(q, reversed)
		if err != nil {
			return reply, err
		}
		for i := range forward {
			forward[i] = (forward[i] + backward[len(backward)-1-i]) / 2
		}
		reply.Answers[q.ID] = q.Answer(forward...)
	}
	return reply, nil
}

// letterProbabilities adds up the spellings of each of the first n letters and
// normalises them. A letter that is not listed is unknown rather than zero: it
// gets an even share of what is left, but no more than the last token listed.
func letterProbabilities(top []provider.Token, n int) (probabilities []float64, ok bool) {
	probabilities = make([]float64, n)
	listed, onLetters, last := 0.0, 0.0, 1.0
	for _, t := range top {
		p := math.Exp(t.LogProb)
		listed, last = listed+p, min(last, p)
		if s := strings.ToUpper(strings.Trim(t.Text, " \t\n().*▁Ġ")); len(s) == 1 && s[0] >= 'A' && int(s[0]-'A') < n {
			probabilities[s[0]-'A'] += p
			onLetters += p
		}
	}
	// More than all the probability means that these are not logprobs.
	if onLetters < leastLetterMass || listed > 1.1 {
		return nil, false
	}
	unlisted := 0.0
	for _, p := range probabilities {
		if p == 0 {
			unlisted++
		}
	}
	for i, p := range probabilities {
		if p == 0 {
			probabilities[i] = min(last, max(1-listed, 0)/unlisted)
		}
	}
	return normalise(probabilities), true
}

// normalise scales weights, whose sum is positive, to sum to 1.
func normalise(weights []float64) []float64 {
	sum := 0.0
	for _, w := range weights {
		sum += w
	}
	for i := range weights {
		weights[i] /= sum
	}
	return weights
}
