package reproduce

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/scratch"
	"github.com/tracecheck/tracecheck/internal/syntax"
)

// Baseline is a copy of the code before a finding's change, with the test added.
type Baseline struct {
	*scratch.Copy
	run logbook.Baseline
	// source is the finding's file, in the repository, and original is in the working tree.
	source, original string
	// lacks lists the ignored files that the command names, which may be built from the change.
	lacks []string
}

// CopyBaseline prepares the run of c on what f was reviewed against. The caller
// must remove the copy.
func CopyBaseline(ctx context.Context, repo *collect.Repository, book *logbook.Book, f logbook.Finding, c Command) (*Baseline, error) {
	if repo == nil || !filepath.IsLocal(c.Dir) {
		return nil, errors.New("--baseline copies the repository, so run it inside one")
	}
	r, err := book.Report(f.Trace)
	if err != nil {
		return nil, fmt.Errorf("--baseline needs the review that made this finding, so review the change again: %w", err)
	}
	commit := r.Base
	if commit == "supplied" { // a verification has no change of its own
		commit = "HEAD"
	}
	tree, err := repo.WorkingTree(ctx)
	if err != nil {
		return nil, err
	}
	b := &Baseline{source: f.File(), original: filepath.Join(repo.Root, f.File())}
	if b.Copy, err = scratch.Make(ctx, repo, commit, tree.Paths()); err != nil {
		return nil, err
	}
	b.run.Commit = commit
	b.run.Added, err = b.tests(tree, r.Coverage, c.Args, namedFiles(c.Args, repo.Root, c.Dir))
	for _, name := range b.run.Added {
		err = errors.Join(err, b.Add(name))
	}
	if err != nil {
		return nil, errors.Join(err, b.Remove())
	}
	return b, nil
}

// tests picks what the baseline needs in order to run the command: the new or
// edited tests that the command points to, or else all of them, and their fixtures.
// Another test of the change may need new code, and would fail for that alone.
func (b *Baseline) tests(tree collect.Tree, reviewed []collect.Coverage, command []string, named map[string]string) ([]string, error) {
	names := slices.DeleteFunc(regexp.MustCompile(`\w+`).FindAllString(strings.Join(command[1:], " "), -1), func(word string) bool {
		return !strings.Contains(strings.ToLower(word), "test") || slices.Contains([]string{"test", "tests", "pytest", "unittest", "vitest"}, word)
	})
	// defines reports whether a file has gained a test that the command names.
	defines := func(name string) bool {
		now, _ := tree.Read(name) // either may be absent
		was, _ := b.Read(name)
		return slices.ContainsFunc(names, func(word string) bool { return strings.Contains(now, word) && !strings.Contains(was, word) })
	}
	var pointed, others, support []string
	for _, name := range tree.Paths() {
		if !lang.IsTest(name) || name == b.source || !b.Differs(name) {
			continue
		}
		stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
		switch {
		case named[name] != "" || defines(name) || slices.Contains(names, stem):
			pointed = append(pointed, name)
		case supportsTests(name):
			support = append(support, name)
		default:
			others = append(others, name)
		}
	}
	// A new script that the command names is a test too, unless it is part of the change.
	for _, name := range slices.Sorted(maps.Keys(named)) {
		_, absent := b.Read(name)
		changed := slices.ContainsFunc(reviewed, func(row collect.Coverage) bool { return row.Path == name && row.State != collect.Skipped })
		_, listed := slices.BinarySearch(tree.Paths(), name)
		switch {
		case absent == nil || !filepath.IsLocal(name) || changed || name == b.source || slices.Contains(pointed, name):
		case listed:
			pointed = append(pointed, name)
		default:
			b.lacks = append(b.lacks, name)
		}
	}
	if len(pointed) > 0 {
		return append(pointed, support...), nil
	}
	// Without its test the baseline would run nothing, and seem to pass.
	if defines(b.source) || b.gainedTest(tree) && !slices.ContainsFunc(slices.Collect(maps.Keys(named)), lang.IsTest) {
		return nil, fmt.Errorf("%s has a new test, and the baseline must keep that file as it was; put the test in a file of its own, and name that", b.source)
	}
	return append(others, support...), nil
}

// gainedTest reports whether a test inside the finding's file has new lines.
func (b *Baseline) gainedTest(tree collect.Tree) bool {
	now, _ := tree.Read(b.source) // a file that is gone has none
	was, _ := b.Read(b.source)
	parsed := syntax.NewCache().Parse(b.source, now)
	return parsed != nil && !lang.IsTest(b.source) && slices.ContainsFunc(collect.Diff(strings.ReplaceAll(was, "\r\n", "\n"), now), func(h collect.Hunk) bool {
		for line := h.After.Start; line <= h.After.End; line++ {
			if parsed.InTest(line) {
				return true
			}
		}
		return false
	})
}

// supportsTests reports whether a test's file holds data or set-up, and no test.
func supportsTests(name string) bool {
	return lang.IsFixture(name) || !lang.Of(name).IsSource() || path.Base(name) == "conftest.py"
}

// Try runs c in the copy.
func (b *Baseline) Try(ctx context.Context, c Command) (*logbook.Baseline, error) {
	start := func(ctx context.Context) *exec.Cmd { return b.Command(ctx, c.Args, c.Dir, b.source) }
	err := c.attempt(ctx, start, &b.run.Attempt)
	if b.run.Problem == "" && strings.Contains(b.run.Output, b.original) {
		b.run.Problem = "it loaded " + b.source + " from the working tree, and not from the copy"
	}
	for _, name := range b.lacks {
		if _, absent := b.Read(name); absent != nil && b.run.Ran() && *b.run.ExitCode != 0 {
			b.run.Problem = "it lacks " + name + ", which Git ignores; build that in the command, or move it to where Git sees it"
		}
	}
	return &b.run, err
}
