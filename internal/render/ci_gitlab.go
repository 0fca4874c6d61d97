package render

import (
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/internal/report"
)

// CodeQualityIssue is one item of GitLab's Code Quality report.
type CodeQualityIssue struct {
	Description string `json:"description"`
	CheckName   string `json:"check_name"`
	Fingerprint string `json:"fingerprint"`
	Severity    string `json:"severity"`
	Location    struct {
		Path  string `json:"path"`
		Lines struct {
			Begin int `json:"begin"`
			End   int `json:"end"`
		} `json:"lines"`
	} `json:"location"`
}

// CodeQuality lists the findings for GitLab, ready to be encoded as JSON.
func CodeQuality(r *report.Report) []CodeQualityIssue {
	issues := []CodeQualityIssue{}
	for _, d := range r.Findings() {
		parts := paragraphs(d, Prose)
		if d.Fix != nil { // a description is one line
			parts = slices.Insert(parts, 1, fixLabel(d), Code(strings.ReplaceAll(strings.TrimSpace(d.Fix.Text), "\n", " ⏎ ")))
		}
		issue := CodeQualityIssue{
			Description: strings.Join(parts, " "), CheckName: d.Check,
			Fingerprint: Identity(d), Severity: bySeverity(d, "critical", "major", "minor"),
		}
		at := shownAt(d)
		issue.Location.Path, issue.Location.Lines.Begin, issue.Location.Lines.End = at.path, at.start, at.end
		issues = append(issues, issue)
	}
	return issues
}
