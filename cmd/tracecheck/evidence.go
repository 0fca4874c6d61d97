package main

import (
	"context"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/review"
)

type evidenceOptions struct {
	request review.EvidenceRequest
	json    bool
}

func newEvidenceCommand(a *app) *cobra.Command {
	var o evidenceOptions
	cmd := &cobra.Command{
		Use:   "evidence {PATH:LINE[-LINE] | [PATH:]NAME}...",
		Short: "Show a function, with its callers, tests and dependencies",
		Long: `Evidence shows the function at a line or of a name, each caller from its start
through the call, the tests, and what the function uses. It needs no key and
sends nothing. Its JSON, with a hypothesis and a contract added, is input for
verify. For several places, the JSON is {places: [...]}.`,
		Example: `  tracecheck evidence src/rate.py:12
  tracecheck evidence src/rate.py:10-14 --json
  tracecheck evidence rate Report.summary`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("evidence takes one location or more, such as src/rate.py:12, or the name of a function")
			}
			o.request.Places = args
			return runEvidence(cmd.Context(), a, o)
		},
	}
	cmd.Flags().StringVar(&o.request.Dir, "repo", ".", "the `FOLDER` that PATH starts from, in a Git working tree")
	cmd.Flags().BoolVar(&o.request.IncludeUntracked, "include-untracked", false, "also quote untracked files that you did not name")
	cmd.Flags().BoolVar(&o.json, "json", false, "print JSON")
	return cmd
}

func runEvidence(ctx context.Context, a *app, o evidenceOptions) error {
	a.postponeCollection()
	found, err := a.service().Evidence(ctx, o.request)
	if err != nil {
		return err
	}
	switch {
	case o.json && len(found) == 1:
		return a.printJSON(found[0])
	case o.json:
		return a.printJSON(struct {
			Places []*report.Evidence `json:"places"`
		}{found})
	}
	var texts []string
	for _, f := range found {
		texts = append(texts, render.EvidenceText(f, a.style()))
	}
	return a.print(strings.Join(texts, "\n"))
}
