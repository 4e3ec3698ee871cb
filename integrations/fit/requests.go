package fit

import (
	"context"
	"math"
	"slices"

	"example.com/qsim/internal/format"
	"example.com/qsim/internal/measurement"
)

// fitRequests fits m to its sources, which all have timestamped requests.
func (m *Model) fitRequests(ctx context.Context) error {
	requests, err := m.mergeSources()
	if err != nil {
		return err
	}
	isTimedSuccess := func(r measurement.Request) bool { return r.Outcome == measurement.Succeeded && r.Latency > 0 }
	if !slices.ContainsFunc(requests, isTimedSuccess) {
		return m.newError("has no successful request with a positive latency",
			"check the target of the test, or test at a lower rate")
	}
	test := newLoadTest(requests)
	m.peakConcurrency = test.peakConcurrency()
	m.maxSustainedThroughput = test.maxSustainedThroughput()
	if rate, ok := computeMeanRate(requests); ok {
		m.rate = estimate[float64]{
			value:    format.RoundSignificant(rate, printedDigits),
			evidence: "the mean rate in the data, which may differ from the rate in production",
		}
	}
	assumesFIFO := m.fitWorkers(test)
	m.fitFailures(test)
	if err := m.validateMagnitudes(); err != nil {
		return err
	}
	m.guessClientSettings()
	if assumesFIFO {
		return m.compareWithLoadTest(ctx, test)
	}
	return m.compareWithLoadTest(ctx, test, orderLIFO, orderProcessorSharing)
}

// computeMeanRate returns the arrival rate of the sorted requests. The result ok is false unless they have two
// distinct start times.
func computeMeanRate(requests []measurement.Request) (rate float64, ok bool) {
	if len(requests) == 0 {
		return 0, false
	}
	timeRange := requests[len(requests)-1].Start - requests[0].Start
	return float64(len(requests)-1) / timeRange.Seconds(), timeRange > 0
}

// fitWorkers sets the workers, the work and the round trip. The result is false if the requests queued, but not as in
// a FIFO queue. It is true if they did, or if the data cannot show the order.
func (m *Model) fitWorkers(test *loadTest) (assumesFIFO bool) {
	hasCoarseTimes := slices.ContainsFunc(m.sources, func(source measurement.Source) bool {
		return source.TimeResolution.Seconds() > test.noLoadLatency/2
	})
	lightLatencies, lightInterval := test.findLightLoad(hasCoarseTimes)
	best := test.estimateFromSaturation(lightLatencies, lightInterval)
	assumesFIFO = hasCoarseTimes
	if !hasCoarseTimes {
		// The FIFO estimate is more precise, but is valid only if it agrees with the one that assumes no order.
		if fifo := test.estimateFIFOWorkers(); fifo != nil && (best == nil || hasSameCapacity(fifo, best)) {
			best = fifo
			assumesFIFO = true
		}
	}
	if best == nil {
		m.fitUnsaturated(test, lightLatencies, hasCoarseTimes)
		return true
	}
	hasManyTimeouts := func(i interval) bool { return i.timedOutCount > maxTimeoutRatio*i.arrivedCount }
	if slices.ContainsFunc(test.intervals, hasManyTimeouts) {
		const censoringError = 0.03 // Timeouts hide the longest work.
		best.relativeError = math.Hypot(best.relativeError, censoringError)
	}
	m.applyDecomposition(best, "the latency minus the queueing delay")
	return assumesFIFO
}

// hasSameCapacity reports whether the capacity of d is within the error of reference, plus capacityTolerance.
func hasSameCapacity(d, reference *latencyDecomposition) bool {
	return math.Abs(d.capacity()/reference.capacity()-1) < capacityTolerance+reference.relativeError
}

// fitUnsaturated handles a test that shows no limit on concurrency. It guesses the workers, and uses the latency as
// the work. That is also a guess, unless the latency stayed constant while the load varied.
func (m *Model) fitUnsaturated(test *loadTest, lightLatencies sample, hasCoarseTimes bool) {
	const minSampleSize = 100
	latencies := test.allLatencies()
	m.work = estimate[distribution]{
		value:    fitDistribution(latencies, latencies.mean()),
		evidence: "the latency of " + format.Plural(len(test.jobs), "request") + ", which did not rise with the load",
	}
	// An increase is significant if it is over 5% plus two standard errors.
	maxNoiseRatio := 1.05 + 2*m.work.value.coefficientOfVariation/lightLatencies.sqrtSize()
	switch {
	case len(lightLatencies) >= minSampleSize && latencies.mean() > maxNoiseRatio*lightLatencies.mean():
		m.work = estimate[distribution]{
			value:        fitDistribution(lightLatencies, lightLatencies.mean()),
			evidence:     "the latency with the fewest requests in flight, which may include queueing",
			howToMeasure: runSerialTest,
		}
	case len(test.jobs) < minSampleSize,
		!test.hasVaryingLoad(hasCoarseTimes),
		latencies.mean() > 1.5*lightLatencies.mean():
		m.work.evidence = evidenceTotalLatency
		m.work.howToMeasure = runSerialTest
	}
	// If no request queued, there were at least as many workers as requests in flight.
	minWorkerCount := 1
	if !m.work.isGuess() {
		minWorkerCount = test.concurrencyAtRank(len(test.jobs)*999/1000) + 1
	}
	m.guessWorkerCount(minWorkerCount, "the test did not reach a limit, because its load was too light or too constant")
}

// hasVaryingLoad reports whether the arrival rate or the concurrency varied by half, or the service was often idle.
func (t *loadTest) hasVaryingLoad(hasCoarseTimes bool) bool {
	arrivedCounts := collectSample(t.intervals, func(i interval) (float64, bool) {
		return i.arrivedCount, i.arrivedCount > 0
	})
	if arrivedCounts.quantile(0.8) > 1.5*arrivedCounts.quantile(0.2) {
		return true
	}
	if hasCoarseTimes {
		return false
	}
	concurrencyP5 := t.concurrencyAtRank(len(t.jobs) / 20)
	concurrencyP95 := t.concurrencyAtRank(len(t.jobs) * 19 / 20)
	return concurrencyP5 == 0 || concurrencyP95 > 1+concurrencyP5*3/2
}
