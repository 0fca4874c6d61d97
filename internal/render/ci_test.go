package render

import (
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

func TestLargeReportsFitGitHub(t *testing.T) {
	r := report.New()
	for range 600 {
		r.Decisions = append(r.Decisions, verify.Decision{
			Candidate: packets.Candidate{Check: "rule", Path: "a.go", Range: collect.Range{Start: 3, End: 2}, Hypothesis: strings.Repeat("é", 1000)},
			Verdict:   verify.Verdict{Status: verify.Supported},
		})
	}
	if summary := GitHubSummary(r); len(summary) >= 1<<20 || !strings.Contains(summary[:1000], "cut short") {
		t.Errorf("a summary of %d bytes starts %q", len(summary), summary[:1000])
	}
	run := SARIF(r).Runs[0]
	if n := len(SummaryComment(r, Overview{})); n > 60_000 {
		t.Errorf("a summary comment has %d bytes", n)
	}
	if region := run.Results[0].Locations[0].Physical.Region; region.EndLine != 3 {
		t.Errorf("an empty range became %+v", region)
	}
}
