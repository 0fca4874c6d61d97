// Package lattice speaks TraceLattice's vocabulary of thoughts over the graph
// of package reasoning.
//
// [Engine.Think] checks a thought, appends it to its session as a node, and
// replies with statistics, signals, hints and a strategy's advice. These come
// from a view that follows the session's records one at a time, so a step
// costs about the same however long the session has grown.
//
// Secrets are removed from what is stored. Text is otherwise kept as sent.
package lattice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/reasoning/internal/unstored"
)

// Options configure an [Engine]. A field that is zero or negative takes the
// default in its comment.
type Options struct {
	// Store keeps sessions, which are read back when they are first named. The
	// caller closes it after [Engine.Close]. If nil, sessions live in memory.
	Store reasoning.Store
	// Traces holds reviews and imported sessions. Thoughts sent to one of its
	// sessions are stored there. The caller closes it.
	Traces reasoning.Store

	Strategy Strategy     // Sequential
	Logger   *slog.Logger // none; it is never given the text of a thought

	MaxHistory          int           // thoughts that count in a session: 10,000
	MaxBranches         int           // 50
	MaxBranchSize       int           // 100
	MaxSessionsPerOwner int           // 50
	SuspensionTTL       time.Duration // how long a tool call awaits its result: a minute
	SuspensionSweep     time.Duration // how long after that its token is known as expired: a minute

	Tools               []string      // names that a tool_call may use without listing them
	SkillDirs, ToolDirs []string      // none
	DiscoveryTTL        time.Duration // 5 minutes; a change on disk ends it early
	DiscoveryCacheSize  int           // directories: 100

	NoEdges       bool // leave the graph out of replies and strategies
	NoCalibration bool
	NoCompression bool
	NoInterleave  bool // refuse tool_call and tool_observation
	NoNewTypes    bool // refuse those, and assumption, decomposition and backtrack
	NoOutcomes    bool
}

func orDefault[T int | time.Duration](value *T, fallback T) {
	if *value <= 0 {
		*value = fallback
	}
}

// Engine holds the live sessions. It is safe for concurrent use.
type Engine struct {
	options     Options
	discovery   *discovery
	calls, busy atomic.Int64

	mu       sync.Mutex
	slots    map[string]*slot
	expired  *simplelru.LRU[string, string] // session to owner
	closed   bool
	inFlight sync.WaitGroup
}

// New returns an engine. It reads nothing until it is called.
func New(o Options) *Engine {
	orDefault(&o.MaxHistory, 10_000)
	orDefault(&o.MaxBranches, 50)
	orDefault(&o.MaxBranchSize, 100)
	orDefault(&o.MaxSessionsPerOwner, 50)
	orDefault(&o.SuspensionTTL, time.Minute)
	orDefault(&o.SuspensionSweep, time.Minute)
	orDefault(&o.DiscoveryTTL, 5*time.Minute)
	orDefault(&o.DiscoveryCacheSize, 100)
	o.Logger = cmp.Or(o.Logger, slog.New(slog.DiscardHandler))
	if o.Strategy == nil {
		o.Strategy = Sequential{}
	}
	e := &Engine{options: o, discovery: newDiscovery(o), slots: map[string]*slot{}}
	e.expired, _ = simplelru.NewLRU[string, string](maxExpired, nil) // fails only for a size under 1
	return e
}

// Reset deletes the thoughts of a session, stored ones too, and reopens it if
// it had expired. A review's own nodes stay. owner is as in [Engine.Think].
func (e *Engine) Reset(ctx context.Context, owner, session string) error {
	s, err := e.acquire(ctx, owner, session, true)
	if err != nil {
		return err
	}
	defer e.release(s)
	if err := s.reset(ctx, owner); err != nil {
		return err
	}
	e.mu.Lock()
	defer e.mu.Unlock()
	e.expired.Remove(session)
	return nil
}

// ResetAll resets every session of every owner, in [Options.Store] too.
func (e *Engine) ResetAll(ctx context.Context) error {
	stored, err := e.store().List(ctx)
	if err != nil {
		return fmt.Errorf("listing sessions: %w", err)
	}
	e.mu.Lock()
	ids := e.expired.Keys()
	for id := range e.slots {
		ids = append(ids, id)
	}
	e.mu.Unlock()
	for _, info := range stored {
		ids = append(ids, info.ID)
	}
	var failures []error
	for _, id := range ids {
		failures = append(failures, e.Reset(ctx, "", id))
	}
	return errors.Join(failures...)
}

// Usage counts what an engine has done.
type Usage struct {
	Calls int64         // of Think, refused ones included
	Busy  time.Duration // spent in them

	CacheHits, CacheMisses, CacheEvictions int64 // of skill and tool directories
}

// Usage returns the counts so far.
func (e *Engine) Usage() Usage {
	d := e.discovery
	return Usage{e.calls.Load(), time.Duration(e.busy.Load()), d.hits.Load(), d.misses.Load(), d.evictions.Load()}
}

// Ready returns an error if the engine is closed or its store cannot be read.
func (e *Engine) Ready(ctx context.Context) error {
	e.mu.Lock()
	closed := e.closed
	e.mu.Unlock()
	if closed {
		return errStopping()
	}
	_, err := e.store().Read(ctx, "__global__", 0) // a name that no session has
	return err
}

// Close refuses new calls and waits for those under way. Every thought that
// was answered is already in its store.
func (e *Engine) Close() error {
	e.mu.Lock()
	e.closed = true
	e.mu.Unlock()
	e.inFlight.Wait()
	return e.discovery.close()
}

func errStopping() error { return refuse(codeClosed, "the server is stopping") }

// store returns the store for one session.
func (e *Engine) store() reasoning.Store {
	if e.options.Store == nil {
		return unstored.New()
	}
	return e.options.Store
}
