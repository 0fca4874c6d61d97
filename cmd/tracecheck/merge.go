package main

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/internal/report"
)

func newMergeCommand(a *app) *cobra.Command {
	var output reportOutput
	cmd := &cobra.Command{
		Use:   "merge REPORT...",
		Short: "Join the shards of a review, or show a saved report in another format",
		Long: `Merge joins the reports that "review --shard I/N --out FILE" saved, and prints
and exits as one review would. The paths of a missing shard are failed, and
reports of different changes are refused. It needs no repository and no judge.`,
		Example: `  tracecheck merge shard-*.json --format github --sarif review.sarif
  tracecheck merge report.json --format rdjson`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, names []string) error { return runMerge(cmd.Context(), a, output, names) },
	}
	output.addFlags(cmd)
	return cmd
}

func runMerge(ctx context.Context, a *app, output reportOutput, names []string) error {
	if err := output.prepare(a); err != nil {
		return err
	}
	if len(names) > report.MaxShards {
		return fmt.Errorf("%d reports were named, and a review has at most %d shards", len(names), report.MaxShards)
	}
	var parts []report.Part
	for _, name := range names {
		if sameFile(name, output.sarif) || sameFile(name, output.out) {
			return fmt.Errorf("%s is both a report to merge and an output; write to another file", name)
		}
		data, err := a.readInput(ctx, "merge", name, report.MaxBytes)
		if err != nil {
			return err
		}
		r, err := report.Load(name, data)
		if err != nil {
			return err
		}
		parts = append(parts, report.Part{Name: name, Report: r})
	}
	r, err := report.Merge(parts)
	if err != nil {
		return err
	}
	return output.finish(a, r, savedFailure(r))
}

// savedFailure is the error that the review behind a saved report ended with.
func savedFailure(r *report.Report) error {
	if r.NothingJudged() {
		return errors.New("nothing was judged: every request failed")
	}
	return nil
}
