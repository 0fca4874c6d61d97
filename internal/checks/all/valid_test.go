package all

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/tracecheck/tracecheck/internal/checks"
	"github.com/tracecheck/tracecheck/packets"
)

// TestValidPrograms gives every proof the programs in testdata/valid, which their
// own toolchains accept. Each top folder of an archive is one change, written as
// for [TestFixtures].
func TestValidPrograms(t *testing.T) {
	proofs := slices.DeleteFunc(Checks(), func(c *checks.Check) bool { return c.Kind != packets.Proven })
	names, _ := filepath.Glob("testdata/valid/*.txtar") // the pattern is valid
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		programs := map[string][]txtar.File{}
		for _, file := range archive.Files {
			program, path, _ := strings.Cut(file.Name, "/")
			programs[program] = append(programs[program], txtar.File{Name: path, Data: file.Data})
		}
		for program, files := range programs {
			t.Run(filepath.Base(name)+"/"+program, func(t *testing.T) {
				before, after, _ := read(&txtar.Archive{Files: files})
				for _, c := range candidates(t, before, after, proofs...) {
					if c.Kind == packets.Proven {
						t.Errorf("%s:%d: %s", c.Path, c.Range.Start, c.Hypothesis)
					}
				}
			})
		}
	}
}
