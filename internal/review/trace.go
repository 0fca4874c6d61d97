package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tracecheck/tracecheck/assess"
	"github.com/tracecheck/tracecheck/collect"
	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/report"
)

// openBook opens a repository's log or, given nil, the user's own.
func (s *Service) openBook(repo *collect.Repository, j Judging) *logbook.Book {
	if s.BlankLog {
		return logbook.Blank()
	}
	dir := ""
	if repo != nil {
		dir = repo.CommonDir
	}
	return logbook.Open(dir, logbook.Options{NoLog: j.NoLog, NoCache: j.NoCache, Warn: s.Warn, Getenv: s.Getenv})
}

// bookAt opens the log of the repository around dir, or else the user's own.
// It is for work that needs no repository.
func (s *Service) bookAt(ctx context.Context, dir string, j Judging) *logbook.Book {
	repo, err := collect.Open(ctx, cmp.Or(dir, "."))
	if err != nil {
		repo = nil
	}
	return s.openBook(repo, j)
}

// locate returns the repository around dir. With no dir it looks from the
// working directory, and returns nil if that is in none.
func locate(ctx context.Context, dir string) (*collect.Repository, error) {
	repo, err := collect.Open(ctx, cmp.Or(dir, "."))
	if dir == "" && errors.Is(err, collect.ErrNotRepository) {
		return nil, nil
	}
	return repo, err
}

// Log opens the log of the repository around dir. With no dir it is that of
// the working directory, or the user's own outside a repository.
func (s *Service) Log(ctx context.Context, dir string) (*logbook.Book, error) {
	repo, err := locate(ctx, dir)
	if err != nil {
		return nil, err
	}
	return s.openBook(repo, Judging{}), nil
}

// lookUp runs f on a repository's log and, if that lacks what f looks for, on
// the user's own, where work done outside a repository goes.
func lookUp[T any](s *Service, repo *collect.Repository, f func(*logbook.Book) (T, error)) (T, error) {
	book := s.openBook(repo, Judging{})
	defer book.Close()
	found, err := f(book)
	if !errors.Is(err, logbook.ErrNotFound) {
		return found, err
	}
	if repo != nil {
		own := s.openBook(nil, Judging{})
		defer own.Close()
		if found, err := f(own); err == nil {
			return found, nil
		}
	}
	return found, fmt.Errorf("%w; tracecheck trace list shows what is", err)
}

func lookUpAt[T any](ctx context.Context, s *Service, dir string, f func(*logbook.Book) (T, error)) (found T, err error) {
	repo, err := locate(ctx, dir)
	if err != nil {
		return found, err
	}
	return lookUp(s, repo, f)
}

// Trace returns the story of a trace, a session or a decision. A prefix will
// do for a trace or a decision.
func (s *Service) Trace(ctx context.Context, dir, id string) (*logbook.Story, error) {
	return lookUpAt(ctx, s, dir, func(b *logbook.Book) (*logbook.Story, error) { return b.Story(ctx, id) })
}

// Traces lists what [Service.Log] holds, the latest updated first.
func (s *Service) Traces(ctx context.Context, dir string) ([]logbook.Entry, error) {
	book, err := s.Log(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer book.Close()
	return book.List(ctx)
}

// LoggedReport returns the report of a logged review or verification.
func (s *Service) LoggedReport(ctx context.Context, dir, trace string) (*report.Report, error) {
	return lookUpAt(ctx, s, dir, func(b *logbook.Book) (*report.Report, error) { return b.Report(trace) })
}

// LoggedEvaluation returns the quality evaluation of a logged assessment or review.
func (s *Service) LoggedEvaluation(ctx context.Context, dir, trace string) (*assess.Evaluation, error) {
	return lookUpAt(ctx, s, dir, func(b *logbook.Book) (*assess.Evaluation, error) { return b.Evaluation(trace) })
}

// Prune removes the traces and cached answers untouched for age. Outcomes stay.
func (s *Service) Prune(ctx context.Context, dir string, age time.Duration) (logbook.Pruned, error) {
	book, err := s.Log(ctx, dir)
	if err != nil {
		return logbook.Pruned{}, err
	}
	defer book.Close()
	return book.Prune(age)
}

// Stats scores the logged judgments against their outcomes.
func (s *Service) Stats(ctx context.Context, dir string) (logbook.Stats, error) {
	book, err := s.Log(ctx, dir)
	if err != nil {
		return logbook.Stats{}, err
	}
	defer book.Close()
	return book.Stats()
}
