package tasks

import (
	"context"
	"time"
)

// Sleep waits, or returns the cause if ctx ends first.
func Sleep(ctx context.Context, wait time.Duration) error {
	select {
	case <-time.After(wait):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}
