package guard

import (
	"context"
	"sync"
	"time"

	"example.com/qsim/policies"
)

// lockedClock serializes the calls to a guard's policies, and supplies their time.
type lockedClock struct {
	epoch      time.Time
	_          [64]byte // keeps the fields that are read without the lock off the contended cache line
	mutex      sync.Mutex
	latestTime time.Duration // the last result of lock
}

// now returns the time since epoch. It does not need the lock.
func (c *lockedClock) now() time.Duration { return time.Since(c.epoch) }

// lock acquires the mutex and returns the time to pass to the policies, which never decreases.
// It reads the clock before it acquires the mutex, to shorten the critical section.
func (c *lockedClock) lock() (now time.Duration) {
	now = c.now()
	c.mutex.Lock()
	c.latestTime = max(c.latestTime, now)
	return c.latestTime
}

func (c *lockedClock) unlock() { c.mutex.Unlock() }

// contextDeadline returns the deadline of ctx, clamped to [0, MaxDuration], or Never if it has none.
func (c *lockedClock) contextDeadline(ctx context.Context) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return min(max(0, deadline.Sub(c.epoch)), MaxDuration)
	}
	return policies.Never
}

// withDeadline is [context.WithDeadline] for a deadline on this clock, which may be Never.
func (c *lockedClock) withDeadline(ctx context.Context, deadline time.Duration) (context.Context, context.CancelFunc) {
	if deadline == policies.Never {
		return context.WithCancel(ctx)
	}
	return context.WithDeadline(ctx, c.epoch.Add(deadline))
}
