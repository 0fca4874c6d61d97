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
	timeout time.Duration
	json    bool
}

func newProveCommand(a *app) *cobra.Command {
	var o proveOptions
	cmd := &cobra.Command{
		Use:   "prove ID [flags] -- COMMAND...",
		Short: "Run a reproducer for a finding, before and after the fix",
		Long: `Prove runs your command here, with no shell, and records one outcome:

  reproduced        it fails
  still_failing     it failed before, and fails again
  fix_demonstrated  it failed before, and passes now that the finding's code has
                    changed, with the same tests and the same files named
  not_reproduced    it passes otherwise
  could_not_run     it did not start, lacks its script, or ran out of time (exit 3)

Only fix_demonstrated counts the finding as real in "tracecheck stats".`,
		Example: "  tracecheck prove 4f56325c -- go test ./rate -run TestEmptySample",
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() != 1 || len(args) < 2 {
				return errors.New("prove takes a decision id, then --, then the command: tracecheck prove ID -- COMMAND")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error { return runProve(cmd.Context(), a, o, args[0], args[1:]) },
	}
	cmd.Flags().DurationVar(&o.timeout, "timeout", 5*time.Minute, "stop the command after this long, such as 30s")
	cmd.Flags().BoolVar(&o.json, "json", false, "print JSON")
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
	outcome, err := a.service().Prove(ctx, review.ProveRequest{FindingRef: ref, Command: command, Timeout: o.timeout})
	if err != nil {
		return o.advise(err)
	}
	if o.json {
		err = a.printJSON(outcome)
	} else {
		err = a.print(render.Proved(outcome, a.style()))
	}
	if err == nil && outcome.Result == logbook.CouldNotRun {
		return exitWith(exitInconclusive)
	}
	return err
}
