package render

import (
	"testing"

	"github.com/tracecheck/tracecheck/internal/question"
)

func TestQuestion(t *testing.T) {
	for hypothesis, want := range map[string]string{
		"`n` can be zero.":                     "Is it true that `n` can be zero?",
		"When `a. B` fails, nobody is told.":   "Is it true that when `a. B` fails, nobody is told?",
		"The name is gone. This is not proven": "Is it true that the name is gone? This is not proven",
		"Django sees no owner":                 "Is it true that Django sees no owner?",
		"Who owns this? Nobody.":               "Who owns this? Nobody.",
		"ruff (F841) reports: Unused name.":    "ruff (F841) reports: Unused name.",
		"":                                     "",
	} {
		if got := question.Of(hypothesis); got != want {
			t.Errorf("%q became %q, want %q", hypothesis, got, want)
		}
	}
}
