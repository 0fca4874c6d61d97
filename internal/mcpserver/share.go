package mcpserver

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/tracecheck/tracecheck/internal/report"
	"github.com/tracecheck/tracecheck/internal/review"
)

const (
	maxRecent  = 16
	recentLife = 5 * time.Minute
)

// recent keeps the last few values for a few minutes. The zero value is empty.
type recent[T any] struct {
	mu      sync.Mutex
	entries []recentEntry[T] // oldest first
}

type recentEntry[T any] struct {
	key     string
	value   T
	expires time.Time
}

func (r *recent[T]) put(key string, value T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	now := time.Now()
	r.entries = slices.DeleteFunc(r.entries, func(e recentEntry[T]) bool { return e.key == key || now.After(e.expires) })
	r.entries = append(r.entries, recentEntry[T]{key, value, now.Add(recentLife)})
	r.entries = slices.Delete(r.entries, 0, max(0, len(r.entries)-maxRecent))
}

func (r *recent[T]) get(key string) (value T, ok bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.entries {
		if e.key == key && !time.Now().After(e.expires) {
			return e.value, true
		}
	}
	return value, false
}

func (r *recent[T]) all() (values []T) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, e := range r.entries {
		if !time.Now().After(e.expires) {
			values = append(values, e.value)
		}
	}
	return values
}

// run is a review, and the callers that wait for it.
type run struct {
	caller func(review.Progress) // of the call that made it
	cancel context.CancelFunc
	done   chan struct{} // closed once report and err are set
	report *report.Report
	err    error

	mu      sync.Mutex
	waiting []*run // each caller's own
}

func newRun(caller func(review.Progress)) *run {
	r := &run{caller: caller, done: make(chan struct{})}
	r.waiting = []*run{r}
	return r
}

// tell passes a step to every caller that is still waiting.
func (r *run) tell(p review.Progress) {
	r.mu.Lock()
	waiting := slices.Clone(r.waiting)
	r.mu.Unlock()
	for _, w := range waiting {
		w.caller(p)
	}
}

// runs are the reviews under way. The zero value has none.
type runs struct {
	mu    sync.Mutex
	byKey map[string]*run
}

// share waits for the run under key, first starting work as own if there is
// none. A run is cancelled when its last caller leaves.
func (rs *runs) share(ctx context.Context, key string, own *run, work func(context.Context) (*report.Report, error)) (_ *report.Report, started bool, _ error) {
	r := rs.join(ctx, key, own, work)
	select {
	case <-r.done:
		return r.report, r == own, r.err
	case <-ctx.Done():
	}
	if rs.leave(key, r, own) {
		r.cancel()
		<-r.done
	}
	return nil, r == own, context.Cause(ctx)
}

func (rs *runs) join(ctx context.Context, key string, own *run, work func(context.Context) (*report.Report, error)) *run {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if r := rs.byKey[key]; r != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.waiting = append(r.waiting, own)
		return r
	}
	if rs.byKey == nil {
		rs.byKey = map[string]*run{}
	}
	rs.byKey[key] = own
	ctx, own.cancel = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer close(own.done)
		defer own.cancel()
		own.report, own.err = work(ctx)
		rs.mu.Lock()
		defer rs.mu.Unlock()
		rs.forget(key, own)
	}()
	return own
}

// leave reports whether own was the last to wait for r, which nobody can then join.
func (rs *runs) leave(key string, r, own *run) (last bool) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	r.mu.Lock()
	defer r.mu.Unlock()
	r.waiting = slices.DeleteFunc(r.waiting, func(w *run) bool { return w == own })
	if last = len(r.waiting) == 0; last {
		rs.forget(key, r)
	}
	return last
}

func (rs *runs) forget(key string, r *run) {
	if rs.byKey[key] == r {
		delete(rs.byKey, key)
	}
}
