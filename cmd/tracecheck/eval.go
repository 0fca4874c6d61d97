package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/internal/eval"
	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/review"
	"github.com/tracecheck/tracecheck/judge"
)

const (
	maxEvalInput        = 64 << 20
	defaultEvalRequests = 1000
)

type evalOptions struct {
	eval.Options
	file, judge, proposer, answers string
	replay, paired, json, quiet    bool
}

func newEvalCommand(a *app) *cobra.Command {
	o := evalOptions{Options: eval.Options{MaxRequests: defaultEvalRequests}}
	cmd := &cobra.Command{
		Use:   "eval CASES.jsonl",
		Short: "Measure a judge on claims whose truth is known",
		Long: `Eval puts labelled claims to a judge and reports its recall, false alarms,
abstentions, calibration, cost and latency.

Each line of CASES.jsonl is an input of "tracecheck verify" with an "id", a
boolean "real" and, if you like, "tags". With --paired, each line has "id",
"real", and an agent's verdicts "alone", "assisted" and "aloneEqualTime".

It exits 3 if some cases got no answer.`,
		Example: `  tracecheck eval evals/cases.jsonl --compare-callers --answers jev.jsonl
  tracecheck eval evals/cases.jsonl --answers jev.jsonl --replay --gate 0.9`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return errors.New("eval takes one file of cases, such as evals/cases.jsonl in Tracecheck's repository")
			}
			if cmd.Flags().Changed("gate") && !(o.Gate > 0 && o.Gate <= 1) {
				return errors.New("--gate must be a probability above 0 and at most 1")
			}
			if o.file = args[0]; o.paired {
				return runPairedEval(cmd.Context(), a, o)
			}
			return runEval(cmd.Context(), a, o)
		},
	}
	flags := cmd.Flags()
	addOneOf(cmd, &o.judge, "judge", "the judge to measure (default auto, or TRACECHECK_JUDGE)", "auto", "jev", "chat")
	addProposerFlag(cmd, &o.proposer)
	flags.StringVar(&o.answers, "answers", "", "save raw answers in `FILE` as they arrive, and resume from it")
	flags.BoolVar(&o.replay, "replay", false, "score the saved answers, and send nothing")
	flags.Float64Var(&o.Gate, "gate", 0, "the least probability `P` for a verdict to stand (default: the judge's own)")
	flags.BoolVar(&o.CompareCallers, "compare-callers", false, "also judge each case without its callers")
	flags.BoolVar(&o.CompareCode, "compare-code", false, "also judge each claim without its code, to show what the evidence adds")
	flags.BoolVar(&o.VerdictOnly, "verdict-only", false, "skip the questions that are not scored, for a slow judge")
	flags.Var(positive{&o.MaxRequests, maxCount}, "max-requests", "refuse a run that needs more requests")
	flags.BoolVar(&o.paired, "paired", false, "compare an agent's recorded verdicts with and without help")
	flags.BoolVar(&o.json, "json", false, "print JSON, with every case's result")
	flags.BoolVarP(&o.quiet, "quiet", "q", false, "print no progress")
	return cmd
}

func runEval(ctx context.Context, a *app, o evalOptions) error {
	data, err := a.readInput(ctx, "eval", o.file, maxEvalInput)
	if err != nil {
		return err
	}
	cases, err := eval.ReadCases(o.file, data)
	if err != nil {
		return err
	}
	answers, err := eval.LoadAnswers(o.answers)
	if err != nil {
		return err
	}
	if !o.replay {
		err = askEval(ctx, a, o, cases, answers)
	} else if answers.Len() == 0 {
		err = errors.New("--replay needs --answers to name a file that an earlier run saved")
	}
	if err != nil {
		return err
	}

	report := eval.Score(cases, answers, o.Options)
	if report.Answered == 0 {
		return fmt.Errorf("no case has an answer: %s", report.Unanswered[0].Reason)
	}
	if o.json {
		err = a.printJSON(report)
	} else {
		err = a.print(render.Eval(report))
	}
	if err == nil && len(report.Unanswered) > 0 {
		return exitWith(exitInconclusive)
	}
	return err
}

func askEval(ctx context.Context, a *app, o evalOptions, cases []eval.Case, answers *eval.Answers) error {
	selection, err := a.service().Models(review.Judging{Judge: o.judge, Proposer: o.proposer}, judge.Defaults{})
	if err != nil {
		return err
	}
	if selection.Judge == nil {
		return fmt.Errorf("eval needs a judge, but %s", selection.Reason)
	}
	if err := checkWritable("--answers", o.answers); err != nil {
		return err
	}
	if !o.quiet {
		o.Progress = func(done, total int) {
			if done%10 == 0 || done == total {
				fmt.Fprintf(a.stderr, "Tracecheck progress: %d of %s\n", done, render.Count(total, "request"))
			}
		}
	}
	return eval.Run(ctx, selection.Judge, cases, answers, o.Options)
}

func runPairedEval(ctx context.Context, a *app, o evalOptions) error {
	data, err := a.readInput(ctx, "eval", o.file, maxEvalInput)
	if err != nil {
		return err
	}
	records, err := eval.ReadPaired(o.file, data)
	if err != nil {
		return err
	}
	report := eval.ScorePaired(records)
	if o.json {
		return a.printJSON(report)
	}
	return a.print(render.EvalPaired(report))
}
