package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/verify"
)

func outcomeHeading(o logbook.Outcome, style Style) string {
	return fmt.Sprintf("%s  %s  %s\n  %s\n", style.Bold(Line(fmt.Sprintf("%s:%d", o.Path, o.Line))), Line(o.Check),
		style.Faint(Line(fmt.Sprintf("%.8s", o.ID))), Line(o.Hypothesis))
}

// Resolved confirms a person's outcome. shared names the file that it was
// also written to, if any.
func Resolved(o logbook.Outcome, shared string, style Style) string {
	text := fmt.Sprintf("%sRecorded as %s. The decision in %s was %s.\n",
		outcomeHeading(o, style), style.Bold(string(o.Result)), Line(o.Trace), Line(string(o.Status)))
	switch {
	case !o.Result.Dismisses() || o.Status == verify.NotSupported:
	case o.Dismissible():
		text += "It stays out of the status until its evidence changes.\n"
	default:
		text += "Its report has no fingerprints, so later reviews will raise it again; resolve it from one of those.\n"
	}
	switch {
	case shared != "" && o.Result.Dismisses():
		text += "Commit " + shared + " so that teammates and CI honour it.\n"
	case shared != "":
		text += shared + " does not dismiss it.\n"
	}
	return text
}

// Proved says what a reproducer's run shows, and what to do next.
func Proved(o logbook.Outcome, style Style) string {
	var b strings.Builder
	b.WriteString(outcomeHeading(o, style) + "  " + Block(runStory(o.Run)) + "\n")
	quote := func(output string) {
		for line := range strings.Lines(output) {
			b.WriteString("  " + style.Faint("| "+Block(strings.TrimRight(line, "\r\n"))) + "\n")
		}
	}
	if quote(o.Output); o.Baseline != nil {
		said := ":"
		if o.Baseline.Output == "" {
			said = ", it printed nothing."
		}
		b.WriteString("  On the baseline, with " + Line(cmp.Or(strings.Join(o.Baseline.Added, ", "), "no test")) + " added" + said + "\n")
		quote(o.Baseline.Output)
	}
	paint, meaning := style.Unsure, ""
	switch o.Result {
	case logbook.Reproduced:
		paint, meaning = style.Bad, "the command fails. Check that it fails for this reason, repair the code, and run it again."
	case logbook.Regression:
		paint, meaning = style.Bad, "the command passes on the baseline and fails now, so the change broke it. The finding counts as real."
	case logbook.AlreadyFailing:
		meaning = "the command also fails on the baseline. The defect, or a failure, was already there, " +
			"as when the test needs code that the change added. Compare the two outputs."
	case logbook.StillFailing:
		paint, meaning = style.Bad, "the command failed before, and fails now."
	case logbook.FixDemonstrated:
		paint, meaning = style.Good, "the command failed before, the code has changed and the tests have not, and it passes. The finding counts as real."
	case logbook.NotReproduced:
		meaning = "the command passes. To show a fix, it must fail first and pass after the finding's code changes."
		if o.TestsChanged {
			meaning = "the command passes, but a test or a file that it names has changed since it failed. " +
				"To show a fix, undo the repair, see it fail, and repair again."
		}
	case logbook.CouldNotRun:
		meaning = "this shows nothing about the finding."
		if len(o.Command) == 1 && strings.Contains(o.Command[0], " ") {
			meaning += " The command runs with no shell: leave out the quotes around it, or start it with sh -c."
		}
	}
	if o.Baseline != nil && !o.Baseline.Ran() {
		meaning += " The run on the baseline shows nothing."
	}
	return b.String() + paint(string(o.Result)) + ": " + meaning + "\n"
}
