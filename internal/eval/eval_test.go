package eval

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/tracecheck/tracecheck/internal/judgetest"
)

const oneCase = `{"id":"a","real":true,"hypothesis":"h","evidence":[{"id":"e","path":"a.go","startLine":3,"role":"implementation","content":"x\ny"}],"target":{"evidenceId":"e","start":4,"end":4}}`

func TestStatistics(t *testing.T) {
	for _, c := range []struct {
		name      string
		got, want float64
	}{
		{"Wilson low of 8/10", RateOf(8, 10).Low, 0.4902},
		{"Wilson high of 8/10", RateOf(8, 10).High, 0.9433},
		{"Wilson high of 0/10", RateOf(0, 10).High, 0.2775},
		{"AUC with a tie", *auc([]float64{0.9, 0.5}, []float64{0.5, 0.1}), 0.875},
		{"sign test of 9 to 1", SignTest(9, 1), 0.0215},
		{"sign test of nothing", SignTest(0, 0), 1},
		{"sign test of many", SignTest(5000, 5000), 1},
		{"median", float64(percentile([]int64{1, 2, 3}, 50)), 2},
	} {
		if c.got != c.want {
			t.Errorf("%s: got %v, want %v", c.name, c.got, c.want)
		}
	}
}

func TestReadCases(t *testing.T) {
	plain, err := ReadCases("f", []byte(oneCase))
	saved, savedErr := ReadCases("f", []byte("\ufeff\r\n"+oneCase+"\r\n\r\n"))
	if err != nil || savedErr != nil || !cmp.Equal(plain, saved) {
		t.Errorf("a byte order mark or CRLF matters: %v, %v", err, savedErr)
	}
	for text, want := range map[string]string{
		"\n":                     "holds no cases",
		oneCase + "\n" + oneCase: `line 2 repeats the id "a" of line 1`,
		"{\n}":                   "one JSON object on each line",
		strings.Replace(oneCase, `"end":4`, `"end":5`, 1):                   "within lines 3-4",
		strings.Replace(oneCase, `"evidenceId":"e"`, `"evidenceId":"z"`, 1): "names no evidence",
	} {
		if _, err := ReadCases("f", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestSecretsAreNotSent(t *testing.T) {
	tail := "R8d2Kq7Lm4Xv9Tb3" + "Np6Zc1Wy5Hs0Jf8Ga2Ue"
	cases, err := ReadCases("f", []byte(strings.NewReplacer(`\ny`, `\nghp_`+tail, `"h"`, `"ghp_`+tail+`"`).Replace(oneCase)))
	if err != nil {
		t.Fatal(err)
	}
	server := judgetest.New(t, nil)
	answers, _ := LoadAnswers("")
	if err := Run(t.Context(), server.Judge(), cases, answers, Options{}); err != nil || strings.Contains(server.Requests()[0].Body, tail) {
		t.Errorf("the secret was sent (%v)", err)
	}
}

func TestARunResumesWhereverItWasKilled(t *testing.T) {
	cases, err := ReadCases("f", []byte(oneCase+"\n"+strings.NewReplacer(`"a"`, `"b"`, `"h"`, `"i"`).Replace(oneCase)))
	if err != nil {
		t.Fatal(err)
	}
	server, path := judgetest.New(t, nil), filepath.Join(t.TempDir(), "answers.jsonl")
	run := func() {
		t.Helper()
		answers, err := LoadAnswers(path)
		if err == nil {
			err = Run(t.Context(), server.Judge(), cases, answers, Options{})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	run()
	whole, _ := os.ReadFile(path)
	first := strings.IndexByte(string(whole), '\n')
	for cut, want := range map[int]int{0: 2, 5: 2, first - 1: 2, first: 1, first + 1: 1, first + 40: 1, len(whole): 0} {
		if err := os.WriteFile(path, whole[:cut], 0o600); err != nil {
			t.Fatal(err)
		}
		server.Reset()
		run()
		if answers, err := LoadAnswers(path); err != nil || answers.Len() != 2 || server.Count() != want {
			t.Errorf("cut at %d: %d requests, want %d (%v)", cut, server.Count(), want, err)
		}
	}
}
