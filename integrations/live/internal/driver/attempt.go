package driver

import (
	"time"

	"example.com/qsim/models/metrics"
	"example.com/qsim/policies"
)

// Attempt is an attempt at a live server. It ends either with RecordRejection, or with StartWork followed by
// RecordAborted or RecordCompletion.
type Attempt struct {
	driver        *Driver
	service       *service
	taskIndex     int
	endpointIndex uint32
	arrivalTime   time.Duration
	timing        metrics.JobTiming
}

// RecordArrival counts an attempt that reaches one task of a service. It counts as waiting until it starts or ends.
// endpointIndex refers to the service's Endpoints.
func (d *Driver) RecordArrival(serviceIndex, taskIndex, endpointIndex int) *Attempt {
	d.lock()
	defer d.unlock()
	svc := d.services[serviceIndex]
	svc.stats.RecordArrival()
	svc.stats.Waiting.Add(d.now, 1)
	svc.inFlightByTask[taskIndex]++
	return &Attempt{
		driver:        d,
		service:       svc,
		taskIndex:     taskIndex,
		endpointIndex: uint32(endpointIndex),
		arrivalTime:   d.now,
	}
}

// RecordRejection ends an attempt that got no worker. isExpired is true if the reason was its deadline.
func (a *Attempt) RecordRejection(isExpired bool) {
	a.driver.lock()
	defer a.driver.unlock()
	stats := &a.service.stats
	a.service.inFlightByTask[a.taskIndex]--
	stats.Waiting.Add(a.driver.now, -1)
	if isExpired {
		stats.RecordExpiry()
	} else {
		stats.RecordRejection()
	}
}

// StartWork records that the attempt has a worker, and draws the duration of its work.
func (a *Attempt) StartWork(degraded bool) (work time.Duration) {
	a.driver.lock()
	defer a.driver.unlock()
	now := a.driver.now
	svc := a.service
	a.timing = metrics.JobTiming{StartTime: now, WorkEndTime: policies.Never}
	svc.stats.Waiting.Add(now, -1)
	svc.stats.Busy.Add(now, 1)
	svc.stats.RecordWait(now - a.arrivalTime)
	return svc.streams.Work.Sample(svc.profile.WorkDistribution(a.endpointIndex, degraded))
}

// RecordBlocked counts the attempt's worker as blocked on calls, until recordUnblocked is called.
func (a *Attempt) RecordBlocked() (recordUnblocked func()) {
	a.changeBlockedCount(1)
	return func() { a.changeBlockedCount(-1) }
}

func (a *Attempt) changeBlockedCount(delta float64) {
	a.driver.lock()
	defer a.driver.unlock()
	now := a.driver.now
	a.timing.WorkEndTime = min(a.timing.WorkEndTime, now)
	a.service.stats.Stalled.Add(now, delta)
	a.service.stats.Blocked.Add(now, delta)
}

// RecordAborted ends an attempt whose work or calls were canceled. It counts as expired.
func (a *Attempt) RecordAborted() {
	a.driver.lock()
	defer a.driver.unlock()
	a.releaseWorker()
	a.service.stats.RecordExpiry()
	a.service.stats.RecordAborted(a.driver.now, a.timing, metrics.TimeAbandoned)
}

// RecordCompletion ends an attempt whose work and calls ended with outcome, and returns the outcome after the error
// rate is applied. If isCallerWaiting is true, remainingTime is the time until the caller times out, or Never.
func (a *Attempt) RecordCompletion(
	outcome policies.Outcome, isCallerWaiting bool, remainingTime time.Duration,
) policies.Outcome {
	a.driver.lock()
	defer a.driver.unlock()
	svc := a.service
	hasError := svc.profile.SampleError(svc.streams.Errors, a.endpointIndex)
	if hasError && outcome == policies.Succeeded {
		outcome = policies.Errored
	}
	delivery := metrics.DeliveryInTime
	if !isCallerWaiting {
		delivery = metrics.DeliveryAbandoned
	} else if svc.network.HasDelay() && svc.network.PeekDelay() >= remainingTime {
		delivery = metrics.DeliveryLate
	}
	a.releaseWorker()
	svc.stats.RecordCompletion(a.driver.now, a.timing, outcome == policies.Succeeded, delivery)
	return outcome
}

// releaseWorker requires the driver's lock.
func (a *Attempt) releaseWorker() {
	a.service.inFlightByTask[a.taskIndex]--
	a.service.stats.Busy.Add(a.driver.now, -1)
}
