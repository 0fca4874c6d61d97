package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/review"
	"github.com/tracecheck/tracecheck/internal/version"
)

type doctorOptions struct {
	repo, judge, proposer string
	json                  bool
}

func newDoctorCommand(a *app) *cobra.Command {
	var o doctorOptions
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check Git, the config and the models",
		Long: `Doctor says which Git, judge and proposer a review would use, and whether the
repository's settings load. With no proposer, it prints a command that would
work with the keys and programs that it finds. It sends nothing and never prints
a key. It exits 2 if something is broken.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runDoctor(cmd.Context(), a, o) },
	}
	cmd.Flags().StringVar(&o.repo, "repo", ".", "any `DIR` in the repository")
	addOneOf(cmd, &o.judge, "judge", "the judge to check (default auto, or TRACECHECK_JUDGE)", "auto", "jev", "chat", "static")
	addProposerFlag(cmd, &o.proposer)
	cmd.Flags().BoolVar(&o.json, "json", false, "print JSON")
	return cmd
}

func runDoctor(ctx context.Context, a *app, o doctorOptions) (err error) {
	rows := append([]review.Health{{Name: "tracecheck", State: review.Healthy, Detail: version.Number}},
		a.service().Doctor(ctx, o.repo, review.Judging{Judge: o.judge, Proposer: o.proposer})...)
	if o.json {
		err = a.printJSON(rows)
	} else {
		style := a.style()
		paint := map[string]func(string) string{review.Healthy: style.Good, review.Absent: style.Faint, review.Broken: style.Bad}
		var b strings.Builder
		for _, row := range rows {
			detail := strings.ReplaceAll(render.Block(row.Detail), "\n", "\n"+strings.Repeat(" ", 20))
			fmt.Fprintf(&b, "%-10s  %s  %s\n", row.Name, paint[row.State](fmt.Sprintf("%-6s", row.State)), detail)
		}
		err = a.print(b.String())
	}
	if slices.ContainsFunc(rows, func(row review.Health) bool { return row.State == review.Broken }) {
		return errors.Join(err, exitCode(exitError))
	}
	return err
}
