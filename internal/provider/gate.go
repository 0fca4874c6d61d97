package provider

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/tracecheck/tracecheck/internal/tasks"
)

// gate is what all requests to one model share.
type gate struct {
	slots chan struct{}

	mu      sync.Mutex
	refusal error     // the first failure that every later request would meet
	resume  time.Time // nothing is sent before it
	success time.Time // when a request last succeeded
	spent   bool      // a request waited out its attempts, and none has succeeded since it began
}

// Acquire waits for a free slot. The wait does not count against the timeout.
func (g *gate) Acquire(ctx context.Context) (release func(), err error) {
	select {
	case g.slots <- struct{}{}:
		return func() { <-g.slots }, nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

// pass waits out any pause, and fails if nothing may be sent.
func (g *gate) pass(ctx context.Context) error {
	for {
		g.mu.Lock()
		refusal, wait := g.refusal, time.Until(g.resume)
		g.mu.Unlock()
		if refusal != nil || wait <= 0 {
			return refusal
		}
		if err := tasks.Sleep(ctx, wait); err != nil {
			return err
		}
	}
}

// pause holds back every request, since a limit is on the account.
func (g *gate) pause(wait time.Duration) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if until := time.Now().Add(wait); until.After(g.resume) {
		g.resume = until
	}
}

// settle records how a request ended.
func (g *gate) settle(began time.Time, err error) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if err == nil {
		g.success, g.spent = time.Now(), false
	} else if errors.Is(err, errLimited) && g.success.Before(began) {
		g.spent = true
	}
	if g.refusal == nil && (errors.Is(err, ErrUnauthorized) || errors.Is(err, ErrNoCredit) || errors.Is(err, ErrUnconfined)) {
		g.refusal = err
	}
}

// attemptsAt returns how often a request that fails this way may be sent. Once
// waiting has not helped one request, the rest do not each wait as long.
func (g *gate) attemptsAt(err error) int {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case errors.Is(err, errLimited) && !g.spent:
		return maxLimitedAttempts
	case errors.Is(err, errDown):
		return maxAttempts
	}
	return 1
}
