package fit

import (
	"cmp"
	"slices"
)

// findLightLoad returns the latencies that include the least queueing, and a typical interval of light load.
// If hasCoarseTimes is true the concurrency of a single job is unreliable, so it selects whole intervals.
func (t *loadTest) findLightLoad(hasCoarseTimes bool) (latencies sample, typical interval) {
	lightIntervals := t.selectLightIntervals()
	typical = lightIntervals[len(lightIntervals)/2]
	if hasCoarseTimes {
		return t.latenciesDuring(lightIntervals), typical
	}
	return t.latenciesNearIdle(), typical
}

// intervalsByConcurrency returns a copy of t.intervals in ascending order of meanConcurrency.
func (t *loadTest) intervalsByConcurrency() []interval {
	return slices.SortedStableFunc(slices.Values(t.intervals), func(a, b interval) int {
		return cmp.Compare(a.meanConcurrency, b.meanConcurrency)
	})
}

// selectLightIntervals returns the interval of the lowest concurrency and, up to a fifth of all intervals, the next
// ones whose mean latency is less than 1.5 times as long.
func (t *loadTest) selectLightIntervals() []interval {
	// The last intervals have a low concurrency only because the test has ended, and the service is draining.
	isDraining := func(i interval) bool { return i.arrivedCount < 0.9*i.completedCount || i.arrivedCount == 0 }
	candidates := slices.DeleteFunc(t.intervalsByConcurrency(), isDraining)
	if len(candidates) == 0 {
		candidates = t.intervals
	}
	// By Little's law, the mean latency is proportional to the concurrency divided by the arrivals.
	maxRelativeLatency := 1.5 * candidates[0].meanConcurrency / candidates[0].arrivedCount
	hasLowLatency := func(i interval) bool { return i.meanConcurrency/i.arrivedCount < maxRelativeLatency }
	count := 1
	for count < len(candidates)/5 && hasLowLatency(candidates[count]) {
		count++
	}
	return candidates[:count]
}

// latenciesDuring returns the latencies of the jobs that started in one of intervals, and did not time out.
func (t *loadTest) latenciesDuring(intervals []interval) sample {
	return collectSample(t.jobs, func(j job) (float64, bool) {
		containsStart := func(i interval) bool { return j.start >= i.start && j.start <= i.start+i.duration }
		return j.latency(), !j.timedOut && slices.ContainsFunc(intervals, containsStart)
	})
}

// latenciesNearIdle returns the latencies of the jobs that arrived when well under all the workers were busy.
// The worker count is estimated from those same latencies, so it iterates toward a fixed point.
func (t *loadTest) latenciesNearIdle() sample {
	const maxIterations = 10
	throughput := t.maxSustainedThroughput()
	concurrencyFor3Jobs := t.concurrencyAtRank(3)
	concurrencyFor300Jobs := t.concurrencyAtRank(300)
	maxConcurrency := t.concurrencyAtRank(5)
	var latencies sample
	for range maxIterations {
		latencies = trimOutliersIfSmall(t.latenciesUpTo(maxConcurrency))
		workerCount := int(throughput * latencies.mean())
		// Grow toward half of the workers, or toward 80% of them if that is needed for a large enough sample.
		nextConcurrency := max(
			concurrencyFor3Jobs,
			min(2*maxConcurrency+1, workerCount/2),
			min(concurrencyFor300Jobs, workerCount*4/5-1))
		if nextConcurrency == maxConcurrency {
			break
		}
		maxConcurrency = nextConcurrency
	}
	return latencies
}

// trimOutliersIfSmall removes the latencies over 20 times the median from a sample of fewer than 100, in which one
// starved request would dominate the mean.
func trimOutliersIfSmall(latencies sample) sample {
	if len(latencies) >= 100 {
		return latencies
	}
	keptCount, _ := slices.BinarySearch(latencies, 20*latencies.median()+1e-9)
	return latencies[:keptCount]
}
