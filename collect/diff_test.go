package collect

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func randomLines(r *rand.Rand, n, kinds int) string {
	var text strings.Builder
	for range n {
		text.WriteString(strconv.Itoa(r.IntN(kinds)) + "\n")
	}
	return text.String()
}

// replay applies hunks to before, and returns how many lines they touch.
func replay(t *testing.T, before, after string) (touched int) {
	t.Helper()
	a, b := splitLines(before), splitLines(after)
	var got []string
	done := 0
	for i, h := range Diff(before, after) {
		if i > 0 && h.Before.Start-1 <= done || h.Before.Len()+h.After.Len() == 0 {
			t.Fatalf("hunk %v is empty or touches the last: %q, %q", h, before, after)
		}
		got = append(got, a[done:h.Before.Start-1]...)
		if len(got) != h.After.Start-1 {
			t.Fatalf("hunk %v is misplaced: %q, %q", h, before, after)
		}
		got, done = append(got, b[h.After.Start-1:h.After.End]...), h.Before.End
		touched += h.Before.Len() + h.After.Len()
	}
	if !slices.Equal(append(got, a[done:]...), b) {
		t.Fatalf("the hunks do not turn %q into %q", before, after)
	}
	return touched
}

func shortestScript(a, b []string) int {
	row := make([]int, len(b)+1)
	for i := range a {
		last := slices.Clone(row)
		for j := range b {
			if row[j+1] = max(row[j], last[j+1]); a[i] == b[j] {
				row[j+1] = last[j] + 1
			}
		}
	}
	return len(a) + len(b) - 2*row[len(b)]
}

func TestDiffIsShortestForSmallEdits(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		before, after := randomLines(r, r.IntN(14), 1+r.IntN(5)), randomLines(r, r.IntN(14), 1+r.IntN(5))
		if got, want := replay(t, before, after), shortestScript(splitLines(before), splitLines(after)); got != want {
			t.Fatalf("%q, %q: %d lines, and %d would do", before, after, got, want)
		}
	}
}

func TestDiffIsRightForLargeEdits(t *testing.T) {
	r := rand.New(rand.NewPCG(3, 4))
	for _, kinds := range []int{2, 30, 1000, 5000} {
		replay(t, randomLines(r, 3000, kinds), randomLines(r, 1500, kinds))
	}
	moved, rest := numbered("moved", 600), numbered("rest", 3000)
	if got := replay(t, moved+rest, rest+moved); got != 1200 {
		t.Errorf("moving 600 lines touched %d", got)
	}
}

func TestNewFunctionLeavesItsNeighboursAlone(t *testing.T) {
	test := func(name string) string { return "#[test]\nfn " + name + "() {\n    run();\n}\n" }
	got := Diff(test("a")+"\n"+test("c"), test("a")+"\n"+test("b")+"\n"+test("c"))
	if want := []Hunk{{Range{6, 5}, Range{6, 10}}}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func FuzzDiffLines(f *testing.F) {
	f.Add("a\nb\n\nc", "\nb\nb\nc\n")
	f.Fuzz(func(t *testing.T, before, after string) { replay(t, before, after) })
}

func BenchmarkDiffLines(b *testing.B) {
	r := rand.New(rand.NewPCG(5, 6))
	source := numbered("some ordinary source", maxFile/32)
	for name, texts := range map[string][2]string{
		"2MiB-scattered": {source, strings.ReplaceAll(source, "00\n", "00;\n")},
		"2MiB-noise":     {randomLines(r, maxFile/2, 10), randomLines(r, maxFile/2, 10)},
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Diff(texts[0], texts[1])
			}
		})
	}
}
