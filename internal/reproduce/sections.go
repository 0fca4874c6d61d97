package reproduce

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/config"
	"github.com/tracecheck/tracecheck/internal/evidence"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/propose"
	"github.com/tracecheck/tracecheck/packets"
)

// TestSections gathers what the writer of a test needs, the most needed first.
// It reads the working tree, less what may not be sent.
func TestSections(ctx context.Context, repo *collect.Repository, f logbook.Finding) ([]propose.Section, error) {
	policy, err := repo.Policy(ctx, collect.Options{})
	if err != nil {
		return nil, err
	}
	settings, err := config.Load(policy)
	if err != nil {
		return nil, err
	}
	excluded, err := collect.Excluding(settings.Exclude)
	if err != nil {
		return nil, err
	}
	tree, err := repo.WorkingTree(ctx)
	if err != nil {
		return nil, err
	}
	source := f.File()
	withheld := func(name string) bool { return excluded(name) || name != source && tree.Untracked(name) }
	files := evidence.NewFiles(func(name string) (string, error) {
		if withheld(name) {
			return "", evidence.ErrWithheld
		}
		return tree.Read(name)
	})
	file, err := files.File(source)
	if err != nil {
		return nil, fmt.Errorf("a test needs the finding's code in the working tree, and %s cannot be sent: %w", source, err)
	}

	const head, around, testLines, neighbours = 50, 70, 120, 40
	excerpt := func(title, name string, from, to int) propose.Section {
		e, _ := files.Cut(name, collect.Range{Start: max(from, 1), End: to}, packets.Implementation)
		return propose.Section{Title: fmt.Sprintf("%s: %q, from line %d", title, name, max(from, 1)), Text: e.Content}
	}
	// both shows a file's imports, and its lines around one.
	both := func(title, name string, line, reach int) []propose.Section {
		if line-reach <= head {
			return []propose.Section{excerpt(title, name, 1, max(line+reach, testLines))}
		}
		return []propose.Section{excerpt(title, name, line-reach, line+reach), excerpt(title, name, 1, head)}
	}
	claim := fmt.Sprintf("At %s:%d\n%s\n%s\n%s", source, f.Line, f.Decision.Quote, f.Hypothesis, f.Decision.Verification)
	sections := append([]propose.Section{{Title: "The defect", Text: claim}}, both("Its code", source, min(f.Line, len(file.Clean)), around)...)
	tests := nearestTests(ctx, tree, withheld, source, f.Decision.Symbol)
	for _, test := range tests[:min(len(tests), 2)] {
		sections = append(sections, both("An existing test", test.Path, test.Line, head/2)...)
	}
	var taken []string
	for _, test := range tests[:min(len(tests), neighbours)] {
		taken = append(taken, test.Path)
	}
	sections = append(sections, propose.Section{Title: "Test files that exist", Text: strings.Join(taken, "\n")})
	for _, e := range f.Evidence {
		name := path.Join(f.Decision.Dir, e.Path)
		if shown := name == source && e.Role == packets.Implementation; !shown && !withheld(name) {
			sections = append(sections, propose.Section{Title: fmt.Sprintf("From the review (%s): %q, from line %d", e.Role, name, e.StartLine), Text: e.Content})
		}
	}
	for dir, n := path.Dir(source), len(sections); len(sections) == n; dir = path.Dir(dir) {
		for _, name := range testSettings {
			if _, err := files.File(path.Join(dir, name)); err == nil {
				sections = append(sections, excerpt("The project's settings", path.Join(dir, name), 1, testLines))
			}
		}
		if dir == "." {
			break
		}
	}
	return sections, nil
}

// testSettings name the files that say how a project's tests are run.
var testSettings = strings.Fields("package.json pyproject.toml tox.ini go.mod Cargo.toml pom.xml build.gradle build.gradle.kts composer.json Gemfile Package.swift")

// nearestTests ranks the tests in a file's language: by naming the function, by
// sharing the file's name, and by folder. Each has the line that first names it.
func nearestTests(ctx context.Context, tree collect.Tree, withheld func(string) bool, source, symbol string) []packets.Place {
	const mostRead = 200
	stem := strings.ToLower(strings.Trim(strings.TrimSuffix(path.Base(source), path.Ext(source)), "_"))
	score, dirs := map[string]int{}, strings.Split(path.Dir(source), "/")
	var tests []packets.Place
	for _, name := range tree.Paths() {
		if !lang.IsTest(name) || supportsTests(name) || lang.Of(name).Kin != lang.Of(source).Kin || withheld(name) {
			continue
		}
		base := strings.ToLower(path.Base(name))
		for _, dir := range strings.Split(path.Dir(name), "/") {
			if slices.Contains(dirs, dir) {
				score[name]++
			}
		}
		if strings.Contains(base, stem) {
			score[name] += 4
		}
		if lang.IsTest(base) { // not a helper
			score[name] += 2
		}
		tests = append(tests, packets.Place{Path: name, Line: 1})
	}
	best := func(a, b packets.Place) int { return score[b.Path] - score[a.Path] }
	slices.SortStableFunc(tests, best)
	for i, test := range tests[:min(len(tests), mostRead)] {
		if ctx.Err() != nil || len(symbol) < 3 {
			break
		}
		text, _ := tree.Read(test.Path) // then it names nothing
		if at := strings.Index(text, symbol+"("); at >= 0 {
			score[test.Path], tests[i].Line = score[test.Path]+5, 1+strings.Count(text[:at], "\n")
		}
	}
	slices.SortStableFunc(tests, best)
	return tests
}
