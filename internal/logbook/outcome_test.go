package logbook

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracecheck/tracecheck/internal/compact"
	_ "github.com/tracecheck/tracecheck/internal/lang/all"
	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/verify"
)

func resolve(t testing.TB, b *Book, id string, result Result, source reasoning.Author) Outcome {
	return must(b.Resolve(must(b.Find(t.Context(), Lookup{ID: id, Real: result == Real})), result, source, ""))
}

func annotated(b *Book, d verify.Decision, shared Dismissals) verify.Decision {
	decisions := []verify.Decision{d}
	b.Annotate(decisions, shared)
	return decisions[0]
}

func TestADismissalLastsUntilTheEvidenceChanges(t *testing.T) {
	b := tempBook(t)
	d := judged("aa", broken, 0.9)
	d.PreviousPath, d.Fingerprint = "old.py", d.FingerprintAt("old.py")
	logged(b, d, judged("bb", broken, 0.9))

	resolve(t, b, "aa", False, reasoning.ByAgent)
	if got, stats := annotated(b, d, nil), must(b.Stats()); got.Dismissed || got.CalibratedProbability != nil || stats.Samples != 0 || stats.AgentOutcomes != 1 {
		t.Errorf("an agent's word counted: %+v", stats)
	}
	resolve(t, b, "aa", WontFix, reasoning.ByPerson)
	resolve(t, b, "aa", Real, reasoning.ByAgent)
	for name, tc := range map[string]struct {
		d    verify.Decision
		want bool
	}{
		"the same":              {d, true},
		"rename committed":      {judged("aa", broken, 0.9), true},
		"other evidence":        {judged("aa", repaired, 0.9), false},
		"another finding in it": {judged("bb", broken, 0.9), false},
	} {
		if got := annotated(b, tc.d, nil).Dismissed; got != tc.want {
			t.Errorf("%s: dismissed = %v", name, got)
		}
	}
}

type folder string

func (f folder) ReadFile(path string, _ int) ([]byte, error) {
	return os.ReadFile(filepath.Join(string(f), path))
}

func TestSharedDismissals(t *testing.T) {
	mine, theirs, root := tempBook(t), tempBook(t), folder(t.TempDir())
	d := judged("aa", broken, 0.9)
	logged(mine, d)
	share := func(result Result) Dismissals {
		if err := mine.Share(string(root), root, resolve(t, mine, "aa", result, reasoning.ByPerson)); err != nil {
			t.Fatal(err)
		}
		return must(LoadDismissals(root))
	}
	share(False)
	shared := share(WontFix)
	if len(shared) != 1 || !annotated(theirs, d, shared).Dismissed || annotated(theirs, judged("aa", repaired, 0.9), shared).Dismissed {
		t.Errorf("shared = %+v", shared)
	}
	if resolve(t, mine, "aa", Real, reasoning.ByPerson); annotated(mine, d, shared).Dismissed {
		t.Error("a later confirmation lost to the shared dismissal")
	}
	if left := share(Real); len(left) != 0 {
		t.Errorf("after a confirmation: %+v", left)
	}
}

func TestSharedDismissalsAsPeopleSaveThem(t *testing.T) {
	const entry = `{"version": 1, "dismissed": [{"fingerprint": "f", "evidenceDigest": "d", "outcome": "false"%s}]}`
	for text, want := range map[string]string{
		"\ufeff" + fmt.Sprintf(entry, "\r\n"): "1 <nil>",
		"\n":                                  "0 <nil>",
		fmt.Sprintf(entry, `, "recordedAt": "2026-01-31 09:30"`): "recordedAt",
		fmt.Sprintf(entry, `, "reson": "typo"`):                  "dismissed[0].reson",
	} {
		root := t.TempDir()
		if err := replaceWithin(root, SharedPath, []byte(text)); err != nil {
			t.Fatal(err)
		}
		if list, err := LoadDismissals(folder(root)); !strings.Contains(fmt.Sprint(len(list), " ", err), want) {
			t.Errorf("%q gives %d entries and %v, want %s", text, len(list), err, want)
		}
	}
}

func TestTheSpecifiedCalibrationExamples(t *testing.T) {
	type sample struct {
		support float64
		result  Result
	}
	var ten []sample
	for i := range 10 {
		ten = append(ten, sample{0.9, map[bool]Result{true: Real, false: False}[i < 6]})
	}
	for _, tc := range []struct {
		samples                []sample
		calibrated, brier, ece float64
		precision              Interval
	}{
		{[]sample{{0.9, Real}, {0.8, False}, {0.6, Real}, {0.8, False}}, 0.785714, 0.3625, 0.525, Interval{0.150039, 0.849961}},
		{ten, 0.633975, 0.33, 0.3, Interval{0.312674, 0.83182}},
	} {
		b := tempBook(t)
		for i, s := range tc.samples {
			id := fmt.Sprint("a", i)
			for _, result := range []Result{Real, s.result} { // one judgment is one sample, however often it is met
				logged(b, judged(id, broken, s.support))
				resolve(t, b, id, result, reasoning.ByPerson)
			}
		}
		stats, next := must(b.Stats()), judged("new", broken, 0.9)
		got := []any{stats.Samples, *annotated(b, next, nil).CalibratedProbability, *stats.Brier, *stats.ECE, *stats.Interval}
		if diff := cmp.Diff([]any{len(tc.samples), tc.calibrated, tc.brier, tc.ece, tc.precision}, got); diff != "" {
			t.Error(diff)
		}
		if next.Model = "another"; annotated(b, next, nil).CalibratedProbability != nil {
			t.Error("one model's outcomes calibrate another")
		}
	}
}

