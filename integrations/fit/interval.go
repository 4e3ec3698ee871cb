package fit

import "math"

// maxTimeoutRatio is the fraction of requests that can time out before the timeouts distort an estimate.
const maxTimeoutRatio = 0.02

// interval is one of the equal parts of a load test, each long enough to measure a rate.
type interval struct {
	start, duration float64
	// arrivedCount counts the jobs that started in the interval, and rejectedCount the rejections.
	arrivedCount, rejectedCount float64
	// completedCount and timedOutCount count the jobs that ended in the interval.
	completedCount, timedOutCount float64
	// The number of jobs in flight: its time average, its extremes, and its value at the end of the interval.
	meanConcurrency                                  float64
	minConcurrency, maxConcurrency, finalConcurrency int
}

func (i interval) throughput() float64 { return i.completedCount / i.duration }

// hasFewTimeouts reports whether the throughput is accurate. The client does not see a timed-out job complete.
func (i interval) hasFewTimeouts() bool { return i.timedOutCount <= maxTimeoutRatio*i.completedCount }

// buildIntervals divides t into up to 100 intervals, each of at least 100 jobs on average and three no-load latencies.
func (t *loadTest) buildIntervals() []interval {
	count := int(max(1, min(100, float64(len(t.jobs))/100, t.duration/t.noLoadLatency/3)))
	duration := t.duration / float64(count)
	indexAt := func(seconds float64) int { return min(count-1, int(seconds/duration)) }
	intervals := make([]interval, count)
	for i := range intervals {
		intervals[i] = interval{start: float64(i) * duration, duration: duration, minConcurrency: math.MaxInt}
	}
	for _, r := range t.rejections {
		intervals[indexAt(r.start)].rejectedCount++
	}
	for _, j := range t.jobs {
		firstIndex := indexAt(j.start)
		lastIndex := indexAt(j.end)
		first := &intervals[firstIndex]
		first.arrivedCount++
		first.minConcurrency = min(first.minConcurrency, int(j.concurrency))
		if j.timedOut {
			intervals[lastIndex].timedOutCount++
		} else {
			intervals[lastIndex].completedCount++
		}
		for i := firstIndex; i <= lastIndex; i++ {
			current := &intervals[i]
			overlap := min(j.end, float64(i+1)*duration) - max(j.start, current.start)
			current.meanConcurrency += overlap / duration
			current.maxConcurrency = max(current.maxConcurrency, int(j.concurrency)+1)
			if i < lastIndex {
				current.finalConcurrency++
			}
		}
	}
	for i := range intervals {
		intervals[i].minConcurrency = min(intervals[i].minConcurrency, intervals[i].finalConcurrency)
	}
	return intervals
}

// maxSustainedThroughput returns the mean throughput of the busiest fifth of the intervals. It ignores intervals that
// have many timeouts, unless all do.
func (t *loadTest) maxSustainedThroughput() float64 {
	throughputs := collectSample(t.intervals, func(i interval) (float64, bool) {
		return i.throughput(), i.hasFewTimeouts()
	})
	if len(throughputs) == 0 {
		throughputs = collectSample(t.intervals, func(i interval) (float64, bool) { return i.throughput(), true })
	}
	return throughputs[len(throughputs)*4/5:].mean()
}
