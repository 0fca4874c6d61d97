package backtest

import (
	"context"
	"fmt"

	"github.com/tracecheck/tracecheck/judge"
)

// maxNamed bounds the findings that are held against one fix.
const maxNamed = 8

// unasked lists the touching findings that have not been held against the fix.
func (c Case) unasked() (found []int) {
	touching := 0
	for i, f := range c.Review.Findings {
		if !f.Touches {
			continue
		}
		if touching++; touching <= maxNamed && f.Names == nil {
			found = append(found, i)
		}
	}
	return found
}

func namingRequest(fix *Fix, findings []Finding) judge.Request {
	type remark struct {
		Number int    `json:"number"`
		Code   string `json:"code"`
		Says   string `json:"says"`
	}
	state := struct {
		Subject string   `json:"fixSubject"`
		Path    string   `json:"fixedFile"`
		Diff    string   `json:"fixDiff"`
		Remarks []remark `json:"remarks"`
	}{Subject: fix.Subject, Path: fix.Path, Diff: fix.Diff}
	var questions judge.Questions
	for i, f := range findings {
		state.Remarks = append(state.Remarks, remark{i + 1, f.Quote, f.Hypothesis})
		questions = append(questions, judge.Noul(fmt.Sprintf("names_%d", i+1),
			fmt.Sprintf("A reviewer made these remarks before the fix was written. Does remark %d name the defect that the fix repairs?", i+1),
			"It describes the same cause or the same failure, and the fix would settle it.",
			"It is about another problem, or is too vague to lead to this fix, however near its line is."))
	}
	return judge.Request{State: state, Questions: questions}
}

// name asks whether each of those findings names what the case's fix repaired.
func name(ctx context.Context, j judge.Judge, c *Case, indexes []int) (judge.Usage, error) {
	var findings []Finding
	for _, i := range indexes {
		findings = append(findings, c.Review.Findings[i])
	}
	request := namingRequest(c.Fix, findings)
	reply, err := j.Ask(ctx, request)
	if err != nil {
		return judge.Usage{}, err
	}
	for n, i := range indexes {
		c.Review.Findings[i].Names = new(reply.Answers[request.Questions[n].ID].Probability())
	}
	return reply.Usage, nil
}
