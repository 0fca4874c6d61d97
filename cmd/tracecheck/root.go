package main

import (
	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/internal/version"
)

func newRootCommand(a *app) *cobra.Command {
	root := &cobra.Command{
		Use:   "tracecheck",
		Short: "Review a Git change, with evidence and a separate judge",
		Long: `Tracecheck reviews a Git change. It proves what syntax and cross-references can
prove, raises leads for the rest, finds the callers and tests that decide them,
and puts each claim to a separate judge.

Start with "tracecheck demo", then run "tracecheck review" in your repository.`,
		Version:       version.Number,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetIn(a.stdin)
	root.SetOut(a.stdout)
	root.SetErr(a.stderr)
	root.SetVersionTemplate("tracecheck {{.Version}}\n")
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(
		newReviewCommand(a),
		newPreviewCommand(a),
		newDemoCommand(a),
		newDoctorCommand(a),
		newVerifyCommand(a),
		newEvidenceCommand(a),
		newAssessCommand(a),
		newChecksCommand(a),
		newMergeCommand(a),
		newPostCommand(a),
		newCompareCommand(a),
		newResolveCommand(a),
		newMCPCommand(a),
		newInstallCommand(a),
		newHookCommand(a),
		newProveCommand(a),
		newStatsCommand(a),
		newTraceCommand(a),
		newEvalCommand(a),
		newBacktestCommand(a),
	)
	acceptSwitchForms(root)
	allowFlagsFirst(root)
	return root
}
