package main

import "github.com/sarchlab/akita/v5/sim/timing"

const stormRingSize = 8192

type attempt struct {
	requestStartTime picoseconds
	// number counts the attempts of a request from 1.
	number int
	// isPending is true from admission until the response or the timeout.
	isPending bool
}

// stormModel is the workload of storm.toml.
type stormModel struct {
	queue                                       [stormRingSize]*attempt
	queueHead, queueTail                        uint
	idleWorkerCount, attemptCount, successCount int
	// totalLatency is the sum over the successful requests.
	totalLatency picoseconds
}

// scheduleRetry applies exponential backoff with full jitter, unless failed was the request's last attempt.
func (m *stormModel) scheduleRetry(now picoseconds, failed *attempt) {
	if failed.number < 3 {
		backoff := picoseconds(picosPerSecond * random.Float64() * 0.1 * float64(int(1)<<(failed.number-1)))
		retry := &attempt{requestStartTime: failed.requestStartTime, number: failed.number + 1}
		scheduleEvent(now+backoff, eventRetry, retry)
	}
}

func (m *stormModel) sendAttempt(now picoseconds, a *attempt) {
	m.attemptCount++
	if m.queueTail-m.queueHead >= 5000 {
		m.scheduleRetry(now, a)
		return
	}
	a.isPending = true
	if m.idleWorkerCount > 0 {
		m.idleWorkerCount--
		scheduleEvent(now+sampleExponential(100), eventWorkDone, a)
	} else {
		m.queue[m.queueTail%stormRingSize] = a
		m.queueTail++
	}
	scheduleEvent(now+0.25*picosPerSecond, eventTimeout, a)
}

// Handle implements timing.Handler.
func (m *stormModel) Handle(fired timing.Event) {
	e := releaseEvent(fired)
	switch e.kind {
	case eventArrival:
		if e.time >= 60*picosPerSecond {
			break
		}
		m.sendAttempt(e.time, &attempt{requestStartTime: e.time, number: 1})
		arrivalRate := 9000.0
		if e.time >= 10*picosPerSecond && e.time < 15*picosPerSecond {
			arrivalRate = 15000
		}
		scheduleEvent(e.time+sampleExponential(arrivalRate), eventArrival, nil)
	case eventRetry:
		m.sendAttempt(e.time, e.attempt)
	case eventTimeout:
		if e.attempt.isPending {
			e.attempt.isPending = false
			m.scheduleRetry(e.time, e.attempt)
		}
	case eventWorkDone:
		if e.attempt.isPending {
			e.attempt.isPending = false
			m.successCount++
			m.totalLatency += e.time - e.attempt.requestStartTime
		}
		if m.queueHead != m.queueTail {
			scheduleEvent(e.time+sampleExponential(100), eventWorkDone, m.queue[m.queueHead%stormRingSize])
			m.queueHead++
		} else {
			m.idleWorkerCount++
		}
	}
}
