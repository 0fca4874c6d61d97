package judge

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
)

// Type is the type of a question and of its answer.
type Type string

// The types of question.
const (
	TypeChoice Type = "choice"
	TypeNoul   Type = "noul"
	TypeScore  Type = "score"
)

// The most that every known server takes.
const (
	maxOptions   = 24
	maxLevels    = 10
	maxQuestions = 64
)

// Option is one possible answer. The judge reads the label too, and trusts it
// over a description that disagrees.
type Option struct {
	Label       string
	Description string
}

// Question is made by [Choice], [Noul] or [Score].
type Question struct {
	ID           string // unique in a request; the model never sees it
	Type         Type
	Instructions string
	// Options are labelled "true" and "false" in a Noul, and from "0" in a Score.
	Options []Option
}

// Choice asks for one of 2 to 24 options, which are sent in the order given.
func Choice(id, instructions string, options ...Option) Question {
	return Question{id, TypeChoice, instructions, options}
}

// Noul asks for the probability of yes. The last two arguments describe when
// each answer is right.
func Noul(id, instructions, yes, no string) Question {
	return Question{id, TypeNoul, instructions, []Option{{"true", yes}, {"false", no}}}
}

// Score asks for a place among 2 to 10 levels, lowest first.
func Score(id, instructions string, levels ...string) Question {
	options := make([]Option, len(levels))
	for i, level := range levels {
		options[i] = Option{strconv.Itoa(i), level}
	}
	return Question{id, TypeScore, instructions, options}
}

// Questions is an ordered list whose JSON form is the protocol's object.
type Questions []Question

// MarshalJSON keeps questions and options in order, which a map would not.
func (qs Questions) MarshalJSON() ([]byte, error) {
	type wire struct {
		Type         Type   `json:"type"`
		Instructions string `json:"instructions"`
		Criteria     any    `json:"criteria"`
	}
	all := make(object, len(qs))
	for i, q := range qs {
		all[i] = member{q.ID, wire{q.Type, q.Instructions, q.criteria()}}
	}
	return all.MarshalJSON()
}

func (q Question) criteria() any {
	if q.Type == TypeScore {
		levels := make([]string, len(q.Options))
		for i, o := range q.Options {
			levels[i] = o.Description
		}
		return levels
	}
	options := make(object, len(q.Options))
	for i, o := range q.Options {
		options[i] = member{o.Label, o.Description}
	}
	return options
}

// check refuses what some server would, before anything is sent.
func (qs Questions) check() error {
	if len(qs) == 0 {
		return errors.New("a request needs a question")
	}
	ids := make(map[string]bool, len(qs))
	for _, q := range qs {
		if q.ID == "" || ids[q.ID] {
			return fmt.Errorf("question id %q is empty or repeated", q.ID)
		}
		ids[q.ID] = true
		most := map[Type]int{TypeChoice: maxOptions, TypeNoul: 2, TypeScore: maxLevels}[q.Type]
		if q.Instructions == "" || len(q.Options) < 2 || len(q.Options) > most {
			return fmt.Errorf("question %s needs a type, instructions and 2 to %d options", q.ID, max(most, 2))
		}
		labels := make(map[string]bool, len(q.Options))
		for _, o := range q.Options {
			if o.Label == "" || labels[o.Label] {
				return fmt.Errorf("question %s: label %q is empty or repeated", q.ID, o.Label)
			}
			labels[o.Label] = true
		}
	}
	return nil
}

// object is a JSON object that keeps the order of its members.
type object []member

type member struct {
	name  string
	value any
}

func (o object) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, m := range o {
		if i > 0 {
			out = append(out, ',')
		}
		name, _ := encode(m.name) // a string always encodes
		value, err := encode(m.value)
		if err != nil {
			return nil, err
		}
		out = append(append(append(out, name...), ':'), value...)
	}
	return append(out, '}'), nil
}

// encode is json.Marshal without HTML escapes, which would hide operators
// from a model that is shown the JSON.
func encode(v any) ([]byte, error) {
	if o, ok := v.(object); ok {
		return o.MarshalJSON() // the encoder would read its output again
	}
	var buf bytes.Buffer
	enc := json.NewEncoder(&buf)
	enc.SetEscapeHTML(false)
	err := enc.Encode(v)
	return bytes.TrimSuffix(buf.Bytes(), []byte("\n")), err
}

// Estimate returns about how many input tokens a request costs, and the size
// of its JSON. Jev's tokenizer is not public: source code runs near three
// bytes a token, and a request has a fixed overhead.
func Estimate(r Request) (tokens, size int) {
	const overhead, bytesPerToken = 270, 3
	data, _ := encode(r) // Ask reports a state that has no JSON form
	return overhead + len(data)/bytesPerToken, len(data)
}
