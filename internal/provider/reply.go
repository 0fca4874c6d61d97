package provider

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"
)

// reply is a model's answer in any protocol, before its JSON is looked for.
type reply struct {
	text, model  string
	cut, refused bool
	// input counts every token of the prompt, those read from a cache or
	// written to one included.
	input, cacheRead, cacheWritten, output int
	billed                                 *float64
}

const maxModelName = 300

// completion gives r's JSON and cost, or says why it holds no answer to p.
func (r reply) completion(p Prompt, e *Endpoint, rates rates) (Completion, error) {
	c := Completion{Model: cmp.Or(r.model, e.Model), Usage: r.usage(p, rates)}
	if len(c.Model) > maxModelName {
		c.Model = e.Model
	}
	var err error
	switch {
	case r.refused:
		err = ErrRefused
	case r.cut:
		err = ErrCut
	default:
		c.JSON, err = findJSON(r.text, requiredBy(p.Schema))
	}
	switch {
	case errors.Is(err, ErrRefused):
		err = fail(err, "the %s's model refused to answer; try another model", e.Role)
	case errors.Is(err, ErrCut):
		err = fail(err, "the %s's reply was cut off before its end; lower %s so that a request asks for less, or use a model that thinks less",
			e.Role, e.Variables.Budget)
	case errors.Is(err, ErrEmpty):
		err = fail(err, "the %s's reply is empty; try again, or try another model", e.Role)
	case err != nil:
		err = fail(err, "the %s's reply is malformed: it is not the JSON that was asked for; use a larger model, or a server that enforces a JSON schema", e.Role)
	}
	return c, err
}

// usage estimates a count that is missing, since the request was not free.
func (r reply) usage(p Prompt, rates rates) Usage {
	u := Usage{InputTokens: cmp.Or(max(r.input, 0), p.Tokens()), OutputTokens: cmp.Or(max(r.output, 0), len(r.text)/BytesPerToken)}
	u.Cost = rates.cost(u, r.cacheRead, r.cacheWritten)
	if r.billed != nil && *r.billed >= 0 {
		u.Cost = *r.billed
	}
	return u
}

// promptWasCut detects a server that silently cut the prompt to its context:
// it counts a context's worth of tokens, yet far too few for the text.
// Indentation is left out of the measure, since tokenizers pack it tightly.
func (r reply) promptWasCut(p Prompt) bool {
	const leastContext, mostBytesPerToken = 2000, 6
	size := 0
	for word := range strings.FieldsSeq(p.User.String()) {
		size += len(word) + 1
	}
	return r.input >= leastContext && size/mostBytesPerToken > r.input
}

// requiredBy returns the first property that a schema requires, which marks a
// reply. A model that is not held to the schema may leave out a later, empty one.
func requiredBy(schema json.RawMessage) []string {
	var root struct{ Required []string }
	_ = json.Unmarshal(schema, &root) // with no schema, nothing is required
	return root.Required[:min(len(root.Required), 1)]
}

// findJSON returns the one object in text that has the required properties,
// whatever thinking, fences or chatter surround it. A second, different one
// makes the reply ambiguous, as does a broken one: an example beside a broken
// answer must not pass for the answer.
func findJSON(text string, required []string) ([]byte, error) {
	text = strings.TrimSpace(text)
	// A template may have opened the thought itself. No line of JSON starts with the tag.
	closer, thinking := "\n</think>", strings.HasPrefix(text, "<think>")
	if thinking {
		closer = "</think>"
	}
	if _, answer, closed := strings.Cut(text, closer); closed {
		text = strings.TrimSpace(answer)
	} else if thinking {
		return nil, ErrCut
	}
	if text == "" {
		return nil, ErrEmpty
	}
	var found []byte
	for {
		start := strings.IndexByte(text, '{')
		if start < 0 {
			break
		}
		object, length, err := leadingObject(text[start:])
		span := text[start : start+length]
		text = text[start+length:]
		switch {
		case errors.Is(err, io.ErrUnexpectedEOF) && strings.Contains(span, `"`):
			return nil, ErrCut
		case err != nil:
			if len(required) == 0 || slices.ContainsFunc(required, func(name string) bool { return strings.Contains(span, `"`+name+`"`) }) {
				return nil, ErrMalformed
			}
		case slices.ContainsFunc(required, func(name string) bool { return object[name] == nil }):
		case found != nil && !bytes.Equal(found, []byte(span)):
			return nil, ErrMalformed
		default:
			found = []byte(span)
		}
	}
	if found == nil {
		return nil, ErrMalformed
	}
	return found, nil
}

// leadingObject decodes the object that opens text, and says how many bytes it
// read, at least one. A property that is null is left nil.
func leadingObject(text string) (object map[string]*json.RawMessage, length int, err error) {
	dec := json.NewDecoder(strings.NewReader(text))
	if err = dec.Decode(&object); err == nil {
		return object, int(dec.InputOffset()), nil
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, min(max(int(syntax.Offset)-1, 1), len(text)), err
	}
	return nil, len(text), err
}
