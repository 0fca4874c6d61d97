package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/internal/review"
)

type reviewOptions struct {
	request  review.Request
	output   reportOutput
	claims   []string
	previous string
	quiet    bool
}

func newReviewCommand(a *app) *cobra.Command {
	var o reviewOptions
	cmd := &cobra.Command{
		Use:   "review [PATH...]",
		Short: "Review a change",
		Long: `Review compares the working tree with HEAD, or with the merge base of --base.
It reports what it can prove. With --proposer, a chat model says what else would
fail, and a separate request judges each claim. With no model it still shows
proofs and leads.

It exits 0 with no findings, 1 with findings, 2 on an error, 3 when something
was left unreviewed or undecided, and 4 when the code changed meanwhile.`,
		Example: `  tracecheck review
  tracecheck review --proposer claude
  tracecheck review --base origin/main --task "Retry failed uploads"
  tracecheck review --commit HEAD --json
  tracecheck review --staged --judge static`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, paths []string) error {
			o.request.Paths = paths
			return runReview(cmd.Context(), a, o)
		},
	}
	addScopeFlags(cmd, &o.request, &o.claims)
	flags := cmd.Flags()
	flags.Var(positive{&o.request.ReviewTimeoutMs, maxTimeoutMs}, "review-timeout-ms", "stop asking the judge after this long (default 300000)")
	flags.StringVar(&o.previous, "previous", "", "compare quality with an earlier review: a `FILE` or a trace id")
	o.output.addFlags(cmd)
	flags.BoolVarP(&o.quiet, "quiet", "q", false, "print no progress")
	return cmd
}

func runReview(ctx context.Context, a *app, o reviewOptions) (err error) {
	a.postponeCollection()
	if err := o.output.prepare(a); err != nil {
		return err
	}
	if o.request.Tools, err = a.readClaims(ctx, o.claims); err != nil {
		return err
	}
	if o.previous != "" {
		if o.request.Previous, err = a.previousEvaluation(ctx, o.request.Repo, o.previous); err != nil {
			return err
		}
	}
	progress := newProgress(a.stderr, o.quiet)
	o.request.Progress = progress.show
	service := a.service()
	service.Warn = func(message string) {
		progress.clear()
		a.warn(message)
	}
	r, err := service.Review(ctx, o.request)
	progress.clear()
	if r == nil {
		return err
	}
	return o.output.finish(a, r, err)
}