func TestDisagreements(t *testing.T) {
	b := tempBook(t)
	for i, tc := range []struct {
		agent   verify.Status
		support float64
		result  Result
	}{
		{verify.Supported, 0.1, False}, {verify.NotSupported, 0.9, Real}, {verify.Supported, 0.1, Real},
		{verify.Supported, 0.9, False}, {verify.Uncertain, 0.9, Real},
	} {
		b.RecordVerification(reportOf(judged(fmt.Sprint(i), broken, tc.support)), Asked{Provisional: tc.agent})
		resolve(t, b, fmt.Sprint(i), tc.result, reasoning.ByPerson)
	}
	if got, want := must(b.Stats()).Disagreements, (Disagreements{Total: 3, Helped: 2, Hurt: 1}); got != want {
		t.Errorf("disagreements = %+v, want %+v", got, want)
	}
}

func TestConfirmingAfterTheFixScoresTheJudgmentBeforeIt(t *testing.T) {
	b := tempBook(t)
	before := logged(b, judged("aa", broken, 0.9))
	logged(b, judged("aa", repaired, 0.1))
	if o := resolve(t, b, "aa", Real, reasoning.ByPerson); o.Trace != before.Trace {
		t.Errorf("the outcome belongs to a decision that was %s", o.Status)
	}
	logged(b, judged("bb", broken, 0.9))
	second := logged(b, judged("bb", broken, 0.1))
	if o := resolve(t, b, "bb", Real, reasoning.ByPerson); o.Trace != second.Trace {
		t.Error("a miss on the same code was hidden")
	}
}

func TestReproducerOutcomes(t *testing.T) {
	b := tempBook(t)
	first := logged(b, judged("aa", broken, 0.9))
	files := map[string]string{}
	read := func(path string) (string, error) {
		if text, ok := files[path]; ok {
			return text, nil
		}
		return "", fs.ErrNotExist
	}
	token := "ghp_" + "aB3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hI6"
	for i, step := range []struct {
		command, code string
		exit          int
		want          Result
	}{
		{"test", broken, 0, NotReproduced},
		{"test", broken, 1, Reproduced},
		{"test", broken, 1, StillFailing},
		{"test", "import os\r\n\r\n" + strings.ReplaceAll(broken, "\n", "\r\n\r\n"), 0, NotReproduced}, // it only moved
		{"test", broken + " + 1", 1, StillFailing},
		{"test", broken + " + 1", 0, NotReproduced}, // unchanged since it failed
		{"other", repaired, 0, NotReproduced},
		{"test", repaired, -2, CouldNotRun},
		{"test", repaired, 0, FixDemonstrated},
		{"test", repaired, 1, Reproduced},
	} {
		files["rate.py"], files["test_rate.py"] = step.code, fmt.Sprint("edited ", i)
		if step.command == "other" {
			logged(b, judged("aa", repaired, 0.1))
		}
		f := must(b.Find(t.Context(), Lookup{ID: "aa"}))
		o := must(b.Prove(f, Run{Command: []string{step.command, token}}, func() (Worktree, error) { return Worktree{Read: read}, nil }, func(r *Run) error {
			if r.Output = strings.Repeat("é", maxOutput) + "\ntoken " + token; step.exit != -2 {
				r.ExitCode = &step.exit
			}
			return nil
		}))
		if o.Result != step.want || len(o.Output) > maxOutput+3 || strings.Contains(string(compact.MustJSON(o)), token) {
			t.Fatalf("step %d: %s with %d bytes of output, want %s and no secret", i, o.Result, len(o.Output), step.want)
		}
		if o.Result == FixDemonstrated && o.Trace != first.Trace {
			t.Error("the fix was credited to the review of the repaired code")
		}
		if stats := must(b.Stats()); (stats.Samples == 1 && *stats.Brier == 0.01) != (i >= 8) {
			t.Errorf("step %d: %d samples", i, stats.Samples)
		}
	}
}

func TestASavedReportIsAdoptedOnce(t *testing.T) {
	b := tempBook(t)
	d := judged("aa", broken, 0.9)
	d.Rounds, d.Evidence, d.Model = nil, nil, ""
	saved := reportOf(d)
	saved.Models = []string{"jev-1.13.0"}
	trace := must(b.Adopt(saved))
	if again := must(b.Adopt(saved)); again != trace || must(b.List(t.Context()))[0].Records != 6 {
		t.Errorf("adopted as %s and as %s", trace, again)
	}
	if o := resolve(t, b, "aa", Real, reasoning.ByPerson); o.Model != "jev-1.13.0" {
		t.Errorf("model = %q", o.Model)
	}
}
