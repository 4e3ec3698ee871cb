package guard

import (
	"container/list"
	"context"
	"time"

	"example.com/qsim/internal/ctxtime"
	"example.com/qsim/policies"
)

// Client holds the caller policies of one process for one target service. It starts no goroutine of its own.
type Client struct {
	lockedClock
	settings ClientSettings // resolved
	policy   *policies.Caller
	// throttleSemaphore is held by the one request that waits for the throttle. Others wait for it in FIFO order.
	throttleSemaphore chan struct{}
	poolWaiters       list.List // of *poolWaiter, in FIFO order
	counters          ClientSnapshot
}

// ClientSnapshot is the state of a client guard at one instant. The counters never decrease.
type ClientSnapshot struct {
	// Requests counts the requests that have started.
	Requests uint64
	// Attempts counts every attempt that was sent, including the Retries and the Hedges.
	Attempts, Retries, Hedges uint64
	// These count the requests that have ended, by outcome. Canceled means that the request's context was canceled.
	Succeeded, TimedOut, Rejected, Errored, Throttled, Canceled uint64
	// InFlight is the number of attempts that have a slot in the pool, and Waiting the number that wait for one.
	InFlight, Waiting int
}

// NewClient returns a Client with the given settings, or the error of [ClientSettings.Validate].
func NewClient(settings ClientSettings) (*Client, error) {
	resolved, err := settings.resolveSettings()
	if err != nil {
		return nil, err
	}
	policy := &policies.Caller{}
	policy.Init(resolved.CallerConfig, randomOrDefault(resolved.Random))
	return &Client{
		epoch:             time.Now(),
		settings:          resolved,
		policy:            policy,
		throttleSemaphore: make(chan struct{}, 1),
	}, nil
}

// Configure replaces the settings. Policies keep their state.
// If settings is invalid, Configure changes nothing and returns the error of [ClientSettings.Validate].
func (c *Client) Configure(settings ClientSettings) error {
	resolved, err := settings.resolveSettings()
	if err != nil {
		return err
	}
	now := c.lock()
	defer c.unlock()
	c.settings = resolved
	c.policy.Configure(resolved.CallerConfig)
	c.wakePoolWaiters(now)
	return nil
}

// Snapshot returns the current counters and gauges.
func (c *Client) Snapshot() ClientSnapshot {
	c.lock()
	defer c.unlock()
	snapshot := c.counters
	snapshot.InFlight = c.policy.InFlight()
	snapshot.Waiting = c.poolWaiters.Len()
	return snapshot
}

// HasHedging reports whether the attempts of one request can run concurrently.
func (c *Client) HasHedging() bool {
	c.lock()
	defer c.unlock()
	return c.settings.Hedge != nil
}

// applyBreakerAndThrottle returns the result of [policies.Caller.Admit].
func (c *Client) applyBreakerAndThrottle(criticality policies.Criticality) (wait time.Duration) {
	now := c.lock()
	defer c.unlock()
	return c.policy.Admit(now, criticality)
}

// awaitAdmission blocks for as long as the throttle delays an attempt. It returns false if the breaker or
// the throttle fails the attempt, if ctx is done, or if deadline passes.
func (c *Client) awaitAdmission(ctx context.Context, criticality policies.Criticality, deadline time.Duration) bool {
	ctx, cancel := c.withDeadline(ctx, deadline)
	defer cancel()
	select {
	case c.throttleSemaphore <- struct{}{}:
		defer func() { <-c.throttleSemaphore }()
	case <-ctx.Done():
		return false
	}
	for {
		wait := c.applyBreakerAndThrottle(criticality)
		if wait == 0 || wait == policies.Never {
			return wait == 0
		}
		completed := ctxtime.Sleep(ctx, wait)
		if !completed {
			return false
		}
	}
}

// observeAttempt reports an attempt that has ended to the policies, and passes its slot in the pool to a waiter.
func (c *Client) observeAttempt(result policies.AttemptResult) {
	now := c.lock()
	defer c.unlock()
	c.policy.Observe(now, result)
	c.wakePoolWaiters(now)
}

func (c *Client) countOutcome(outcome policies.Outcome) {
	c.lock()
	defer c.unlock()
	counter := [...]*uint64{
		policies.TimedOut:  &c.counters.TimedOut,
		policies.Rejected:  &c.counters.Rejected,
		policies.Errored:   &c.counters.Errored,
		policies.Throttled: &c.counters.Throttled,
		policies.Succeeded: &c.counters.Succeeded,
		policies.Canceled:  &c.counters.Canceled,
	}[outcome]
	*counter++
}
