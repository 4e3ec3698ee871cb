// Package ctxtime has the two operations on time that package context lacks: a cancelable sleep, and a context
// that hides its deadline.
package ctxtime

import (
	"context"
	"time"
)

// Sleep blocks until duration has elapsed or ctx is done. It returns false if ctx is done, even if duration is
// zero or negative.
func Sleep(ctx context.Context, duration time.Duration) (completed bool) {
	if duration > 0 {
		timer := time.NewTimer(duration)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}

// WithoutDeadline returns a context that reports no deadline. Unlike the result of [context.WithoutCancel],
// it is still done when parent is.
func WithoutDeadline(parent context.Context) context.Context {
	return noDeadlineContext{Context: parent}
}

type noDeadlineContext struct{ context.Context }

func (noDeadlineContext) Deadline() (time.Time, bool) { return time.Time{}, false }
