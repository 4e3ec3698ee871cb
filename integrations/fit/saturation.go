package fit

import (
	"math"

	"example.com/qsim/internal/format"
)

// estimateFromSaturation assumes no service order. It takes the work from lightLatencies, and the capacity from the
// intervals in which no worker can have been idle. The arguments come from findLightLoad.
// It returns nil if the test shows no backlog.
func (t *loadTest) estimateFromSaturation(lightLatencies sample, lightInterval interval) *latencyDecomposition {
	noLoadLatency := lightLatencies.mean()
	if math.IsNaN(noLoadLatency) || noLoadLatency <= 0 {
		return nil
	}
	maxThroughput := t.maxSustainedThroughput()
	workerCount := maxThroughput * noLoadLatency
	throughputs, completedCount := t.measureSaturatedIntervals(workerCount, lightLatencies)
	isSteady := throughputs.count >= 3 && throughputs.stdDev() < 0.35*throughputs.mean()
	concurrencyP90 := t.intervalsByConcurrency()[len(t.intervals)*9/10].meanConcurrency

	result := &latencyDecomposition{workShape: lightLatencies}
	var capacity float64
	switch {
	case isSteady && throughputs.mean() > 0.75*maxThroughput:
		capacity = throughputs.mean()
		studentStdDev := math.Sqrt(throughputs.count / (throughputs.count - 2))
		result.relativeError = throughputs.relativeError() * studentStdDev
		result.evidence = "the throughput of " + format.Plural(int(completedCount), "request") +
			" during a backlog, multiplied by the work"
	case len(lightLatencies) >= 30 && concurrencyP90 > 2*max(1, workerCount):
		capacity = maxThroughput
		result.relativeError = unreliableRelativeError
		result.evidence = "a backlog formed near this throughput, but the throughput was not steady for long"
	default:
		return nil
	}
	result.setFromCapacity(capacity, noLoadLatency)

	isLatencyImprecise := 2*lightLatencies.stdDev()/lightLatencies.sqrtSize() > 0.12*noLoadLatency
	lacksLightLoad := lightInterval.arrivedCount/lightInterval.duration > 0.85*capacity
	result.isWorkUncertain = isLatencyImprecise || lacksLightLoad || result.relativeError > 2*capacityTolerance
	return result
}

// measureSaturatedIntervals returns the throughputs of the intervals that had a backlog throughout, and the number of
// jobs that completed in them. The workerCount is a rough estimate from the mean of lightLatencies.
func (t *loadTest) measureSaturatedIntervals(
	workerCount float64, lightLatencies sample,
) (throughputs moments, completedCount float64) {
	// A small sample may underestimate the work, and so the workers. Allow for three standard errors.
	latencies := t.allLatencies()
	coefficientOfVariation := min(1, latencies.stdDev()/latencies.mean())
	workerCountUpperBound := workerCount * (1 + 3*coefficientOfVariation/lightLatencies.sqrtSize())
	isSaturated := func(i interval) bool {
		return float64(i.minConcurrency) >= max(1, 0.9*workerCount) &&
			i.meanConcurrency >= 1.3*workerCountUpperBound &&
			i.hasFewTimeouts()
	}
	for i := 1; i < len(t.intervals); i++ {
		// Skip the first of consecutive saturated intervals, which may be saturated only because its work was slow.
		if current := t.intervals[i]; isSaturated(current) && isSaturated(t.intervals[i-1]) {
			throughputs.add(current.throughput())
			completedCount += current.completedCount
		}
	}
	return throughputs, completedCount
}
