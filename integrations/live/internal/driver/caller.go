package driver

import (
	"time"

	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/models/workload"
	"example.com/qsim/policies"
	"example.com/qsim/sim"
)

// caller is a client or a call.
type caller struct {
	target       *service
	isClosedLoop bool
	slo          time.Duration
	policyStream *sim.Stream
	stats        metrics.CallerStats
}

func newCaller(edge spec.Edge, target *service, seed sim.Seed) *caller {
	return &caller{
		target:       target,
		isClosedLoop: edge.Client != nil && edge.Client.IsClosedLoop(),
		slo:          edge.SLO,
		policyStream: workload.NewCallerStream(seed, edge),
	}
}

// RecordRequestStart counts a request of a caller.
func (d *Driver) RecordRequestStart(callerIndex int) {
	d.lock()
	defer d.unlock()
	d.callers[callerIndex].stats.RecordRequestStart()
}

// RouteAttempt counts an attempt of a caller, and returns the task that the balancer picks for it.
// The balancer avoids the tasks for which isExcluded returns true, unless that is all of them.
func (d *Driver) RouteAttempt(callerIndex int, isExcluded func(taskIndex int) bool) (taskIndex int) {
	d.lock()
	defer d.unlock()
	c := d.callers[callerIndex]
	c.stats.RecordAttempt()
	return c.target.balancer.PickExcluding(len(c.target.inFlightByTask), isExcluded)
}

// RecordResends counts retryCount of a caller's attempts as retries, and hedgeCount as hedges.
func (d *Driver) RecordResends(callerIndex, retryCount, hedgeCount int) {
	d.lock()
	defer d.unlock()
	stats := &d.callers[callerIndex].stats
	stats.RecordRetries(retryCount)
	stats.RecordHedges(hedgeCount)
}

// RecordRequestEnd counts the outcome of a request that ended elapsed after its start.
// outcome must not be Canceled or NoOutcome.
func (d *Driver) RecordRequestEnd(callerIndex int, outcome policies.Outcome, degraded bool, elapsed time.Duration) {
	d.lock()
	defer d.unlock()
	c := d.callers[callerIndex]
	c.stats.RecordRequestEnd(outcome, degraded, elapsed, c.slo)
}

// SampleThinkTime draws the time between the end of request and the next request of the same user.
// It returns false if request belongs to an open loop.
func (d *Driver) SampleThinkTime(request Request) (thinkTime time.Duration, isClosedLoop bool) {
	d.lock()
	defer d.unlock()
	if !d.callers[request.CallerIndex].isClosedLoop {
		return 0, false
	}
	return d.generator.SampleThinkTime(request.CallerIndex), true
}

// ResumeUser reports whether the user that sent request may send another, after its think time.
// If not, the user must stop. TakeEvent returns a new Request for it if a later phase enables it again.
func (d *Driver) ResumeUser(request Request) bool {
	d.lock()
	defer d.unlock()
	return d.generator.ResumeUser(request.userIndex)
}
