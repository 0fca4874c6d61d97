package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/viewer"
)

type traceViewOptions struct {
	repo, id            string
	outputDir, approval string
	noOpen, wait        bool
	waitChosen          bool
}

func newTraceViewCommand(a *app, repo *string) *cobra.Command {
	var o traceViewOptions
	cmd := &cobra.Command{
		Use:   "view [ID]",
		Short: "Read a review in the browser, and rule on its findings",
		Long: `View writes a trace as one self-contained page, prints its path and opens it.
ID is a trace or a decision, or a prefix of one; without it, the latest trace.

It then waits for you to send your review from the page. Each finding that you
rule on is recorded as tracecheck resolve would record it. If nothing
is waiting, the page saves a file instead, which --approval reads.`,
		Example: "  tracecheck trace view\n  tracecheck trace view 4f56325c\n  tracecheck trace view --approval ~/Downloads/aot-approval-1767225600000.json",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			o.repo, o.id = *repo, append(args, "")[0]
			o.waitChosen = cmd.Flags().Changed("wait")
			if o.approval != "" {
				return runApprovalFile(cmd.Context(), a, o)
			}
			return runTraceView(cmd.Context(), a, o)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&o.outputDir, "output-dir", "", "write the page in `DIR` (default aot-diagrams in the temporary directory)")
	flags.BoolVar(&o.noOpen, "no-open", false, "do not start a browser")
	flags.BoolVar(&o.wait, "wait", false, "wait for your review (default on a terminal, or when a browser was started)")
	addNegation(flags, "wait", "write the page and exit")
	flags.StringVar(&o.approval, "approval", "", "record the review that a page saved as `FILE`")
	return cmd
}

func runTraceView(ctx context.Context, a *app, o traceViewOptions) error {
	page, err := a.service().Page(ctx, o.repo, o.id)
	if err != nil {
		return err
	}
	pages := &viewer.Viewer{Dir: o.outputDir}
	defer pages.Close()
	recorded := make(chan string, 1) // the page's token works once
	path, err := pages.Write(page, func(approval viewer.Approval) error {
		summary, err := recordApproval(ctx, a, o.repo, approval, viewer.ByPost)
		if err == nil {
			recorded <- summary
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := a.print(path + "\n"); err != nil {
		return err
	}
	opened := !o.noOpen && viewer.Open(path)
	if !o.waitChosen {
		o.wait = opened || a.terminal()
	}
	if !o.wait || !slices.ContainsFunc(page.Nodes, func(n viewer.Node) bool { return n.Vote != nil }) {
		return nil
	}
	if !opened {
		fmt.Fprint(a.stderr, "Open that file in a browser. ")
	}
	fmt.Fprintln(a.stderr, "Waiting for your review; Ctrl-C stops.")
	select {
	case summary := <-recorded:
		return a.print(summary)
	case <-ctx.Done():
		return ctx.Err()
	}
}

func runApprovalFile(ctx context.Context, a *app, o traceViewOptions) error {
	if o.id != "" {
		return errors.New("--approval: the file names its own trace, so give no ID")
	}
	approval, err := viewer.ReadApproval(o.approval)
	if err != nil {
		return fmt.Errorf("--approval: cannot read %s: %w", o.approval, reason(err))
	}
	summary, err := recordApproval(ctx, a, o.repo, approval, viewer.ByFile)
	if err != nil {
		return err
	}
	return a.print(summary)
}

// recordApproval stores an approval, and says what came of it.
func recordApproval(ctx context.Context, a *app, repo string, approval viewer.Approval, source string) (string, error) {
	done, err := a.service().Approve(ctx, repo, approval, source)
	var summary string
	list := func(outcomes []logbook.Outcome, format string) {
		for _, o := range outcomes {
			summary += render.Line(fmt.Sprintf("%s:%d  %s  %.8s  "+format, o.Path, o.Line, o.Check, o.ID, o.Result)) + "\n"
		}
	}
	list(done.Outcomes, "recorded as %s")
	list(done.Overruled, "stays %s: the file is no newer than that ruling")
	return summary + fmt.Sprintf("%s: %d approved, %d rejected\n", approval.Status, len(approval.ApprovedNodes), len(approval.Rejections)), err
}
