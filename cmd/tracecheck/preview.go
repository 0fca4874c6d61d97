package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/review"
)

type previewOptions struct {
	request review.Request
	claims  []string
	json    bool
}

func newPreviewCommand(a *app) *cobra.Command {
	var o previewOptions
	cmd := &cobra.Command{
		Use:   "preview [PATH...]",
		Short: "Show what a review would look at and cost, sending nothing",
		Example: `  tracecheck preview
  tracecheck preview --base origin/main --json`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, paths []string) error {
			o.request.Paths = paths
			return runPreview(cmd.Context(), a, o)
		},
	}
	addScopeFlags(cmd, &o.request, &o.claims)
	cmd.Flags().BoolVar(&o.json, "json", false, "print the whole plan as JSON")
	return cmd
}

func runPreview(ctx context.Context, a *app, o previewOptions) (err error) {
	a.postponeCollection()
	if o.request.Tools, err = a.readClaims(ctx, o.claims); err != nil {
		return err
	}
	plan, err := a.service().Preview(ctx, o.request)
	if err != nil {
		return err
	}
	if o.json {
		return a.printJSON(plan)
	}
	return a.print(render.PlanText(plan, a.style()))
}
