package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/internal/forge"
	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/secrets"
)

type postOptions struct {
	number int
	dryRun bool
	output reportOutput
}

func newPostCommand(a *app) *cobra.Command {
	var o postOptions
	cmd := &cobra.Command{
		Use:   "post REPORT",
		Short: "Comment on a GitHub pull request or a GitLab merge request",
		Long: `Post puts a saved review on its pull request: a comment for each new finding,
and one summary. Run again after a push, it adds what is new and marks what is
gone. A reply "` + render.DismissCommand + ` REASON" from someone with write access
dismisses that finding, and post exits as the review then would.

GitHub needs GITHUB_REPOSITORY and GITHUB_TOKEN, and reads GITHUB_API_URL.
GitLab needs CI_API_V4_URL, CI_PROJECT_ID and GITLAB_TOKEN. With a token that
may not comment, the findings are printed instead, on GitHub as annotations.`,
		Example: `  tracecheck review --base origin/main --head HEAD --out report.json --fail-on never
  tracecheck post report.json --pr 12 --dry-run`,
		Args: cobra.ArbitraryArgs,
		RunE: func(cmd *cobra.Command, args []string) error { return runPost(cmd.Context(), a, o, args) },
	}
	cmd.Flags().Var(positive{&o.number, 1<<31 - 1}, "pr", "the number of the request (default the CI job's)")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "print the comments, and post nothing")
	o.output.addFlags(cmd)
	cmd.Flags().Lookup("format").Usage = "print the report, with the request's dismissals, in this format"
	return cmd
}

func runPost(ctx context.Context, a *app, o postOptions, args []string) error {
	if err := o.output.prepare(a); err != nil {
		return err
	}
	r, err := loadWholeReport(ctx, a, args)
	if err != nil {
		return err
	}
	options := forge.Options{Tell: a.warn}
	var planned strings.Builder
	if o.dryRun {
		options.DryRun = func(action, body string) {
			planned.WriteString(strings.TrimSpace("--- would "+render.Line(action)+"\n"+render.Block(body)) + "\n\n")
		}
	}
	var result forge.Result
	target, err := forge.Locate(a.getenv, o.number)
	switch {
	case r.Stale:
		err = fmt.Errorf("%w: the code changed during that review; run it again", forge.ErrMoved)
	case err == nil:
		result, err = forge.Post(ctx, target, r, options)
	case o.dryRun && (errors.Is(err, forge.ErrNotSetUp) || errors.Is(err, forge.ErrReadOnly)):
		a.warn("no request is set up, so this is what a first post would say")
		err = forge.Preview(ctx, target.Forge, r, options)
	case !errors.Is(err, forge.ErrReadOnly):
		return err
	}

	var printing error
	inJob := a.getenv("GITHUB_ACTIONS") == "true"
	switch chosen := o.output.format != "" || o.output.json; {
	case o.dryRun && inJob:
		printing = a.print(render.GitHubLog(planned.String()))
	case o.dryRun:
		printing = a.print(planned.String())
	case chosen:
		printing = o.output.print(a, r)
	case err != nil && target.Forge == forge.GitHub:
		printing = (&reportOutput{format: "github"}).print(a, r)
	case err != nil:
		printing = a.print(render.ReportText(r, a.style()))
	case inJob:
		printing = errors.Join(a.print(render.GitHubStatus(r)), appendStepSummary(a.getenv("GITHUB_STEP_SUMMARY"), r))
	default:
		printing = a.print(render.Line(render.Summary(r)) + "\n")
	}
	switch {
	case errors.Is(err, forge.ErrReadOnly):
		a.warn(render.Line(err.Error()))
		err = nil
	case errors.Is(err, forge.ErrMoved):
		a.warn(render.Line(err.Error()))
		err = exitCode(exitStale)
	case err == nil && !o.dryRun:
		a.warn(fmt.Sprintf("%s: %d new, %d gone, %d dismissed, %d back", target, result.New, result.Gone, result.Dismissed, result.Back))
	}
	return o.output.conclude(r, err, savedFailure(r), printing)
}

func loadWholeReport(ctx context.Context, a *app, args []string) (*report.Report, error) {
	if len(args) != 1 {
		return nil, errors.New("name one report, saved by: tracecheck review --base BRANCH --head COMMIT --out FILE")
	}
	data, err := a.readInput(ctx, "post", args[0], report.MaxBytes)
	if err != nil {
		return nil, err
	}
	r, err := report.Load(args[0], data)
	if err != nil {
		return nil, err
	}
	if r.Shard.Count > 1 {
		return nil, fmt.Errorf("%s is one shard of a review; join them first with: tracecheck merge REPORT... --out FILE", args[0])
	}
	return secrets.Scrub(r), nil // the file may be from an earlier release, or edited
}
