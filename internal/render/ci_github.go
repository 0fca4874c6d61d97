package render

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/verify"
)

// maxStepSummary is a little under the 1 MiB past which GitHub drops a summary.
const maxStepSummary = 1_000_000

// GitHubStatus writes a workflow command that sums the review up, and one for
// all of its gaps: a step shows only ten of each level, which findings need.
func GitHubStatus(r *report.Report) string {
	text := workflowCommand("notice", "title="+toolName, Line(Summary(r)))
	if len(r.Limitations) > 0 {
		text += workflowCommand("warning", "title=Incomplete review", strings.Join(each(r.Limitations, Line), "\n"))
	}
	return text
}

// GitHubAnnotations writes [GitHubStatus] and a command for each finding, most
// pressing first. Every line is a command of ours.
func GitHubAnnotations(r *report.Report) string {
	var b strings.Builder
	b.WriteString(GitHubStatus(r))
	for _, d := range Ranked(r) {
		lines := paragraphs(d, Line)
		lines[0] += judgment(d)
		if atCause(d) && d.LineText != "" {
			lines = slices.Insert(lines, 1, "    "+codeLine(d.LineText))
		}
		if d.Fix != nil {
			fix := []string{fixLabel(d)}
			for line := range strings.SplitSeq(d.Fix.Text, "\n") {
				fix = append(fix, "    "+Block(line))
			}
			lines = slices.Insert(lines, 1, fix...)
		}
		for _, l := range links(d) {
			lines = append(lines, Line(fmt.Sprintf("%s: %s:%d", l.label, l.path, l.start)))
		}
		title, at := fmt.Sprintf("%s %s %s", toolName, d.Check, ShortID(d.ID)), shownAt(d)
		b.WriteString(workflowCommand(bySeverity(d, "error", "warning", "notice"),
			fmt.Sprintf("file=%s,line=%d,endLine=%d,title=%s", commandPath(at.path), at.start, at.end, commandProperty(Line(title))),
			strings.Join(lines, "\n")))
	}
	return b.String()
}

func workflowCommand(level, properties, message string) string {
	return fmt.Sprintf("::%s %s::%s\n", level, properties, commandData(message))
}

func commandData(s string) string {
	return strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A").Replace(s)
}

func commandProperty(s string) string {
	return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(commandData(s))
}

// commandPath keeps every character that a command can carry, so that the
// annotation finds its file.
func commandPath(path string) string { return Block(commandProperty(path)) }

// GitHubLog makes whole lines of Tracecheck's messages inert in a job's log. The
// runner obeys "::" at the start of a line, and "##[" anywhere in one.
func GitHubLog(text string) string {
	var b strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(text, "##[", `##\[`)) {
		if !strings.HasPrefix(line, toolName) {
			b.WriteString("| ")
		}
		b.WriteString(line)
	}
	return b.String()
}

// GitHubSummary writes the Markdown for a job's summary page.
func GitHubSummary(r *report.Report) string {
	shown := *r
	shown.Decisions = r.Where(verify.Decision.Counts)
	shown.Trace = "" // the log stays on the runner
	text := ReportMarkdown(&shown)
	var preface string
	if len(r.Findings()) > 0 {
		preface = "Is a finding wrong? " + Prose(howToDismiss("ID")) + "\n\n"
	}
	if len(text) > maxStepSummary {
		// A cut between lines can leave a code block open, but never undo an escape.
		text = text[:strings.LastIndexByte(text[:maxStepSummary], '\n')+1]
		preface += "This summary is cut short. The JSON report has everything.\n\n"
	}
	heading, body, _ := strings.Cut(text, "\n\n")
	verdict, rest, _ := strings.Cut(body, "\n")
	return heading + "\n\n" + verdict + "\n\n" + preface + strings.TrimPrefix(rest, "\n")
}
