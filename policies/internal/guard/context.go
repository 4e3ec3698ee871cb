package guard

import (
	"context"
	"sync/atomic"
	"time"

	"example.com/qsim/policies"
)

type (
	criticalityKey    struct{}
	handlerContextKey struct{}
)

// WithCriticality sets the criticality of the requests that are served or sent with the returned context.
// An undefined criticality becomes policies.Default, because the queue uses it as an index.
func WithCriticality(ctx context.Context, criticality policies.Criticality) context.Context {
	if int(criticality) >= len(criticalityNames) {
		criticality = policies.Default
	}
	return context.WithValue(ctx, criticalityKey{}, criticality)
}

// Criticality returns the criticality of ctx, or policies.Default if it has none.
func Criticality(ctx context.Context) policies.Criticality {
	criticality, _ := ctx.Value(criticalityKey{}).(policies.Criticality)
	return criticality
}

// Degraded reports whether the handler that owns ctx should do the cheaper form of its work.
func Degraded(ctx context.Context) bool {
	handler := findHandlerContext(ctx)
	return handler != nil && handler.isDegraded
}

// handlerContext is the context of a guarded handler. It starts the timer of its deadline only on the first call
// to Done or Err, because a timer costs more than the rest of admission.
type handlerContext struct {
	context.Context
	deadline time.Time // zero unless it is earlier than the parent's
	timer    atomic.Pointer[timerContext]

	criticality policies.Criticality
	isDegraded  bool
	// hasOverloadedCall is true once a required call made with this context has failed because of overload.
	hasOverloadedCall atomic.Bool
}

// timerContext is the result of [context.WithDeadline].
type timerContext struct {
	context.Context
	cancel context.CancelFunc
}

// findHandlerContext returns the nearest handlerContext among ctx and its ancestors, or nil.
func findHandlerContext(ctx context.Context) *handlerContext {
	handler, _ := ctx.Value(handlerContextKey{}).(*handlerContext)
	return handler
}

func (c *handlerContext) Deadline() (time.Time, bool) {
	if c.deadline.IsZero() {
		return c.Context.Deadline()
	}
	return c.deadline, true
}

func (c *handlerContext) Done() <-chan struct{} { return c.ensureTimer().Done() }

func (c *handlerContext) Err() error { return c.ensureTimer().Err() }

func (c *handlerContext) Value(key any) any {
	switch key.(type) {
	case criticalityKey:
		return c.criticality
	case handlerContextKey:
		return c
	}
	// Package context calls Value to find the cancelable ancestor of a child, which must be the timer.
	if timer := c.timer.Load(); timer != nil {
		return timer.Value(key)
	}
	return c.Context.Value(key)
}

// ensureTimer returns the context that is done at the deadline. It starts a timer if one is needed and has not started.
func (c *handlerContext) ensureTimer() context.Context {
	if c.deadline.IsZero() {
		return c.Context
	}
	if c.timer.Load() == nil {
		ctx, cancel := context.WithDeadline(c.Context, c.deadline)
		isFirst := c.timer.CompareAndSwap(nil, &timerContext{Context: ctx, cancel: cancel})
		if !isFirst {
			cancel()
		}
	}
	return c.timer.Load().Context
}

func (c *handlerContext) stopTimer() {
	if timer := c.timer.Load(); timer != nil {
		timer.cancel()
	}
}
