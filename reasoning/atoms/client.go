package atoms

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tracecheck/tracecheck/reasoning"
	"github.com/tracecheck/tracecheck/reasoning/internal/unstored"
)

const defaultSession = "default"

// A client is one owner's sessions and settings.
type client struct {
	*Engine
	mu     sync.Mutex // guards the fields below and the sessions
	remote bool
	prefix string // of its sessions' names in the store

	sessions map[string]*session
	order    []*session // oldest first
	active   *session   // nil until restored
	maxDepth float64
}

func newClient(e *Engine, owner string) *client {
	c := &client{Engine: e, remote: owner != "", prefix: "atoms:", sessions: map[string]*session{}, maxDepth: fullDepth}
	if c.remote {
		// The owner's name is a credential, so it is not what is stored.
		c.prefix = "atoms@" + rand.Text() + ":"
	}
	if e.opts.MaxDepth > 0 {
		c.maxDepth = float64(e.opts.MaxDepth)
	} else if e.opts.Mode == "fast" {
		c.maxDepth = fastDepth
	}
	return c
}

// limit returns the depth at which reasoning ends.
func (c *client) limit(fast bool) float64 {
	if fast && c.opts.Mode != "fast" {
		return fastDepth
	}
	return c.maxDepth
}

// restore lists, once, the sessions that the local user stored earlier.
func (c *client) restore(ctx context.Context) error {
	if c.active != nil {
		return nil
	}
	if !c.remote && c.opts.Store != nil {
		infos, err := c.opts.Store.List(ctx)
		if err != nil {
			return fmt.Errorf("listing stored sessions: %w", err)
		}
		slices.SortStableFunc(infos, func(a, b reasoning.SessionInfo) int { return cmp.Compare(a.Created, b.Created) })
		for _, info := range infos {
			if id, ok := strings.CutPrefix(info.ID, c.prefix); ok {
				c.keep(newSession(c.opts.Store, info.ID, id, info.Created))
			}
		}
	}
	if c.active = c.sessions[defaultSession]; c.active == nil {
		c.active = c.plain(defaultSession)
		c.keep(c.active)
	}
	return nil
}

func (c *client) plain(id string) *session {
	store := c.opts.Store
	if store == nil {
		store = unstored.New()
	}
	return newSession(store, c.prefix+id, id, time.Now().UnixMilli())
}

func (c *client) keep(s *session) {
	c.sessions[s.id] = s
	c.order = append(c.order, s)
}

// find returns a session, up to date: the active one if id is empty, and nil
// if no plain session has that id.
func (c *client) find(ctx context.Context, id string) (*session, error) {
	if s := c.sessions[cmp.Or(id, c.active.id)]; s != nil {
		return s, s.refresh(ctx)
	}
	if !reasoning.IsTraceID(id) {
		return nil, checkName("sessionId", id)
	}
	if c.opts.Traces == nil {
		return nil, fmt.Errorf("sessionId: %s is a trace id, and this server has no log of reviews", id)
	}
	s := newSession(c.opts.Traces, id, id, time.Now().UnixMilli())
	if err := s.refresh(ctx); err != nil {
		return nil, err
	}
	if s.Origin() != reasoning.Review {
		return nil, fmt.Errorf("sessionId: the log has no trace %s", id)
	}
	if c.remote {
		s.added = map[*reasoning.Vertex]bool{}
	}
	return s, c.admit(ctx, s)
}

// existing is find for a session that must be there.
func (c *client) existing(ctx context.Context, id string) (*session, error) {
	s, err := c.find(ctx, id)
	if err == nil && s == nil {
		err = fmt.Errorf("sessionId: there is no session %q; list_sessions names them", id)
	}
	return s, err
}

// fresh returns a plain session that is not yet admitted, named default-N if
// id is empty.
func (c *client) fresh(ctx context.Context, id string) (*session, error) {
	for n := 2; id == ""; n++ {
		if name := fmt.Sprintf("%s-%d", defaultSession, n); c.sessions[name] == nil {
			id = name
		}
	}
	s := c.plain(id)
	return s, s.refresh(ctx) // another process may have begun it
}

// admit keeps a new session. At the limit it first drops the oldest that holds
// no unfinished work.
func (c *client) admit(ctx context.Context, s *session) error {
	if len(c.order) < maxSessions {
		c.keep(s)
		return nil
	}
	for i, old := range c.order {
		if err := old.refresh(ctx); err != nil {
			return err
		}
		trace := reasoning.IsTraceID(old.id)
		if old == c.active || !trace && !old.completed && len(old.order) > 0 {
			continue
		}
		if !trace {
			if err := old.reset(ctx); err != nil {
				return err
			}
		}
		delete(c.sessions, old.id)
		c.order = slices.Delete(c.order, i, i+1)
		c.keep(s)
		return nil
	}
	return fmt.Errorf("sessionId: %d sessions are unfinished, which is the limit; use reset_session on one", maxSessions)
}
