package mcpserver

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/tracecheck/tracecheck/internal/logbook"
	"github.com/tracecheck/tracecheck/internal/review"
	"github.com/tracecheck/tracecheck/internal/viewer"
	"github.com/tracecheck/tracecheck/reasoning"
)

// logs is the log around home and those of the repositories that calls have
// named, as one [reasoning.Store]. Finding a log runs Git, so that waits for the
// first call that needs it.
type logs struct {
	service *review.Service
	home    string // the bound repository, or "" for the working directory

	mu     sync.Mutex
	named  []shelved // the latest used first
	byDir  map[string]shelved
	traces map[string]shelved // where each trace was found
}

// shelved is an open log, and a directory that leads to it.
type shelved struct {
	*logbook.Book
	dir string
}

func newLogs(service *review.Service, home string) *logs {
	return &logs{service: service, home: home, byDir: map[string]shelved{}, traces: map[string]shelved{}}
}

// open returns the log around dir. Directories of one repository share it.
func (l *logs) open(ctx context.Context, dir string) (shelved, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if log, ok := l.byDir[dir]; ok {
		return log, nil
	}
	book, err := l.service.Log(ctx, dir)
	if err != nil {
		return shelved{}, err
	}
	for _, known := range l.byDir {
		if known.Path() == book.Path() {
			book = known.Book // a new book has opened nothing yet
		}
	}
	l.byDir[dir] = shelved{book, dir}
	return l.byDir[dir], nil
}

// use opens the log around dir, and makes it the first to be searched.
func (l *logs) use(ctx context.Context, dir string) (shelved, error) {
	log, err := l.open(ctx, dir)
	if err != nil {
		return log, err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.named = slices.Insert(slices.DeleteFunc(l.named, log.is), 0, log)
	return log, nil
}

func (s shelved) is(other shelved) bool { return s.Book == other.Book }

// all lists the logs in the order to search them, or only the one around dir.
func (l *logs) all(ctx context.Context, dir string) ([]shelved, error) {
	if dir != "" {
		log, err := l.use(ctx, dir)
		return []shelved{log}, err
	}
	home, err := l.open(ctx, l.home)
	l.mu.Lock()
	defer l.mu.Unlock()
	all := slices.Clone(l.named)
	if err == nil && !slices.ContainsFunc(all, home.is) {
		all = append(all, home)
	}
	if len(all) == 0 {
		return nil, err
	}
	return all, nil
}

// search returns what find gets from the first log that has it.
func search[T any](ctx context.Context, l *logs, dir string, find func(shelved) (T, error)) (found T, err error) {
	all, err := l.all(ctx, dir)
	if err != nil {
		return found, err
	}
	var broken error
	for _, log := range all {
		if found, err = find(log); err == nil {
			return found, nil
		} else if !errors.Is(err, logbook.ErrNotFound) {
			broken = cmp.Or(broken, err)
		}
	}
	return found, cmp.Or(broken, err)
}

// holder returns the log that has a trace. Any other session belongs to home.
func (l *logs) holder(ctx context.Context, session string) (shelved, error) {
	l.mu.Lock()
	log, known := l.traces[session]
	alone := len(l.named) == 0
	l.mu.Unlock()
	if known {
		return log, nil
	}
	if !alone && reasoning.IsTraceID(session) {
		log, err := search(ctx, l, "", func(log shelved) (shelved, error) {
			_, err := logbook.Read(ctx, log.Store(), session)
			return log, err
		})
		if err == nil {
			l.mu.Lock()
			defer l.mu.Unlock()
			l.traces[session] = log
			return log, nil
		}
	}
	return l.open(ctx, l.home)
}

func (l *logs) Append(ctx context.Context, session string, records ...reasoning.Record) (int64, error) {
	log, err := l.holder(ctx, session)
	if err != nil {
		return 0, err
	}
	return log.Store().Append(ctx, session, records...)
}

func (l *logs) Read(ctx context.Context, session string, after int64) ([]reasoning.Record, error) {
	log, err := l.holder(ctx, session)
	if err != nil {
		return nil, err
	}
	return log.Store().Read(ctx, session, after)
}

func (l *logs) List(ctx context.Context) ([]reasoning.SessionInfo, error) {
	all, err := l.all(ctx, "")
	var infos []reasoning.SessionInfo
	for _, log := range all {
		more, failure := log.Store().List(ctx)
		infos, err = append(infos, more...), cmp.Or(err, failure)
	}
	slices.SortStableFunc(infos, func(a, b reasoning.SessionInfo) int { return cmp.Compare(b.Updated, a.Updated) })
	return infos, err
}

func (l *logs) Delete(ctx context.Context, session string) error {
	log, err := l.holder(ctx, session)
	if err != nil {
		return err
	}
	return log.Store().Delete(ctx, session)
}

// rule records what a person said of a decision on its trace's page.
func (l *logs) rule(ctx context.Context, trace, decision string, isReal bool, reason string) error {
	log, err := l.holder(ctx, trace)
	if err != nil {
		return err
	}
	_, _, err = review.Rule(ctx, log.Book, trace, viewer.Ruling{Decision: decision, Real: isReal, Reason: reason})
	return err
}

func (l *logs) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, log := range l.byDir {
		log.Close()
	}
	return nil
}
