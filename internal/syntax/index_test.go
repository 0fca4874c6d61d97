package syntax

import (
	"slices"
	"strings"
	"testing"

	"github.com/tracecheck/tracecheck/internal/lang"
)

func TestIndexesAnswerLikeAFullScan(t *testing.T) {
	samples := map[string]string{
		".py": "import os\nclass A:\n    def f(self, é):\n        self.x = é\n        return os.f(\n            self.x)\n\nA().f(A)\n",
		".js": "",
	}
	for language := range foldSamples {
		samples[language] = foldSample(language)
	}
	for language, text := range samples {
		file, err := parse(lang.Of(language), text, parseOptions{})
		if err != nil {
			t.Fatal(err)
		}
		symbols := file.Outline().Symbols()
		var all []Ref
		file.Root().Walk(func(n Node) bool {
			if ref, ok := symbols.RefAt(n); ok {
				all = append(all, ref)
			}
			return true
		})
		sameRefs := func(got []Ref, keep func(Ref) bool) bool {
			want := slices.DeleteFunc(slices.Clone(all), func(r Ref) bool { return !keep(r) })
			return slices.EqualFunc(got, want, func(a, b Ref) bool { return a.Node == b.Node })
		}
		for start := range strings.Count(text, "\n") + 2 {
			for end := start; end < start+3; end++ {
				outside := func(n Node) bool { return n.EndLine() < start || n.Line() > end }
				if !sameRefs(symbols.RefsIn(start, end), func(r Ref) bool { return !outside(r.Node) }) {
					t.Errorf("%s: wrong uses on lines %d-%d", language, start, end)
				}
				want := slices.DeleteFunc(slices.Clone(symbols.Decls), func(d *Decl) bool { return outside(d.Node) })
				if !slices.Equal(slices.Collect(symbols.DeclsOn(start, end)), want) {
					t.Errorf("%s: wrong declarations on lines %d-%d", language, start, end)
				}
			}
		}
		// The first searches read the text, and the later ones its index.
		for range 40 {
			for _, ref := range all {
				if !sameRefs(symbols.RefsTo(ref.Name), func(r Ref) bool { return r.Name == ref.Name }) {
					t.Fatalf("%s: wrong uses of %s", language, ref.Name)
				}
			}
		}
		if len(all) > 0 && symbols.index.words == nil {
			t.Errorf("%s: the words were never indexed", language)
		}
	}
}
