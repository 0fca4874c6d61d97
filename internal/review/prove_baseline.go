package review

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
)

// baseline is a copy of the code before a finding's change, with the test added.
type baseline struct {
	*scratch.Copy
	run logbook.Baseline
	// source is the finding's file, in the repository, and original is in the working tree.
	source, original string
}

// copyBaseline prepares the run of a command, typed in dir, on what f was reviewed against.
func copyBaseline(ctx context.Context, repo *collect.Repository, book *logbook.Book, f logbook.Finding, command []string, dir string) (*baseline, error) {
	if repo == nil || !filepath.IsLocal(dir) {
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
	b := &baseline{source: f.File(), original: filepath.Join(repo.Root, f.File())}
	if b.Copy, err = scratch.Make(ctx, repo, commit, tree.Paths()); err != nil {
		return nil, err
	}
	b.run.Commit = commit
	b.run.Added, err = b.tests(tree, r.Coverage, command, namedFiles(command, repo.Root, dir))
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
func (b *baseline) tests(tree collect.Tree, reviewed []collect.Coverage, command []string, named map[string]string) ([]string, error) {
	names := slices.DeleteFunc(regexp.MustCompile(`\w+`).FindAllString(strings.Join(command[1:], " "), -1), func(word string) bool {
		return !strings.Contains(strings.ToLower(word), "test") || slices.Contains([]string{"test", "tests", "pytest", "unittest", "vitest"}, word)
	})
	// versions returns a file as it is and as it was, and whether it defines a test that the command names.
	versions := func(name string) (differs, defines bool) {
		now, err := tree.Read(name)
		was, _ := b.Read(name)
		was = strings.TrimPrefix(strings.ReplaceAll(was, "\r\n", "\n"), "\ufeff")
		return err == nil && now != was, slices.ContainsFunc(names, func(word string) bool { return strings.Contains(now, word) && !strings.Contains(was, word) })
	}
	var pointed, others, support []string
	for _, name := range tree.Paths() {
		if !lang.IsTest(name) || name == b.source {
			continue
		}
		differs, defines := versions(name)
		stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
		switch {
		case !differs:
		case named[name] != "" || defines || slices.Contains(names, stem):
			pointed = append(pointed, name)
		case lang.IsFixture(name) || !lang.Of(name).IsSource() || stem == "conftest":
			support = append(support, name)
		default:
			others = append(others, name)
		}
	}
	// A new script that the command names is a test too, unless it is part of the change.
	for _, name := range slices.Sorted(maps.Keys(named)) {
		_, absent := b.Read(name)
		changed := slices.ContainsFunc(reviewed, func(row collect.Coverage) bool { return row.Path == name && row.State != collect.Skipped })
		if absent != nil && filepath.IsLocal(name) && !changed && name != b.source && !slices.Contains(pointed, name) {
			pointed = append(pointed, name)
		}
	}
	if len(pointed) > 0 {
		return append(pointed, support...), nil
	}
	// Without its test the baseline would run nothing, and seem to pass.
	if _, defines := versions(b.source); defines {
		return nil, fmt.Errorf("the test is in %s, which the baseline must keep as it was; move the test to a file of its own", b.source)
	}
	return append(others, support...), nil
}

// try runs the command in the copy.
func (b *baseline) try(ctx context.Context, req ProveRequest, dir string) (*logbook.Baseline, error) {
	start := func(ctx context.Context) *exec.Cmd { return b.Command(ctx, req.Command, dir, b.source) }
	err := reproduce(ctx, req, start, &b.run.Attempt)
	if b.run.Problem == "" && strings.Contains(b.run.Output, b.original) {
		b.run.Problem = "it loaded " + b.source + " from the working tree, and not from the copy"
	}
	return &b.run, err
}
