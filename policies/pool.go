package policies

import "time"

// A caller's concurrency limit is a pool of slots, like a connection pool. Without a limit the pool is unbounded.

// Acquire takes a slot in the pool if one is free, and reports whether it did. Observe frees the slot.
func (c *Caller) Acquire() bool {
	if c.limiter != nil && !c.limiter.hasCapacity(c.inFlight) {
		return false
	}
	c.inFlight++
	return true
}

// InFlight returns the number of slots in use.
func (c *Caller) InFlight() int { return c.inFlight }

// ShouldExpireUnsent reports whether an attempt that has waited for the pool should time out without being sent.
// Under overload a FIFO wait queue gives each free slot to the attempt with the least remaining time, so every
// attempt would fail. Only an adaptive limit skips such attempts; a fixed limit models a plain connection pool.
func (c *Caller) ShouldExpireUnsent(now, timeoutAt time.Duration) bool {
	return c.limiter != nil && c.limiter.isAdaptive && c.limiter.hasCapacity(c.inFlight) &&
		c.responseTime.started && float64(timeoutAt-now) < 2*c.responseTime.timeoutNs()
}

func (c *Caller) observePoolLatency(latencyNs float64, outcome Outcome) {
	sample := limitSample{inFlight: c.inFlight + 1, dropped: outcome != Succeeded}
	switch outcome {
	case Succeeded:
		sample.latencyNs = max(1, latencyNs)
		c.responseTime.observe(latencyNs)
	case TimedOut: // The response would have taken longer than the timeout.
		c.responseTime.observe(2 * latencyNs)
	}
	c.limiter.observe(sample)
}
