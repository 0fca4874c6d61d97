package verify_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/judgetest"
	"github.com/tracecheck/tracecheck/packets"
	"github.com/tracecheck/tracecheck/verify"
)

var suspectDivision = []string{"*_suspect -> yes 0.5", "*_line -> ~hits / total", "*_mechanism -> missing-check", "*_assessment -> supported"}

func TestQuietScreenIsOnlyCounted(t *testing.T) {
	s := judgetest.New(t, nil).With("*_suspect -> yes 0.49")
	res := review(t, s.Judge(), verify.Options{}, screen("a.py", "a", 1))
	expect(t, "decisions, screens and requests", [3]int{len(res.Decisions), res.Screened, s.Count()}, [3]int{0, 1, 1})
}

func TestSuspectScreenBecomesAClaim(t *testing.T) {
	s := judgetest.New(t, nil).With(suspectDivision...)
	d := review(t, s.Judge(), verify.Options{}, screen("a.py", "a", 5)).Decisions[0]
	expect(t, "claim", fmt.Sprintln(d.Status, d.Range, d.Column, d.Quote, d.Detail, len(d.ID)), "supported {7 7} 5 return scale * hits / total missing-check 24\n")
	expect(t, "requests", s.Count(), 4)

	renamed := screen("b.py", "a", 50)
	renamed.Candidate.PreviousPath = "a.py"
	expect(t, "fingerprint after a move", review(t, s.Judge(), verify.Options{}, renamed).Decisions[0].Fingerprint, d.Fingerprint)

	s.With(append([]string{"*_mechanism -> wrong-value"}, suspectDivision...)...)
	other := review(t, s.Judge(), verify.Options{}, screen("a.py", "a", 5)).Decisions[0]
	expect(t, "another mechanism is another finding", other.ID != d.ID && other.Fingerprint != d.Fingerprint, true)
}

func TestScreenDoesNotRepeatAFinding(t *testing.T) {
	for name, tc := range map[string]struct {
		other verify.Claim
		rule  string
		want  string
	}{
		"a supported lead": {lead("a.py", "a", 1), "", "a:supported"},
		"a proof":          {proof("a.py", "a", 1), "", "a:supported"},
		"another screen":   {screen("a.py", "outer", 1), "", "a:supported"},
		"a refuted lead":   {lead("a.py", "a", 1), "lead-*_assessment -> not_supported", "a:supported a:not_supported"},
		"another line":     {lead("a.py", "a", 1), "*_line -> ~scale = 100", "a:supported a:supported"},
	} {
		s := judgetest.New(t, nil).With(append([]string{tc.rule}, suspectDivision...)...)
		expect(t, name, summary(review(t, s.Judge(), verify.Options{}, screen("a.py", "a", 1), tc.other)), tc.want)
	}
}

func longScreen(lines []string, changed ...collect.Range) verify.Claim {
	c := screen("a.py", "a", 1)
	c.Candidate.Scope.End = len(lines)
	c.Evidence[0].Removed = nil
	c.Evidence[0].Content, c.Evidence[0].Changed = strings.Join(lines, "\n"), changed
	if r := changed[0]; r.Len() == 0 {
		c.Evidence[0].Removed = []packets.Removal{{Above: r.Start, StartLine: r.Start, Content: "guard()"}}
	}
	return c
}

func TestEveryChangedLineCanBePicked(t *testing.T) {
	lines := make([]string, 100)
	for i := range lines {
		lines[i] = fmt.Sprintf("step_%d()", i+1)
	}
	for name, tc := range map[string]struct {
		changed collect.Range
		pick    string
		want    collect.Range
	}{
		"one edit":          {collect.Range{Start: 70, End: 70}, "step_70(", collect.Range{Start: 70, End: 70}},
		"beside a removal":  {collect.Range{Start: 80, End: 79}, "step_85(", collect.Range{Start: 85, End: 85}},
		"more than 24 rows": {collect.Range{Start: 1, End: 100}, "step_99(", collect.Range{Start: 96, End: 100}},
	} {
		s := judgetest.New(t, nil).With("*_suspect -> yes", "*_line -> ~"+tc.pick)
		res := review(t, s.Judge(), verify.Options{}, longScreen(lines, tc.changed))
		if len(res.Decisions) != 1 {
			t.Fatalf("%s: got %s", name, summary(res))
		}
		expect(t, name, res.Decisions[0].Range, tc.want)
	}
}

func TestIdenticalLinesAreToldApart(t *testing.T) {
	claim := longScreen([]string{"def a():", "    step()", "    step()"}, collect.Range{Start: 2, End: 3})
	var found [2]verify.Decision
	for i := range found {
		s := judgetest.New(t, nil).With("*_suspect -> yes", fmt.Sprintf("*_line -> ~line %d", i+2))
		found[i] = review(t, s.Judge(), verify.Options{}, claim).Decisions[0]
		expect(t, "line", found[i].Range.Start, i+2)
	}
	expect(t, "same fingerprint", found[0].Fingerprint == found[1].Fingerprint, false)
}
