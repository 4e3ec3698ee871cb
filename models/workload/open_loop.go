package workload

import (
	"time"

	"example.com/qsim/models/spec"
	"example.com/qsim/sim"
)

// These bounds keep products finite when the rate is zero or tiny.
const (
	maxMeanGapNs         = 1e300
	maxTraceCountPerUnit = 1e30
)

// openLoop is an arrival process that does not depend on the outcomes of its requests.
//
// Arrivals are generated on a normalized scale with a mean of one request per unit, which the rate maps to time.
// A change of rate therefore draws no random numbers, and constant spacing accumulates no rounding error.
type openLoop struct {
	clientIndex    uint32
	arrivals       spec.Arrivals
	arrivalStream  *sim.Stream
	instanceStream *sim.Stream
	timer          sim.TimerID

	rate           float64 // requests per second
	meanGapNs      float64 // the inverse of rate
	rateSetAt      time.Duration
	nextUnits      float64 // from rateSetAt to the next arrival
	burstRemaining int

	// The cumulative count of a trace was traceOrigin at rateSetAt, and rises by traceCountPerUnit with each unit.
	traceOrigin, traceCountPerUnit float64
}

func newOpenLoop(clientIndex uint32, settings *spec.Client, seed sim.Seed) *openLoop {
	l := &openLoop{
		clientIndex:    clientIndex,
		arrivals:       settings.Arrivals,
		arrivalStream:  seed.Stream(settings.Path(), "arrivals"),
		instanceStream: seed.Stream(settings.Path(), "instances"),
	}
	if l.hasRandomGaps() {
		l.advance() // The first arrival also follows a random gap.
	}
	return l
}

// hasRandomGaps is false for constant arrivals, and for a trace that has the time of each request.
func (l *openLoop) hasRandomGaps() bool {
	trace := l.arrivals.Trace
	return l.arrivals.Kind != spec.ConstantArrivals && (trace == nil || trace.Counts != nil)
}

// advance moves nextUnits to the following arrival.
func (l *openLoop) advance() {
	switch {
	case l.burstRemaining > 0:
		l.burstRemaining--
	case l.arrivals.Kind == spec.BurstyArrivals:
		l.nextUnits += float64(l.arrivalStream.Exponential() * float64(l.arrivals.BurstSize))
		l.burstRemaining = l.arrivals.BurstSize - 1
	case l.hasRandomGaps():
		l.nextUnits += l.arrivalStream.Exponential()
	default:
		l.nextUnits++
	}
}

// HandleArrival handles an event of [Events.ArrivalKind]. It schedules the client's next arrival, and returns the
// randomly selected instance that starts the request.
func (g *Generator) HandleArrival(now time.Duration, clientIndex uint32) (instanceIndex int) {
	c := &g.clients[clientIndex]
	c.openLoop.advance()
	g.scheduleArrival(now, c.openLoop)
	if c.instanceCount == 1 {
		return c.firstInstanceIndex
	}
	return c.firstInstanceIndex + c.openLoop.instanceStream.IntN(c.instanceCount)
}

// setRate changes the rate to rate requests per second, and reschedules the next arrival.
func (g *Generator) setRate(now time.Duration, l *openLoop, rate float64) {
	if rate == l.rate {
		return
	}
	elapsedUnits := float64((now - l.rateSetAt).Seconds() * l.rate)
	if trace := l.arrivals.Trace; trace != nil {
		count := trace.CountAtTime(now)
		if l.rate > 0 {
			elapsedUnits = (count - l.traceOrigin) / l.traceCountPerUnit
		}
		l.traceOrigin = count
		l.traceCountPerUnit = min(trace.MeanRate()/rate, maxTraceCountPerUnit)
	}
	l.nextUnits = max(0, l.nextUnits-elapsedUnits)
	l.rate = rate
	l.meanGapNs = min(float64(time.Second)/rate, maxMeanGapNs)
	l.rateSetAt = now
	g.events.Queue.Cancel(&l.timer)
	if rate > 0 {
		g.scheduleArrival(now, l)
	}
}

// scheduleArrival sets l.timer for nextUnits, or clears it if that is past the end of a trace that does not repeat.
func (g *Generator) scheduleArrival(now time.Duration, l *openLoop) {
	trace := l.arrivals.Trace
	if trace == nil {
		at := l.rateSetAt + sim.DurationFromNanos(l.nextUnits*l.meanGapNs)
		l.timer = g.events.schedule(at, g.events.ArrivalKind, l.clientIndex)
		return
	}
	l.timer = 0
	at := trace.TimeAtCount(l.traceOrigin + float64(l.nextUnits*l.traceCountPerUnit))
	if at < trace.Duration() || l.arrivals.Repeat {
		l.timer = g.events.schedule(max(at, now), g.events.ArrivalKind, l.clientIndex)
	}
}
