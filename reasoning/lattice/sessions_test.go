package lattice

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/tracecheck/tracecheck/reasoning"
)

func TestASessionBelongsToWhoeverBeganIt(t *testing.T) {
	c := newClient(t, Options{})
	first, second := c.as("first", "s"), c.as("second", "s")
	second.refused(withdraw(1), codeBacktrack, "dangling") // a refused call claims nothing
	first.think("")
	second.refused("", codeDenied, "another client")
	second.refused(`"reset_state":true`, codeDenied, "another client")
	if _, err := c.engine.History(t.Context(), "second", "s"); err == nil {
		t.Error("another owner read the session")
	}
	if got := c.think("").HistoryLength; got != 2 {
		t.Errorf("the local caller sees %d thoughts", got)
	}
}

func TestAnIdleSessionExpiresUntilItIsReset(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClient(t, Options{}).as("first", "s")
		c.think("")
		time.Sleep(idleTTL - time.Second)
		c.think("")
		time.Sleep(idleTTL + time.Second)
		c.refused("", codeExpired, "reset_state")
		c.as("second", "s").refused(`"reset_state":true`, codeDenied, "another client")
		c.refused(`"reset_state":true,`+withdraw(1), codeBacktrack, "dangling")
		c.refused("", codeExpired, "reset_state")
		if got := c.think(`"reset_state":true`, "").HistoryLength; got != 2 {
			t.Errorf("%d thoughts after the reset", got)
		}
	})
}

func TestCapacityEvictsTheLeastRecentlyUsed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := newClient(t, Options{MaxSessionsPerOwner: 2})
		for _, name := range []string{"a", "b", "a", "c"} {
			c.as("busy", name).think("")
			time.Sleep(time.Second)
		}
		c.as("busy", "b").refused("", codeExpired, "expired")
		for i := range maxLive - 2 {
			c.as(fmt.Sprint("owner", i), fmt.Sprint("s", i)).think("")
		}
		c.as("late", "x").refused("", codeCapacity, "no room")
		time.Sleep(protected)
		c.as("late", "x").think("")
		c.as("busy", "a").refused("", codeExpired, "expired")
		c.as("busy", "c").think("")
	})
}

func TestAStoredSessionGoesOnAfterARestart(t *testing.T) {
	store := new(reasoning.Memory)
	restarted, steady := newClient(t, Options{Store: store}), newClient(t, Options{})
	thoughts := []string{`"available_skills":["review"],"register_branch_id":"r"`, claim(0.8), verdict(2, 0), fork(1, "b"), withdraw(4)}
	restarted.think(thoughts...)
	steady.think(thoughts...)
	if err := restarted.engine.Close(); err != nil {
		t.Fatal(err)
	}
	restarted.refused("", codeClosed, "stopping")

	restarted.engine = newClient(t, Options{Store: store}).engine
	restarted.as("remote", "s").refused("", codeDenied, "another client")
	want, got := steady.think(claim(0.7)), restarted.think(claim(0.7))
	want.Hints, got.Hints = nil, nil // their rests are not stored
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(reply{})); diff != "" {
		t.Error(diff)
	}
	if err := restarted.engine.ResetAll(t.Context()); err != nil {
		t.Fatal(err)
	}
	if left, _ := store.List(t.Context()); len(left) != 0 {
		t.Errorf("the store still has %v", left)
	}
}

func TestThoughtsJoinAReviewAndNeverRemoveIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		log, id := new(reasoning.Memory), reasoning.NewTraceID()
		trace := reasoning.NewSession(log, id)
		_, err := trace.Append(t.Context(),
			reasoning.Add(reasoning.Node{ID: "e1", Role: reasoning.Evidence, Vocabulary: reasoning.Review}),
			reasoning.Add(reasoning.Node{ID: "c1", Role: reasoning.Claim, Vocabulary: reasoning.Review,
				Edges: []reasoning.Edge{{Kind: reasoning.DerivesFrom, To: "e1"}}}))
		if err != nil {
			t.Fatal(err)
		}
		c := newClient(t, Options{Traces: log, MaxHistory: 2}).as("first", id)
		c.as("", reasoning.NewTraceID()).refused("", codeNoSession, "no such trace")
		c.refused(withdraw(1), codeBacktrack, "belongs to the review")
		r := c.think(`"id":"c1","thought_type":"verification","hypothesis_id":"c1","verification_result":0`)
		if r.HistoryLength != 3 || r.Stats.Refuted != 1 || r.Context.Outbound[0].Number != 2 {
			t.Errorf("reply %+v", r)
		}
		if _, err := trace.Refresh(t.Context()); err != nil || len(trace.Vertices()) != 3 || trace.Statuses()[trace.Vertex("c1")] != reasoning.Open {
			t.Errorf("the log has %d nodes, statuses %v, error %v", len(trace.Vertices()), trace.Statuses(), err)
		}

		time.Sleep(2 * idleTTL)
		if r := c.as("second", id).think("", "", ""); r.HistoryLength != 4 || r.Stats.Hypotheses != 1 {
			t.Errorf("past the history limit: %+v", r.Stats)
		}
		c.refused(`"reset_state":true`, codeDenied, "did not add")
		if r := c.as("", id).think(`"reset_state":true`); r.HistoryLength != 3 || r.Context.Ancestors != 2 {
			t.Errorf("after a reset: %+v", r)
		}
	})
}

// faultyStore runs before ahead of each append.
type faultyStore struct {
	reasoning.Memory
	before func() error
}

func (s *faultyStore) Append(ctx context.Context, session string, records ...reasoning.Record) (int64, error) {
	if err := s.before(); err != nil {
		return 0, err
	}
	return s.Memory.Append(ctx, session, records...)
}

func TestAFailingOrSlowStoreAffectsOnlyItsCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		full := errors.New("disk full")
		store := &faultyStore{before: func() error { return full }}
		c := newClient(t, Options{Store: store})
		if _, err := c.send(""); !errors.Is(err, full) {
			t.Errorf("got %v", err)
		}
		store.before = func() error {
			time.Sleep(2 * lockTimeout)
			return nil
		}
		go func() { _, _ = c.as("", "s").send("") }()
		synctest.Wait()
		c.refused("", codeBusy, "busy")
		time.Sleep(2 * lockTimeout)
		if got := c.think("").HistoryLength; got != 2 {
			t.Errorf("%d thoughts were stored", got)
		}
	})
}

func TestAFullSessionTakesOnlyAReset(t *testing.T) {
	c := newClient(t, Options{})
	c.think("")
	c.engine.slots["s"].bytes = maxSessionBytes
	c.refused("", codeFull, "reset_state")
	c.think(`"reset_state":true`, "")
}
