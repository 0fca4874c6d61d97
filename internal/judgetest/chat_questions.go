package judgetest

import (
	"cmp"
	"encoding/json"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/judge"
)

// state answers the numbered questions of a chat judge's prompt by s's rules.
func (s *Server) state(prompt string) string {
	type entry struct {
		Question    int     `json:"question"`
		Option      string  `json:"option"`
		Probability float64 `json:"probability"`
	}
	req := Request{Body: prompt, Questions: parseNumbered(prompt)}
	plan := s.admit(req)
	s.leave()
	entries := []entry{}
	for i, q := range req.Questions {
		a := plan.answers[q.ID]
		switch {
		case a.Noul != nil:
			entries = append(entries, entry{i + 1, "yes", *a.Noul})
		case a.Probabilities == nil: // a rule named an option that was not offered
			entries = append(entries, entry{i + 1, a.Choice, 1})
		default:
			for _, o := range q.Options {
				entries = append(entries, entry{i + 1, o.Label, a.Probabilities[o.Label]})
			}
		}
	}
	data, _ := json.Marshal(map[string][]entry{"answers": entries})
	return string(data)
}

// parseNumbered reads back what judge/chat_prompt.go words.
func parseNumbered(prompt string) (questions []Question) {
	state, listed, _ := strings.Cut(prompt, "\n</material>\n")
	for line := range strings.SplitSeq(listed, "\n") {
		id := strconv.Itoa(len(questions) + 1)
		if text, ok := strings.CutPrefix(line, "Question "+id+": "); ok {
			questions = append(questions, Question{judge.Question{ID: id, Type: judge.TypeChoice, Instructions: text}, state})
			continue
		}
		if len(questions) == 0 {
			continue
		}
		q := &questions[len(questions)-1]
		if option, ok := strings.CutPrefix(line, "- "); ok {
			label, description, _ := strings.Cut(option, ": ")
			if len(q.Options) == 0 {
				q.Type = cmp.Or(map[string]judge.Type{"yes": judge.TypeNoul, "0": judge.TypeScore}[label], q.Type)
			}
			if q.Type == judge.TypeNoul {
				label = strconv.FormatBool(label == "yes")
			}
			q.Options = append(q.Options, judge.Option{Label: label, Description: description})
		} else if number, ok := strings.CutPrefix(line, "Options as in question "); ok {
			n, _ := strconv.Atoi(strings.TrimSuffix(number, "."))
			q.Type, q.Options = questions[n-1].Type, questions[n-1].Options
		} else {
			q.Instructions += "\n" + line
		}
	}
	return questions
}
