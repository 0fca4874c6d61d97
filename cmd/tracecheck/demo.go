package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/internal/demo"
	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/review"
)

func newDemoCommand(a *app) *cobra.Command {
	return &cobra.Command{
		Use:   "demo",
		Short: "Review a small repository with real defects",
		Long: `Demo writes a small repository to a temporary folder and reviews its
uncommitted change, with your judge if you have one. The folder is yours to keep.`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return runDemo(cmd.Context(), a) },
	}
}

func runDemo(ctx context.Context, a *app) error {
	dir, err := os.MkdirTemp("", "tracecheck-demo-")
	if err == nil {
		err = demo.Write(dir)
	}
	if err != nil {
		return fmt.Errorf("cannot write the demo: %w; set TMPDIR to a folder that you can write to", err)
	}
	o := reviewOptions{
		request: review.Request{Scope: review.Scope{Repo: dir}, NoQuality: true},
		output:  reportOutput{format: "text", failOn: "never"},
		quiet:   true,
	}
	if err := runReview(ctx, a, o); err != nil {
		return err
	}
	return a.print(fmt.Sprintf("\nThat was a review of a small change made for you to play with:\n  cd %s\n  git diff\n  tracecheck review\n  tracecheck trace view   # the findings in a browser\n", render.Line(dir)))
}
