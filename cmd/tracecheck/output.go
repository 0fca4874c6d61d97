package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/tracecheck/tracecheck/internal/render"
	"github.com/tracecheck/tracecheck/internal/report"
)

// reportOutput is how a command prints and saves a report, and exits on it.
type reportOutput struct {
	format, out, sarif, failOn string
	json                       bool
}

func (o *reportOutput) addFlags(cmd *cobra.Command) {
	addOneOf(cmd, &o.format, "format", "what to print (default text on a terminal, else markdown)",
		"text", "markdown", "json", "sarif", "github", "gitlab", "rdjson")
	cmd.Flags().BoolVar(&o.json, "json", false, "the same as --format json")
	cmd.Flags().StringVar(&o.out, "out", "", "also save the report as JSON in `FILE`")
	cmd.Flags().StringVar(&o.sarif, "sarif", "", "also save the findings as SARIF 2.1.0 in `FILE`")
	addOneOf(cmd, &o.failOn, "fail-on", "what fails the command; findings forgives only a judge's doubt (default uncertain)",
		"uncertain", "findings", "never")
}

// prepare finds what would stop the output, before any work is paid for. In a
// GitHub job, it also keeps the names in messages from being read as commands.
func (o *reportOutput) prepare(a *app) error {
	if o.format == "github" || a.getenv("GITHUB_ACTIONS") == "true" {
		a.stderr = jobLog{a.stderr}
	}
	if o.json && o.format != "" && o.format != "json" {
		return errors.New("--json and --format " + o.format + " disagree; keep one, or save the JSON with --out")
	}
	if err := errors.Join(checkOutput("--out", o.out, savedReport), checkOutput("--sarif", o.sarif, savedSARIF)); err != nil {
		return err
	}
	if sameFile(o.out, o.sarif) {
		return errors.New("--out and --sarif name the same file; give each its own")
	}
	return nil
}

// sameFile reports whether two paths, which need not exist yet, name one file.
func sameFile(a, b string) bool {
	same := func(a, b string) bool {
		x, errX := os.Stat(a)
		y, errY := os.Stat(b)
		return errX == nil && errY == nil && os.SameFile(x, y)
	}
	return a != "" && b != "" && (same(a, b) || filepath.Base(a) == filepath.Base(b) && same(filepath.Dir(a), filepath.Dir(b)))
}

// finish prints the report, saves it even if printing failed, and returns the
// error that sets the exit code. failure is why the report is empty, if it is.
func (o *reportOutput) finish(a *app, r *report.Report, failure error) error {
	return o.conclude(r, failure, o.print(a, r))
}

// conclude saves the report, and joins errs to the error that sets the exit code.
func (o *reportOutput) conclude(r *report.Report, errs ...error) error {
	errs = append(errs, saveJSON("--out", o.out, r))
	if o.sarif != "" {
		errs = append(errs, saveJSON("--sarif", o.sarif, render.SARIF(r)))
	}
	err := errors.Join(errs...)
	switch {
	case r.Stale:
		return errors.Join(err, exitCode(exitStale))
	case err != nil || o.failOn == "never":
		return err
	case r.Status == report.NeedsAttention:
		return exitCode(exitFindings)
	case r.Status == report.Inconclusive && (o.failOn != "findings" || r.Incomplete()):
		return exitCode(exitInconclusive)
	}
	return nil
}

func (o *reportOutput) print(a *app, r *report.Report) error {
	switch {
	case o.json || o.format == "json":
		return a.printJSON(r)
	case o.format == "sarif":
		return a.printJSON(render.SARIF(r))
	case o.format == "github":
		return errors.Join(a.print(render.GitHubAnnotations(r)), appendStepSummary(a.getenv("GITHUB_STEP_SUMMARY"), r))
	case o.format == "gitlab":
		return printFindings(a, r, render.CodeQuality(r))
	case o.format == "rdjson":
		return printFindings(a, r, render.RDJSON(r))
	case o.format == "text" || o.format == "" && a.terminal():
		return a.print(render.ReportText(r, a.style()))
	}
	return a.print(render.ReportMarkdown(r))
}

// printFindings prints a format that has no place for a status or a gap, and
// says those on stderr: an empty list alone would read as clean.
func printFindings(a *app, r *report.Report, document any) error {
	err := a.printJSON(document)
	for _, text := range append([]string{render.Summary(r)}, r.Limitations...) {
		a.warn(render.Line(text))
	}
	return err
}

// appendStepSummary adds to the file in which a GitHub step writes its summary.
// An empty path is no output.
func appendStepSummary(path string, r *report.Report) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = io.WriteString(file, render.GitHubSummary(r))
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("GITHUB_STEP_SUMMARY: cannot write %s: %w", path, reason(err))
	}
	return nil
}

// jobLog is the stderr of a GitHub job. Each write must be whole lines.
type jobLog struct{ to io.Writer }

func (l jobLog) Write(p []byte) (int, error) {
	if _, err := io.WriteString(l.to, render.GitHubLog(string(p))); err != nil {
		return 0, err
	}
	return len(p), nil
}
