package lattice

import (
	"context"
	"time"

	"github.com/tracecheck/tracecheck/reasoning"
)

const (
	maxLive     = 100
	maxExpired  = 10_000 // evicted sessions that are remembered as such
	idleTTL     = 30 * time.Minute
	protected   = time.Minute // after its last use, no other owner's call evicts a session
	lockTimeout = 5 * time.Second
)

// A slot holds a session in memory while it is live or a call is using it.
type slot struct {
	id   string
	turn chan struct{} // holding it guards the next three fields
	*session
	log *reasoning.Session
	// authors holds the owner behind each thought that this slot added to a trace.
	authors map[*reasoning.Vertex]string

	// The engine's mutex guards the rest.
	users int
	live  bool // it has been given a thought, and counts toward capacity
	owner string
	used  time.Time
}

// A trace belongs to its repository, not to a caller.
func (s *slot) isTrace() bool { return reasoning.IsTraceID(s.id) }

// sign remembers who added a thought to a trace.
func (s *slot) sign(t *thought, owner string) {
	if s.isTrace() && owner != Anonymous {
		if s.authors == nil {
			s.authors = map[*reasoning.Vertex]string{}
		}
		s.authors[s.log.Vertex(t.node.ID)] = owner
	}
}

// mayErase refuses a remote owner the thoughts of a trace that are not its own.
func (s *slot) mayErase(owner, field string, vertices ...*reasoning.Vertex) error {
	for _, v := range vertices {
		if s.isTrace() && owner != "" && v.Vocabulary == reasoning.Thoughts && s.authors[v] != owner {
			return refuse(codeDenied, "%s would erase a thought that this client did not add to trace %s; critique it instead", field, s.id)
		}
	}
	return nil
}

func (s *slot) append(ctx context.Context, records ...reasoning.Record) error {
	applied, err := s.log.Append(ctx, records...)
	s.fold(applied)
	return err
}

func (s *slot) reset(ctx context.Context, owner string) error {
	if err := s.mayErase(owner, "reset_state", s.log.Vertices()...); err != nil {
		return err
	}
	applied, err := s.log.Reset(ctx, reasoning.Thoughts)
	if s.fold(applied); err == nil {
		s.authors = nil
	}
	return err
}

// acquire waits for a session's turn, checks that owner may use it, and brings
// it up to date with its store. Only a reset may reopen one that expired.
func (e *Engine) acquire(ctx context.Context, owner, id string, reopen bool) (*slot, error) {
	s, err := e.reserve(id)
	if err != nil {
		return nil, err
	}
	select {
	case s.turn <- struct{}{}:
	case <-time.After(lockTimeout):
		e.unreserve(s)
		return nil, refuse(codeBusy, "session %q has been busy for %v; try again", id, lockTimeout)
	case <-ctx.Done():
		e.unreserve(s)
		return nil, ctx.Err()
	}
	granted := false
	defer func() {
		if !granted { // also when a caller's store panics
			e.release(s)
		}
	}()
	if err := e.load(ctx, s); err != nil {
		return nil, err
	}
	if err := e.authorize(s, owner, reopen); err != nil {
		return nil, err
	}
	granted = true
	return s, nil
}

func (e *Engine) reserve(id string) (*slot, error) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.closed {
		return nil, errStopping()
	}
	stale := time.Now().Add(-idleTTL)
	for _, s := range e.slots {
		if s.users == 0 && s.used.Before(stale) {
			e.evict(s)
		}
	}
	s := e.slots[id]
	if s == nil {
		s = &slot{id: id, turn: make(chan struct{}, 1), session: newSession(&e.options)}
		e.slots[id] = s
	}
	s.users++
	e.inFlight.Add(1)
	return s, nil
}

func (e *Engine) release(s *slot) {
	<-s.turn
	e.unreserve(s)
}

func (e *Engine) unreserve(s *slot) {
	e.mu.Lock()
	defer e.mu.Unlock()
	if s.users--; s.users == 0 && !s.live {
		delete(e.slots, s.id)
	}
	e.inFlight.Done()
}

// load follows the session in whichever store has it.
func (e *Engine) load(ctx context.Context, s *slot) error {
	if s.log != nil {
		records, err := s.log.Refresh(ctx)
		s.fold(records)
		return err
	}
	log := reasoning.NewSession(e.store(), s.id)
	records, err := log.Refresh(ctx)
	if err != nil {
		return err
	}
	if len(records) == 0 && e.options.Traces != nil {
		// A broken log must not keep plain sessions from starting.
		logged := reasoning.NewSession(e.options.Traces, s.id)
		if records, err = logged.Refresh(ctx); err != nil && s.isTrace() {
			return err
		} else if len(records) > 0 {
			log = logged
		}
	}
	if len(records) == 0 && s.isTrace() {
		return refuse(codeNoSession, "session_id %q has the form of a trace id, but this repository's log has no such trace", s.id)
	}
	s.log = log
	s.fold(records)
	return nil
}

func (e *Engine) authorize(s *slot, owner string, reopen bool) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	holder, expired := e.expired.Peek(s.id)
	if s.live {
		holder = s.owner
	}
	// A session that came from a store has no owner, so only local callers get it.
	taken := s.live || expired || s.arrivals > 0
	switch {
	case s.isTrace():
	case taken && owner != "" && owner != holder:
		return refuse(codeDenied, "session_id %q belongs to another client; choose another name", s.id)
	case expired && !reopen:
		return refuse(codeExpired, "session %q has expired; use a new session_id, or send reset_state to start it again", s.id)
	}
	s.used = time.Now()
	return nil
}

// admit makes a session live, evicting the least recently used one if it must.
func (e *Engine) admit(s *slot, owner string) error {
	e.mu.Lock()
	defer e.mu.Unlock()
	if s.live {
		return nil
	}
	var live, owned int
	for _, other := range e.slots {
		live += count(other.live)
		owned += count(other.live && other.owner == owner)
	}
	if overQuota := owner != "" && owned >= e.options.MaxSessionsPerOwner; overQuota || live >= maxLive {
		var victim *slot
		for _, other := range e.slots {
			fair := other.owner == owner || !overQuota && (owner == "" || time.Since(other.used) > protected)
			if fair && other.users == 0 && (victim == nil || other.used.Before(victim.used)) {
				victim = other
			}
		}
		if victim == nil {
			return refuse(codeCapacity, "there is no room for session %q while the others are in use; try again in a minute", s.id)
		}
		e.evict(victim)
	}
	s.live, s.owner = true, owner
	e.expired.Remove(s.id)
	return nil
}

// evict drops an idle session from memory. A trace is simply read again.
func (e *Engine) evict(s *slot) {
	delete(e.slots, s.id)
	if s.isTrace() {
		return
	}
	e.expired.Add(s.id, s.owner)
	e.options.Logger.Debug("evicted a session", "session", s.id)
}
