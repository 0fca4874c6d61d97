package judgetest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/judge"
)

// Question is a question as it arrived, with the state that it is about.
type Question struct {
	judge.Question
	State string // as JSON
}

// Pick gives the option with this label probability p, and the others even
// shares of the rest. A label that was not offered makes an invalid answer.
func (q Question) Pick(label string, p float64) judge.Answer {
	at := q.index(label)
	if at < 0 {
		return judge.Answer{Type: q.Type, Choice: label}
	}
	ps := slices.Repeat([]float64{(1 - p) / float64(len(q.Options)-1)}, len(q.Options))
	ps[at] = p
	return q.Answer(ps...)
}

// Yes answers a Noul with this probability of yes.
func (q Question) Yes(p float64) judge.Answer { return q.Pick("true", p) }

// Default is the answer of a judge that finds nothing wrong, with 0.95: a
// claim is not supported, nothing is missing or suspect, and every quality
// dimension is relevant, scores 8 of 10 and has no concern. So that one rule
// makes a finding, impact is medium and the change did introduce the defect.
// Any other Choice gets its first option.
func (q Question) Default() judge.Answer {
	switch q.Type {
	case judge.TypeNoul:
		if strings.HasPrefix(q.ID, "quality_") || strings.Contains(q.ID+q.chatText(), "introduce") {
			return q.Yes(defaultProbability)
		}
		return q.Pick("false", defaultProbability)
	case judge.TypeScore:
		return q.Pick(strconv.Itoa(int(math.Round(0.75*float64(len(q.Options)-1)))), 1)
	}
	for _, label := range []string{"not_supported", "medium", "none"} {
		// "none" among lines or mechanisms would undo a scripted suspicion.
		harmless := label != "none" || strings.HasPrefix(q.ID, "quality_") || strings.Contains(q.ID, "missing") || q.chatText() != ""
		if harmless && q.index(label) >= 0 {
			return q.Pick(label, defaultProbability)
		}
	}
	return q.Pick(q.Options[0].Label, defaultProbability)
}

const defaultProbability = 0.95

func (q Question) index(label string) int {
	return slices.IndexFunc(q.Options, func(o judge.Option) bool { return o.Label == label })
}

// parseRequest refuses what the strictest real server would.
func parseRequest(body []byte) (Request, error) {
	var wire struct {
		Model            string
		State, Questions json.RawMessage
	}
	if err := json.Unmarshal(body, &wire); err != nil {
		return Request{}, err
	}
	req := Request{Body: string(body), Model: wire.Model, State: string(wire.State)}
	err := members(wire.Questions, func(id string, value json.RawMessage) error {
		var w struct {
			Type         judge.Type
			Instructions string
			Criteria     json.RawMessage
		}
		if err := json.Unmarshal(value, &w); err != nil {
			return err
		}
		q := Question{judge.Question{ID: id, Type: w.Type, Instructions: w.Instructions}, req.State}
		err := members(w.Criteria, func(label string, value json.RawMessage) error {
			q.Options = append(q.Options, judge.Option{Label: label})
			return json.Unmarshal(value, &q.Options[len(q.Options)-1].Description)
		})
		if err != nil || len(q.Options) < 2 || len(q.Options) > 24 || q.Instructions == "" {
			return fmt.Errorf("question %s is malformed", id)
		}
		req.Questions = append(req.Questions, q)
		return nil
	})
	if err == nil && (req.Model == "" || len(req.Questions) == 0 || len(req.Questions) > 64) {
		err = errors.New("a request needs a name and 1 to 64 questions")
	}
	return req, err
}

// members visits an object's members in order, or an array's under their indexes.
func members(data json.RawMessage, visit func(name string, value json.RawMessage) error) error {
	dec := json.NewDecoder(bytes.NewReader(data))
	open, err := dec.Token()
	for i := 0; err == nil && dec.More(); i++ {
		var name json.Token = strconv.Itoa(i)
		if open == json.Delim('{') {
			name, _ = dec.Token() // data has been parsed once already
		}
		var value json.RawMessage
		if err = dec.Decode(&value); err == nil {
			err = visit(fmt.Sprint(name), value)
		}
	}
	return err
}

// chatText returns the instructions of a chat judge's question, whose id is
// only a number, and nothing for any other.
func (q Question) chatText() string {
	if _, err := strconv.Atoi(q.ID); err != nil {
		return ""
	}
	return q.Instructions
}
