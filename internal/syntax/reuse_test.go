package syntax

import (
	"flag"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

func TestSecondVersionReadsAsIfParsedAlone(t *testing.T) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		t.Fatal(err)
	}
	samples := maps.Clone(parseSamples)
	samples["b.rs"], samples["b.go"], samples["b.java"] = foldSample(".rs"), foldSample(".go"), foldSample(".java")
	rapid.Check(t, func(t *rapid.T) {
		path := rapid.SampledFrom(slices.Sorted(maps.Keys(samples))).Draw(t, "path")
		lines := strings.SplitAfter(samples[path], "\n")
		line := rapid.IntRange(0, min(len(lines)-1, 12))
		for range rapid.IntRange(1, 3).Draw(t, "edits") {
			copied := lines[line.Draw(t, "from")]
			lines[line.Draw(t, "to")] = rapid.SampledFrom([]string{"", "\n\n", copied, copied + copied, "  " + copied}).Draw(t, "text")
		}
		second, cache := strings.Join(lines, ""), NewCache()
		cache.ParseVersions(path, samples[path], second)
		if diff := cmp.Diff(describe(NewCache().Parse(path, second)), describe(cache.Parse(path, second))); diff != "" {
			t.Fatalf("(-alone +second):\n%s", diff)
		}
	})
}
