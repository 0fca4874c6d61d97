package main

import (
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/review"
)

type proveOptions struct {
	findingFlags
	timeout               time.Duration
	proposer              string
	write, baseline, json bool
}

func newProveCommand(a *app) *cobra.Command {
	var o proveOptions
	cmd := &cobra.Command{
		Use:   "prove ID [flags] [-- COMMAND...]",
		Short: "Write or run a reproducer for a finding",
		Long: `Prove runs your command here, with no shell, and records one outcome:

  reproduced        it fails
  regression        with --baseline: it fails, and passes before the change
  already_failing   with --baseline: it fails, and also before the change
  still_failing     it failed before, and fails again
  fix_demonstrated  it failed before, and passes now that the finding's code has
                    changed, with the same tests and the same files named
  not_reproduced    it passes otherwise
  could_not_run     it did not start, lacks its script, or ran out of time (exit 3)

Only regression and fix_demonstrated count the finding as real in "tracecheck stats".

--write has the proposer write a test, and saves it as a new file. Only a command
that you type after -- is ever run.`,
		Example: `  tracecheck prove 4f56325c --write --proposer claude
  tracecheck prove 4f56325c --baseline -- go test ./rate -run TestEmptySample`,
		Args: func(cmd *cobra.Command, args []string) error {
			dash := cmd.ArgsLenAtDash()
			if dash == 1 && len(args) > 1 || dash < 0 && len(args) == 1 && o.write && !o.baseline {
				return nil
			}
			return errors.New("prove takes a decision id, then --, then the command: tracecheck prove ID -- COMMAND; or, for a test, tracecheck prove ID --write")
		},
		RunE: func(cmd *cobra.Command, args []string) error { return runProve(cmd.Context(), a, o, args[0], args[1:]) },
	}
	flags := cmd.Flags()
	flags.BoolVar(&o.write, "write", false, "have the proposer write a failing test, and save it as a new file")
	addProposerFlag(cmd, &o.proposer)
	flags.BoolVar(&o.baseline, "baseline", false, "also run the command in a temporary copy of the code before the change")
	flags.DurationVar(&o.timeout, "timeout", 5*time.Minute, "stop the command after this long, such as 30s")
	flags.BoolVar(&o.json, "json", false, "print JSON")
	o.add(cmd)
	return cmd
}

func runProve(ctx context.Context, a *app, o proveOptions, id string, command []string) error {
	if o.timeout <= 0 {
		return errors.New("--timeout must be above zero, such as 30s")
	}
	ref, err := o.ref(ctx, a, id)
	if err != nil {
		return err
	}
	var test *review.WrittenTest
	if o.write {
		progress := newProgress(a.stderr, false)
		test, err = a.service().WriteTest(ctx, review.WriteRequest{FindingRef: ref, Proposer: o.proposer, Progress: progress.show})
		last := err != nil || len(command) == 0
		switch progress.clear(); {
		case test == nil:
			return o.advise(err)
		case !o.json:
			err = errors.Join(err, a.print(render.WrittenTest(test.Test, test.Finding, test.Saved, a.style())))
		case last:
			err = errors.Join(err, a.printJSON(test))
		}
		if last || err != nil {
			return err
		}
	}
	outcome, err := a.service().Prove(ctx, review.ProveRequest{FindingRef: ref, Command: command, Timeout: o.timeout, Baseline: o.baseline})
	if err != nil {
		return o.advise(err)
	}
	if o.json {
		err = a.printJSON(struct {
			logbook.Outcome
			Test *review.WrittenTest `json:"test,omitempty"`
		}{outcome, test})
	} else {
		err = a.print(render.Proved(outcome, a.style()))
	}
	if err == nil && (outcome.Result == logbook.CouldNotRun || outcome.Baseline != nil && !outcome.Baseline.Ran()) {
		return exitWith(exitInconclusive)
	}
	return err
}
