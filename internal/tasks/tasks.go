// Package tasks runs goroutines whose panics reach whoever waits for them, so
// that a server can fail one call where a bare goroutine would end the process.
package tasks

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
)

// Group is an [errgroup.Group] whose Wait repeats the first panic of its tasks.
// The zero value is ready to use.
type Group struct {
	group    errgroup.Group
	cancel   context.CancelCauseFunc
	failed   sync.Once
	err      error
	panicked atomic.Pointer[Panic]
}

// WithContext returns a group, and a context that ends when one of its tasks
// fails or panics, or when Wait returns.
func WithContext(ctx context.Context) (*Group, context.Context) {
	ctx, cancel := context.WithCancelCause(ctx)
	return &Group{cancel: cancel}, ctx
}

// SetLimit bounds the tasks that run at once.
func (g *Group) SetLimit(n int) { g.group.SetLimit(n) }

// Go runs task in a new goroutine.
func (g *Group) Go(task func() error) {
	g.group.Go(func() error {
		defer func() {
			if value := recover(); value != nil {
				g.panicked.CompareAndSwap(nil, Caught(value))
				g.stop(context.Canceled)
			}
		}()
		if err := task(); err != nil {
			g.failed.Do(func() { g.err = err; g.stop(err) })
		}
		return nil
	})
}

// Wait returns the first error once every task has ended. If one panicked, it
// panics with a [*Panic] instead.
func (g *Group) Wait() error {
	_ = g.group.Wait() // errors go to g.err, so that a cancelled task cannot report first
	g.stop(g.err)
	if p := g.panicked.Load(); p != nil {
		panic(p)
	}
	return g.err
}

func (g *Group) stop(cause error) {
	if g.cancel != nil {
		g.cancel(cause)
	}
}

// All runs tasks side by side, and waits for them.
func All(tasks ...func()) {
	var g Group
	for _, task := range tasks {
		g.Go(func() error { task(); return nil })
	}
	_ = g.Wait() // no task fails
}

// Each calls task with every index below n, in order and as many at a time as
// there are processors, and waits for them.
func Each(n int, task func(i int)) {
	if n == 1 {
		task(0)
		return
	}
	var g Group
	g.SetLimit(runtime.GOMAXPROCS(0))
	for i := range n {
		g.Go(func() error { task(i); return nil })
	}
	_ = g.Wait() // no task fails
}

// Panic is a recovered panic, with the stack of the goroutine where it began.
type Panic struct {
	Value any
	Stack []byte
}

// Caught describes what recover returned. Call it in the deferred function.
func Caught(value any) *Panic {
	if p, ok := value.(*Panic); ok {
		return p
	}
	return &Panic{value, debug.Stack()}
}

// Error is what the runtime prints if nobody recovers.
func (p *Panic) Error() string { return fmt.Sprintf("%v\n\n%s", p.Value, p.Stack) }
