package main

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/assess"
	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/review"
	"github.com/tracecheck/tracecheck/reasoning"
)

const (
	maxAssessInput   = 4 << 20
	maxPreviousInput = 64 << 20
)

type assessOptions struct {
	judging                review.Judging
	input, previous, out   string
	format                 string
	json, failOnPriorities bool
}

func newAssessCommand(a *app) *cobra.Command {
	var o assessOptions
	cmd := &cobra.Command{
		Use:   "assess --input FILE",
		Short: "Score supplied code on 19 dimensions of quality",
		Long: `Assess has the judge score supplied code on 19 dimensions of quality, each on
its own, with no overall grade. It reads no file but its input, which is JSON
with any of task, diff, files [{path, content}], repositoryContext and scope.`,
		Example: `  git diff | jq -Rs '{task: "Retry failed uploads", diff: .}' | tracecheck assess --input -
  tracecheck assess --input after.json --previous before-evaluation.json`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runAssess(cmd.Context(), a, o) },
	}
	flags := cmd.Flags()
	flags.StringVar(&o.input, "input", "", "the JSON `FILE` to assess, or - for stdin")
	flags.StringVar(&o.previous, "previous", "", "compare with an evaluation or a report: a `FILE` or a trace id")
	flags.StringVar(&o.out, "out", "", "also save the evaluation as JSON in `FILE`")
	flags.BoolVar(&o.json, "json", false, "the same as --format json")
	flags.BoolVar(&o.failOnPriorities, "fail-on-priorities", false, "exit 1 if there is an actionable concern")
	addOneOf(cmd, &o.format, "format", "what to print (default text on a terminal, else markdown)", "text", "markdown", "json")
	addJudgingFlags(cmd, &o.judging)
	return cmd
}

func runAssess(ctx context.Context, a *app, o assessOptions) error {
	if o.input == "" {
		return errors.New("assess needs --input FILE; see tracecheck assess --help")
	}
	data, err := a.readInput(ctx, "--input", o.input, maxAssessInput)
	if err != nil {
		return err
	}
	req := review.AssessRequest{Judging: o.judging}
	if err := review.AssessSchema.Decode(o.input, data, &req.AssessInput); err != nil {
		return err
	}
	if o.previous != "" {
		if req.Previous, err = a.previousEvaluation(ctx, req.Dir, o.previous); err != nil {
			return err
		}
	}
	if err := checkOutput("--out", o.out, savedEvaluation); err != nil {
		return err
	}
	evaluation, err := a.service().Assess(ctx, req)
	if err != nil {
		return err
	}

	switch {
	case o.json || o.format == "json":
		err = a.printJSON(evaluation)
	case o.format == "text" || o.format == "" && a.terminal():
		err = a.print(render.AssessmentText(*evaluation, a.style()))
	default:
		err = a.print(render.AssessmentMarkdown(*evaluation))
	}
	if err := errors.Join(err, saveJSON("--out", o.out, evaluation)); err != nil {
		return err
	}
	if o.failOnPriorities && len(evaluation.Priorities) > 0 {
		return exitWith(exitFindings)
	}
	return nil
}

// previousEvaluation loads what --previous names: a file, or a trace in the
// log of the repository around dir.
func (a *app) previousEvaluation(ctx context.Context, dir, name string) (*assess.Evaluation, error) {
	if reasoning.IsTraceID(name) {
		return a.service().LoggedEvaluation(ctx, dir, name)
	}
	data, err := a.readInput(ctx, "--previous", name, maxPreviousInput)
	if err != nil {
		return nil, err
	}
	return review.DecodeEvaluation("--previous: "+name, data)
}
