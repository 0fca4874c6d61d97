package review_test

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/internal/hypothesis"
	"github.com/tracecheck/tracecheck/internal/judgetest"
	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/review"
	"github.com/tracecheck/tracecheck/judge"
	"github.com/tracecheck/tracecheck/packets"
)

const (
	rateSource    = "def rate(hits, total):\n    return hits / total\n"
	summarySource = "from rate import rate\n\ndef summary(runs):\n    return rate(1, len(runs))\n"
)

func checkoutOf(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	if out, err := exec.Command("git", "init", "-q", dir).CombinedOutput(); err != nil {
		t.Fatalf("git init: %v: %s", err, out)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if out, err := exec.Command("git", "-C", dir, "add", "-A").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	return dir
}

func verifyIn(t *testing.T, s *judgetest.Server, dir string, claim hypothesis.ClaimInput) (report.Verifications, error) {
	service := review.Service{Getenv: s.Getenv, Warn: func(message string) { t.Error(message) }}
	return service.Verify(t.Context(), review.VerifyRequest{Repo: dir, Input: hypothesis.Input{ClaimInput: claim}})
}

func TestVerifyChecksFilesAfterTheJudge(t *testing.T) {
	for want, edit := range map[string]func(dir string) error{
		"(rate.py): the file changed": func(dir string) error {
			return os.WriteFile(filepath.Join(dir, "rate.py"), []byte(rateSource+"# more\n"), 0o600)
		},
		"(summary.py): the file was deleted": func(dir string) error { return os.RemoveAll(filepath.Join(dir, "summary.py")) },
	} {
		dir := checkoutOf(t, map[string]string{"rate.py": rateSource, "summary.py": summarySource})
		s := judgetest.New(t, func(judgetest.Question) judge.Answer {
			if err := edit(dir); err != nil {
				t.Error(err)
			}
			return judge.Answer{}
		})
		_, err := verifyIn(t, s, dir, hypothesis.ClaimInput{Hypothesis: "total can be zero", At: "rate.py:2"})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestVerifyRefusesInputOverItsLimits(t *testing.T) {
	dir := checkoutOf(t, map[string]string{
		"rate.py": rateSource, "wide.txt": strings.Repeat("界", 20001), "huge.txt": strings.Repeat("x\n", 1<<20+1), "image": "a\x00b",
	})
	quoting := func(path string) hypothesis.ClaimInput {
		return hypothesis.ClaimInput{Hypothesis: "h", At: "rate.py:2", Evidence: []hypothesis.EvidenceInput{
			{ID: "big", Path: path, StartLine: 1, EndLine: new(1), Role: packets.Contract},
		}}
	}
	s := judgetest.New(t, nil)
	for want, claim := range map[string]hypothesis.ClaimInput{
		"big (wide.txt): it brings the evidence to 60003 bytes": quoting("wide.txt"),
		"big (huge.txt): the file has 2097154 bytes":            quoting("huge.txt"),
		"big (image): it is a binary file":                      quoting("image"),
		"over the limit of 12000":                               {Hypothesis: "h", At: "wide.txt:1"},
		"hypothesis: length must be <= 4000":                    {Hypothesis: strings.Repeat("h", 4001), At: "rate.py:2"},
	} {
		if _, err := verifyIn(t, s, dir, claim); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	if s.Count() != 0 {
		t.Errorf("%d requests were sent", s.Count())
	}
}

// The output of evidence is input for verify, though a secret in it was redacted.
func TestSecretsStayOutOfEvidenceAndVerifications(t *testing.T) {
	secret := "ghp_" + "x7Kq2Lm9Rt4Vb8Nc1Zs5Wd3Hf6Jg0PyAeUiO"
	line := `    token = "` + secret + `"`
	dir := checkoutOf(t, map[string]string{
		"rate.py":    strings.Replace(rateSource, "\n", "\n"+line+"\n", 1),
		"summary.py": strings.Replace(summarySource, ":\n", ":\n"+line+"\n", 1),
	})
	s := judgetest.New(t, nil).With("*_assessment -> needs_context", "missing_evidence -> caller")
	found, err := new(review.Service).Evidence(t.Context(), review.EvidenceRequest{Dir: dir, Places: []string{"rate.py:2-3"}})
	if err != nil {
		t.Fatal(err)
	}
	shown, _ := json.Marshal(found[0])
	var in hypothesis.Input
	if err := hypothesis.Schema.Decode("evidence", shown, &in); err != nil {
		t.Fatal(err)
	}
	claim := in.ClaimInput
	claim.Hypothesis, claim.Contract, claim.MissingContext = "it leaks "+secret, "keep "+secret, []string{secret}
	claim.Evidence, claim.Gather = claim.Evidence[:1], new(true)
	all, err := verifyIn(t, s, dir, claim)
	if err != nil || s.Count() != 2 {
		t.Fatalf("got %v after %d requests", err, s.Count())
	}
	result, _ := json.Marshal(all)
	if !strings.Contains(string(result), "redacted in summary.py") {
		t.Errorf("no note of the redaction in %s", result)
	}

	claim.Evidence[0].Content = "def rate(hits, total):\n" + line + " # stale"
	_, mismatch := verifyIn(t, s, dir, claim)
	if mismatch == nil {
		t.Fatal("a stale excerpt passed")
	}
	for _, text := range []string{string(shown), string(result), s.Requests()[1].Body, mismatch.Error()} {
		if strings.Contains(text, secret[4:]) {
			t.Errorf("the secret is in %s", text)
		}
	}
}

func TestJudgeIsToldOfCallersThatDidNotFit(t *testing.T) {
	files := map[string]string{"rate.py": rateSource}
	for name := 'a'; name <= 't'; name++ {
		files[string(name)+".py"] = summarySource
	}
	s := judgetest.New(t, nil)
	if _, err := verifyIn(t, s, checkoutOf(t, files), hypothesis.ClaimInput{Hypothesis: "total can be zero", At: "rate.py:2"}); err != nil {
		t.Fatal(err)
	}
	if state := s.Requests()[0].State; !strings.Contains(state, "more callers than those shown") {
		t.Errorf("got %s", state)
	}
}

// Every file defines and calls its own new, so the name alone rules out none.
func BenchmarkEvidenceForACommonName(b *testing.B) {
	files := map[string]string{}
	for i := range 10000 {
		files[fmt.Sprintf("m%d.py", i)] = "def new():\n    return 1\n" + strings.Repeat("\ndef use():\n    return new() + 1\n", 80)
	}
	req := review.EvidenceRequest{Dir: checkoutOf(b, files), Places: []string{"m0.py:2"}}
	for b.Loop() {
		if _, err := new(review.Service).Evidence(b.Context(), req); err != nil {
			b.Fatal(err)
		}
	}
}
