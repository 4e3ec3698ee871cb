package guard

import (
	"container/list"
	"context"
	"time"
)

// poolWaiter represents the goroutine of an attempt that waits for a slot in a Client's concurrency pool.
type poolWaiter struct {
	timeoutAt time.Duration
	element   *list.Element // in Client.poolWaiters
	decided   chan struct{} // closed once hasSlot is final
	hasSlot   bool
}

// acquireSlot blocks until the attempt gets a slot in the pool, in FIFO order. It returns false if ctx is done
// first, or if the policies predict that the attempt cannot finish before timeoutAt.
func (c *Client) acquireSlot(ctx context.Context, timeoutAt time.Duration) bool {
	w := c.acquireSlotOrEnqueue(timeoutAt)
	if w == nil {
		return true
	}
	select {
	case <-w.decided:
	case <-ctx.Done():
	}
	c.lock()
	defer c.unlock()
	c.poolWaiters.Remove(w.element) // This does nothing if wakePoolWaiters has removed it.
	return w.hasSlot
}

// acquireSlotOrEnqueue returns nil if it acquired a slot, and otherwise the waiter that it enqueued.
func (c *Client) acquireSlotOrEnqueue(timeoutAt time.Duration) *poolWaiter {
	c.lock()
	defer c.unlock()
	if c.poolWaiters.Len() == 0 {
		acquired := c.policy.Acquire()
		if acquired {
			return nil
		}
	}
	w := &poolWaiter{timeoutAt: timeoutAt, decided: make(chan struct{})}
	w.element = c.poolWaiters.PushBack(w)
	return w
}

// wakePoolWaiters gives the free slots to the oldest waiters, and fails those that would time out anyway.
// The lock must be held.
func (c *Client) wakePoolWaiters(now time.Duration) {
	for c.poolWaiters.Len() > 0 {
		w, _ := c.poolWaiters.Front().Value.(*poolWaiter)
		if !c.policy.ShouldExpireUnsent(now, w.timeoutAt) {
			w.hasSlot = c.policy.Acquire()
			if !w.hasSlot {
				return
			}
		}
		c.poolWaiters.Remove(w.element)
		close(w.decided)
	}
}
