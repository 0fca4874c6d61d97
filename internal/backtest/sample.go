package backtest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/digest"
	"github.com/tracecheck/tracecheck/internal/lang"
	"github.com/tracecheck/tracecheck/internal/tasks"
)

const (
	// maxCommits is how far back the history is read, and maxTried how many of
	// those commits are opened for each case that is wanted.
	maxCommits, maxTried = 50_000, 150
	// An ordinary commit changes this many source files and lines.
	maxOrdinaryFiles, minOrdinarySize, maxOrdinarySize = 3, 5, 150
)

// sampler picks the cases from a history.
type sampler struct {
	repo     *collect.Repository
	history  *collect.History
	byID     map[string]collect.Commit
	excluded func(path string) bool
	tell     func(message string)

	unreadable int
	cause      error // why the first of those could not be read
}

// sample returns bugs and ordinary commits in the seed's order, and notes on any
// shortfall.
func (s *sampler) sample(ctx context.Context, o Options) (cases []Case, notes []string, err error) {
	s.byID = make(map[string]collect.Commit, len(s.history.Commits))
	var fixes, others []collect.Commit
	for _, c := range s.history.Commits {
		if s.byID[c.ID] = c; c.Parent == "" {
			continue
		}
		if saysFix(c) {
			fixes = append(fixes, c)
		} else if saysOrdinary(c) {
			others = append(others, c)
		}
	}
	taken := map[string]bool{}
	bugs, err := s.take(ctx, "bugs", shuffled(fixes, o.Seed), o.Bugs, taken, s.trace)
	if err != nil {
		return nil, nil, err
	}
	if len(bugs) == 0 {
		return nil, nil, errors.New("there is no bug to test on: " + s.shortfall(len(fixes)))
	}
	if len(bugs) < o.Bugs {
		notes = append(notes, fmt.Sprintf("Only %d of the %d bugs asked for were traced: %s.", len(bugs), o.Bugs, s.shortfall(len(fixes))))
	}
	ordinary, err := s.take(ctx, "ordinary commits", shuffled(others, o.Seed), o.Ordinary, taken, s.ordinary)
	if len(ordinary) < o.Ordinary {
		notes = append(notes, fmt.Sprintf("Only %d of the %d ordinary commits asked for were found.", len(ordinary), o.Ordinary))
	}
	cases = append(bugs, ordinary...)
	slices.SortFunc(cases, func(a, b Case) int { return strings.Compare(rank(o.Seed, a.ID), rank(o.Seed, b.ID)) })
	return cases, notes, err
}

// shortfall says why there are too few bugs, and what to do.
func (s *sampler) shortfall(fixes int) string {
	text := fmt.Sprintf("the history has %d commits, and %d of them say that they fix a bug", len(s.history.Commits), fixes)
	switch {
	case s.history.Shallow:
		return text + "; this clone is shallow, so fetch the rest with git fetch --unshallow"
	case s.unreadable > 0:
		return fmt.Sprintf("%s; %d could not be read (%v), so use a full clone, made without --filter", text, s.unreadable, s.cause)
	}
	return text + "; a fix counts when it is small and blames one earlier commit, so name a longer history with --head or --repo"
}

// rank orders commits by the seed alone, so that new commits leave the order of
// the others as it was.
func rank(seed int, id string) string { return digest.Of(strconv.Itoa(seed) + " " + id) }

func shuffled(commits []collect.Commit, seed int) []collect.Commit {
	ranks := make(map[string]string, len(commits))
	for _, c := range commits {
		ranks[c.ID] = rank(seed, c.ID)
	}
	slices.SortFunc(commits, func(a, b collect.Commit) int { return strings.Compare(ranks[a.ID], ranks[b.ID]) })
	return commits
}

// take returns the first cases that try makes of the commits, each on a commit
// that is not yet taken. It tries several at once, to the same result.
func (s *sampler) take(ctx context.Context, what string, commits []collect.Commit, want int, taken map[string]bool,
	try func(context.Context, collect.Commit) (*Case, error),
) (cases []Case, err error) {
	const batch = 8
	for commits := range slices.Chunk(commits[:min(len(commits), want*maxTried)], batch) {
		var made [batch]*Case
		var errs [batch]error
		group, _ := tasks.WithContext(ctx)
		group.SetLimit(min(runtime.GOMAXPROCS(0), 8))
		for i, c := range commits {
			group.Go(func() error { made[i], errs[i] = try(ctx, c); return nil })
		}
		if err := cmp.Or(group.Wait(), context.Cause(ctx)); err != nil {
			return nil, err
		}
		had := len(cases)
		for i, c := range made {
			if errs[i] != nil {
				s.unreadable, s.cause = s.unreadable+1, cmp.Or(s.cause, errs[i])
			} else if c != nil && !taken[c.ID] && len(cases) < want {
				taken[c.ID], cases = true, append(cases, *c)
			}
		}
		if len(cases) > had {
			s.tell(fmt.Sprintf("chose %d of %d %s", len(cases), want, what))
		}
		if len(cases) == want {
			break
		}
	}
	return cases, nil
}

func (s *sampler) ordinary(ctx context.Context, c collect.Commit) (*Case, error) {
	files, err := s.sources(ctx, c, maxOrdinaryFiles)
	if n := size(files); err != nil || n < minOrdinarySize || n > maxOrdinarySize {
		return nil, err
	}
	return s.ifReviewed(ctx, &Case{Kind: Ordinary, Commit: commitOf(c)}, files[0].Path)
}

// sources returns the product's source files that a commit changes, or none if
// there are more than most.
func (s *sampler) sources(ctx context.Context, c collect.Commit, most int) ([]collect.File, error) {
	const mostPaths = 30
	return s.history.Files(ctx, c, func(all []string) []string {
		paths := slices.DeleteFunc(slices.Clone(all), func(p string) bool { return !isProduct(p) })
		if len(all) > mostPaths || len(paths) > most || slices.ContainsFunc(paths, s.excluded) {
			return nil
		}
		return paths
	})
}

// ifReviewed returns c, unless a review of it would skip that path, as it does generated code.
func (s *sampler) ifReviewed(ctx context.Context, c *Case, path string) (*Case, error) {
	change, err := s.repo.Collect(ctx, collect.Options{Commit: c.ID})
	if err != nil {
		return nil, err
	}
	defer change.Close()
	if !slices.ContainsFunc(change.Files, func(f collect.File) bool { return f.Path == path }) {
		return nil, nil
	}
	return c, nil
}

var sideFolders = strings.Fields("doc docs example examples _examples sample samples demo demos spec specs playground bench benchmark benchmarks")

// isProduct reports whether a path is source code, and no test, example or tool's setting.
func isProduct(path string) bool {
	l, parts := lang.Of(path), strings.Split(strings.ToLower(path), "/")
	// Deeper down, such a name may be that of a package, as in com/example.
	aside := func(part string) bool { return slices.Contains(sideFolders, part) || strings.HasPrefix(part, ".") }
	return l.Known() && l.IsSource() && !lang.IsTest(path) && !slices.ContainsFunc(parts[:min(len(parts), 2)], aside)
}

// size counts the lines that were added or removed.
func size(files []collect.File) (n int) {
	for _, f := range files {
		for _, h := range f.Hunks {
			n += h.Before.Len() + h.After.Len()
		}
	}
	return n
}
