package xref

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"testing"

	"github.com/tracecheck/tracecheck/collect"
)

// bigCrate is a Rust crate of 6 kB files, which it makes up as they are read.
// Each declares a `new` and calls its neighbour's, except that one in a hundred
// calls the first file's.
type bigCrate struct {
	paths  []string
	files  int
	filler string
}

func newBigCrate(files int) bigCrate {
	c := bigCrate{files: files, paths: []string{"Cargo.toml", "src/lib.rs"}}
	for i := range files {
		if c.paths = append(c.paths, fmt.Sprintf("src/d%d/m%d.rs", i/100, i)); i%100 == 0 {
			c.paths = append(c.paths, fmt.Sprintf("src/d%d/mod.rs", i/100))
		}
	}
	slices.Sort(c.paths)
	for j := range 60 {
		c.filler += fmt.Sprintf("pub fn work_%d(n: usize) -> usize {\n    let items = Vec::<u8>::new();\n    items.len() + n\n}\n", j)
	}
	return c
}

func (c bigCrate) Paths() []string     { return c.paths }
func (bigCrate) Untracked(string) bool { return false }

func (c bigCrate) Read(path string) (string, error) {
	i, err := strconv.Atoi(Stem(path)[1:])
	if path == "Cargo.toml" {
		return "[package]\nname = \"big\"\n", nil
	} else if err != nil {
		return "\n", nil
	}
	other := (i + 1) % c.files
	if i%100 == 50 {
		other = 0
	}
	return fmt.Sprintf(`use crate::d%d::m%d::Type%[2]d;
pub struct Type%[3]d;
impl Type%[3]d {
    pub fn new() -> Self { Self }
    pub fn size(&self) -> usize { Type%[2]d::new().size() }
}
`, other/100, other, i) + c.filler, nil
}

func (c bigCrate) Scan(ctx context.Context, paths []string, visit func(string, []byte)) ([]string, error) {
	for _, path := range paths {
		text, _ := c.Read(path)
		visit(path, []byte(text))
	}
	return nil, ctx.Err()
}

func reportMemory(b *testing.B) {
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	b.ReportMetric(float64(stats.Sys)/1e6, "MB-held")
}

// BenchmarkEvidence covers all that the command does but print: it lists a real
// repository of 10,000 files, and starts with nothing parsed.
func BenchmarkEvidence(b *testing.B) {
	root, crate := b.TempDir(), newBigCrate(10_000)
	for _, path := range crate.Paths() {
		text, _ := crate.Read(path)
		path = filepath.Join(root, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			b.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			b.Fatal(err)
		}
	}
	for _, args := range [][]string{{"init", "-q"}, {"add", "-A"}} {
		if out, err := exec.Command("git", append([]string{"-C", root}, args...)...).CombinedOutput(); err != nil {
			b.Skipf("git %s: %v: %s", args[0], err, out)
		}
	}
	for name, at := range map[string]int{"new": 4, "size": 5, "work_0": 7} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				repository, err := collect.Open(b.Context(), root)
				if err != nil {
					b.Fatal(err)
				}
				tree, err := repository.WorkingTree(b.Context())
				if err != nil {
					b.Fatal(err)
				}
				if found, err := index(tree).Evidence(b.Context(), "src/d0/m0.rs", line(at)); err != nil || name != "work_0" && len(found.Evidence) < 8 {
					b.Fatalf("%d items, error %v", len(found.Evidence), err)
				}
			}
			reportMemory(b)
		})
	}
}

// BenchmarkSupport changes a much-repeated name in 1,000 of 100,000 files.
func BenchmarkSupport(b *testing.B) {
	tree := newBigCrate(100_000)
	var targets []Target
	for i := range 1000 {
		targets = append(targets, Target{Path: fmt.Sprintf("src/d%d/m%d.rs", i, i*100), Range: line(4)})
	}
	for b.Loop() {
		if found := index(tree).Supporter(b.Context()).Support(targets); len(found[0].Evidence) == 0 {
			b.Fatal("no support")
		}
	}
	reportMemory(b)
}
