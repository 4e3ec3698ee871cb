package policies

import (
	"math"
	"time"
)

// ewmaSampleCount is the inverse of an ewma's smoothing factor. It is a guess: enough samples
// to estimate the mean of an exponential distribution to about 10%.
const ewmaSampleCount = 64

// ewma is an exponentially weighted moving average. Until it has ewmaSampleCount samples, it is their plain mean.
type ewma struct {
	mean        float64
	sampleCount int
}

func (m *ewma) observe(sample float64) {
	if m.sampleCount < ewmaSampleCount {
		m.sampleCount++
		m.mean += (sample - m.mean) / float64(m.sampleCount)
		return
	}
	m.mean += float64((sample - m.mean) / ewmaSampleCount)
}

// rateEstimator estimates the recent rate of an event from the intervals between its occurrences.
type rateEstimator struct {
	intervalNs    ewma
	lastEventTime time.Duration
	started       bool
}

func (e *rateEstimator) recordEvent(now time.Duration) {
	if e.started {
		e.intervalNs.observe(float64(now - e.lastEventTime))
	}
	e.lastEventTime = now
	e.started = true
}

// ratePerNs counts the time since the last event as an interval, so the rate falls while no event occurs.
func (e *rateEstimator) ratePerNs(now time.Duration) float64 {
	if !e.started {
		return 0
	}
	intervalNs := e.intervalNs
	intervalNs.observe(float64(now - e.lastEventTime))
	return 1 / max(1, intervalNs.mean)
}

// rtoEstimator computes TCP's retransmission timeout (RFC 6298), without its minimum of one second.
type rtoEstimator struct {
	meanNs, deviationNs float64
	started             bool
}

func (e *rtoEstimator) observe(roundTripNs float64) {
	if !e.started {
		*e = rtoEstimator{meanNs: roundTripNs, deviationNs: roundTripNs / 2, started: true}
		return
	}
	e.deviationNs += float64((math.Abs(e.meanNs-roundTripNs) - e.deviationNs) / 4)
	e.meanNs += float64((roundTripNs - e.meanNs) / 8)
}

func (e *rtoEstimator) timeoutNs() float64 {
	if !e.started {
		return float64(time.Second)
	}
	return math.Ceil(e.meanNs + float64(4*e.deviationNs))
}
