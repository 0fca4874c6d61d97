package all

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// TestScannersSurviveTheirLimits fills each counter, stack and buffer that a
// hand-written scanner keeps. A fault ends the test's process.
func TestScannersSurviveTheirLimits(t *testing.T) {
	for _, form := range []struct{ path, start, repeated, end string }{
		{"word.rb", "x = <<", "A", "\ntext\n"},
		{"heredocs.rb", "f(", "<<A,\t", "<<BCD)\n"},
		{"nested.rb", "", "\"#{\n", "<<ABCDEFGHIJ\n"},
		{"brackets.rb", "%w", "(\n", ""},
		{"nested.kt", "val x = ", "\"${\n", ""},
		{"nested.cs", "var x = ", "$@\"{\n", ""},
		{"quotes.cs", "var x = $$", "\"", "{{x}}"},
		{"word.php", "<?php $x = <<<", "A", "\ntext\n"},
		{"nested.php", "<?php ", "<<<A\n{$a[", ""},
		{"hashes.swift", "let x = ", "#", "\"a\\#(b)\""},
		{"tag.cc", "auto x = R\"", "a", "(text"},
	} {
		for _, count := range []int{16, 128, 202, 203, 204, 255, 256, 257, 1018, 1019, 1020, 1025} {
			text := form.start + strings.Repeat(form.repeated, count) + form.end
			if file, err := syntax.NewCache().Try(form.path, text); file == nil && err == nil {
				t.Errorf("%s with %d has neither a tree nor a reason", form.path, count)
			}
		}
	}
}

// TestMangledSamples cuts and splices the samples of the languages that have only an outline.
func TestMangledSamples(t *testing.T) {
	const rounds = 25
	random := rand.New(rand.NewPCG(1, 2))
	for _, archive := range archives(t, "../*/testdata/*.txtar") {
		for _, sample := range archive.Files {
			if lang.Of(sample.Name).Depth() != lang.Outline {
				continue
			}
			for range rounds {
				text := string(sample.Data)
				for range 1 + random.IntN(4) {
					at, from := random.IntN(len(text)+1), random.IntN(len(text)+1)
					text = text[:at] + text[from:min(len(text), from+random.IntN(20))] + text[min(len(text), at+random.IntN(20)):]
				}
				checkAnyText(t, sample.Name, text)
			}
		}
	}
}
