package propose

import (
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/mechanism"
)

func TestSentence(t *testing.T) {
	for want, c := range map[string]claim{
		"When the list is empty, the loop never ends.": {Trigger: "when the list is empty,", Result: "The loop never ends."},
		"An empty list: URL is nil.":                   {Trigger: "An empty list.", Result: "URL is nil"},
		"parse() fails.":                               {Result: "parse() fails"},
	} {
		if got := c.sentence(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

// Whatever a model writes, it is refused or it is bounded, and a quote that is
// located is really there.
func FuzzReadReply(f *testing.F) {
	f.Add(`{"claims":[{"path":"a.py","line":2,"quote":"2+| return x / y","trigger":"When y is 0","result":"it fails","mechanism":"race","probability":0.5,"needs":["f"],"fix":"pass"}],"needs":["g"]}`)
	f.Add(`{"claims":[{"path":"a","line":-9223372036854775808,"quote":"x\n\ny","result":".","probability":1e300}]}`)
	f.Add(`{"claims":null}`)
	file := evidence.NewFile("a.py", "def f(x, y):\n    return x / y\n\n")
	f.Fuzz(func(t *testing.T, data string) {
		r, err := readReply([]byte(data))
		if err == nil && r.Claims == nil || len(r.Needs) > maxNeeds {
			t.Fatalf("accepted %+v", r)
		}
		for _, c := range r.Claims {
			sentence := c.sentence()
			if !utf8.ValidString(sentence) || strings.Contains(sentence, "\n") || len(sentence) > 2*maxClauseBytes+20 {
				t.Errorf("sentence %q", sentence)
			}
			if c.Probability < 0 || c.Probability > 1 || !slices.Contains(mechanism.Labels(), c.Mechanism) {
				t.Errorf("claim %+v", c)
			}
			if lines, ok := file.Locate(c.Quote, c.Line); ok && !strings.Contains(strings.Join(strings.Fields(file.Text(lines)), ""), strings.TrimRight(evidence.Squeeze(c.Quote), ";,")) {
				t.Errorf("%q is not on lines %v", c.Quote, lines)
			}
		}
	})
}
