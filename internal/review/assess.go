package review

import (
	"context"
	_ "embed" // for the schema
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/assess"
	"github.com/tracecheck/tracecheck/internal/schema"
	"github.com/tracecheck/tracecheck/internal/secrets"
	"github.com/tracecheck/tracecheck/judge"
)

//go:embed assess.schema.json
var assessSchemaJSON []byte

// AssessSchema describes an [AssessInput].
var AssessSchema = schema.New(assessSchemaJSON)

// AssessInput is what an agent or a file supplies for an assessment.
type AssessInput struct {
	assess.Input
	Previous *assess.Evaluation `json:"previousEvaluation,omitempty"`
}

// AssessRequest asks for the quality of supplied material.
type AssessRequest struct {
	Judging
	AssessInput
	// Dir is where to look for a repository whose log to use; empty means the
	// working directory.
	Dir string
}

// Assess judges supplied material on every dimension of quality.
func (s *Service) Assess(ctx context.Context, req AssessRequest) (*assess.Evaluation, error) {
	selection, err := s.Models(req.Judging, judge.Defaults{})
	if err != nil {
		return nil, err
	}
	if selection.Judge == nil {
		return nil, fmt.Errorf("assess needs a judge, but %s", selection.Reason)
	}
	input, redactions := redactAssessment(req.Input)
	book := s.bookAt(ctx, req.Dir, req.Judging)
	defer book.Close()

	late := fmt.Errorf("the assessment took longer than its limit of %s; send less, or try again", selection.Deadline)
	asking, cancel := context.WithTimeoutCause(ctx, selection.Deadline, late)
	defer cancel()
	evaluation, err := assess.Run(asking, selection.Judge, input, assess.Options{Cache: book.Cache(selection.Info)})
	if err != nil {
		return nil, err
	}
	evaluation.Warnings = append(evaluation.Warnings, redactions...)
	evaluation.Trace = book.RecordAssessment(&evaluation, input)
	if req.Previous != nil {
		evaluation = assess.Compare(*req.Previous, evaluation)
		book.RecordQualityComparison(req.Previous, &evaluation)
	}
	return &evaluation, nil
}

// redactAssessment returns the input as it may be sent and stored, and a
// warning for each field that held a secret.
func redactAssessment(in assess.Input) (assess.Input, []string) {
	var warnings []string
	noted := func(field string, text secrets.Text) string {
		if line := slices.IndexFunc(text.Lines(), secrets.Text.Redacted); line >= 0 {
			warnings = append(warnings, fmt.Sprintf("A secret was redacted from %s, first at line %d.", field, line+1))
		}
		return text.String()
	}
	clean := func(field, text string) string { return noted(field, secrets.Screen(text)) }
	out := assess.Input{
		Task:              clean("task", strings.TrimSpace(in.Task)),
		Diff:              noted("diff", secrets.Diff(strings.TrimSpace(in.Diff))),
		RepositoryContext: clean("repositoryContext", strings.TrimSpace(in.RepositoryContext)),
		Scope:             clean("scope", in.Scope),
	}
	for i, f := range in.Files {
		field := fmt.Sprintf("files[%d]", i)
		out.Files = append(out.Files, assess.File{Path: clean(field+".path", f.Path), Content: noted(field+".content", secrets.File(f.Path, f.Content))})
	}
	return out, warnings
}

// DecodeEvaluation reads a saved evaluation, or the one in a saved report. Its
// errors call the document what.
func DecodeEvaluation(what string, data []byte) (*assess.Evaluation, error) {
	var saved struct{ Metrics, Quality, PacketQualities json.RawMessage }
	err := json.Unmarshal(data, &saved)
	switch {
	case err == nil && saved.Quality != nil:
		data = saved.Quality
	case err == nil && saved.PacketQualities != nil:
		return nil, fmt.Errorf("%s is a report of several packets, whose scores are never merged; save one of its packetQualities[].evaluation and pass that", what)
	case !json.Valid(data):
		return nil, AssessSchema.Decode(what, data, new(AssessInput)) // which names the line
	case err != nil || saved.Metrics == nil:
		return nil, fmt.Errorf("%s is neither an evaluation nor a report with quality; pass the JSON that assess --out or review --out wrote", what)
	}
	var input AssessInput
	err = AssessSchema.Decode(what, fmt.Appendf(nil, `{"previousEvaluation":%s}`, data), &input)
	return input.Previous, err
}
