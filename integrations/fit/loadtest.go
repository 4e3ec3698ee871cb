package fit

import (
	"math"

	"example.com/qsim/internal/measurement"
)

// minPositiveTime replaces a duration of zero that would be used as a divisor.
const minPositiveTime = 1e-6

// loadTest is a list of timestamped requests, divided into those that the service admitted and those that it rejected.
type loadTest struct {
	// requests, jobs and rejections are in order of start time. The first request starts at 0.
	requests   []measurement.Request
	jobs       []job
	rejections []rejection
	duration   float64
	// noLoadLatency is a rough estimate of the latency without queueing.
	noLoadLatency float64
	intervals     []interval
}

// job is a request that the service admitted.
type job struct {
	start, end float64
	// concurrency is the number of other jobs that were in flight when this one arrived.
	concurrency        int32
	isFailed, timedOut bool
	// isUsable is false if the service may still have been working on a request that had timed out. The client does
	// not see that work, so concurrency may be too low.
	isUsable bool
}

func (j job) latency() float64 { return j.end - j.start }

// rejection is a request that failed without occupying a worker.
type rejection struct {
	start float64
	// concurrency is the number of jobs that were in flight when it arrived.
	concurrency int
}

// newLoadTest analyzes requests, which must be sorted and must include a successful one.
func newLoadTest(requests []measurement.Request) *loadTest {
	t := &loadTest{requests: requests, duration: max(minPositiveTime, findLastEnd(requests).Seconds())}
	t.classifyRequests()
	lightestLatencies := t.latenciesUpTo(t.concurrencyAtRank(max(5, len(t.jobs)/200)))
	t.noLoadLatency = max(minPositiveTime, min(lightestLatencies.mean(), 3*lightestLatencies.median()))
	t.intervals = t.buildIntervals()
	return t
}

// classifyRequests sets t.jobs and t.rejections. A status does not say whether a request occupied a worker, so failures
// count as jobs if they took about as long as successes, and a request with no response if it took longer than most.
func (t *loadTest) classifyRequests() {
	successLatencies := collectLatencies(t.requests, measurement.Succeeded)
	failureLatencies := collectLatencies(t.requests, measurement.Failed)
	rejectionLatencies := collectLatencies(t.requests, measurement.Rejected)
	occupiesWorker := [...]bool{
		measurement.Succeeded: true,
		measurement.Failed:    failureLatencies.median() > 0.9*successLatencies.quantile(0.1),
		measurement.Rejected: rejectionLatencies.median() > 0.99*successLatencies.quantile(0.2) &&
			rejectionLatencies.quantile(0.1) <= 1.01*successLatencies.quantile(0.3),
		measurement.TimedOut: false, // unless the latency is over minTimeout
	}
	minTimeout := 0.9 * successLatencies.quantile(0.95)

	t.jobs = make([]job, 0, len(t.requests))
	var inFlightEnds minHeap
	var abandonedWorkUntil float64
	for _, request := range t.requests {
		j := job{
			start:    request.Start.Seconds(),
			end:      request.End().Seconds(),
			isFailed: request.Outcome != measurement.Succeeded,
		}
		for len(inFlightEnds) > 0 && inFlightEnds[0] <= j.start {
			inFlightEnds.removeMin()
		}
		j.timedOut = request.Outcome == measurement.TimedOut && j.latency() > minTimeout
		if j.timedOut {
			abandonedWorkUntil = max(abandonedWorkUntil, j.end+j.latency())
		} else if !occupiesWorker[request.Outcome] {
			t.rejections = append(t.rejections, rejection{start: j.start, concurrency: len(inFlightEnds)})
			continue
		}
		j.concurrency = int32(len(inFlightEnds))
		j.isUsable = j.start >= abandonedWorkUntil
		inFlightEnds.push(j.end)
		t.jobs = append(t.jobs, j)
	}
}

// collectLatencies returns the latencies of the requests that have the given outcome.
func collectLatencies(requests []measurement.Request, outcome measurement.Outcome) sample {
	return collectSample(requests, func(r measurement.Request) (float64, bool) {
		return r.Latency.Seconds(), r.Outcome == outcome
	})
}

// concurrencyAtRank returns the smallest n such that at least jobCount usable jobs arrived with n or fewer requests in
// flight. If there are too few usable jobs, it returns the highest concurrency of any job.
func (t *loadTest) concurrencyAtRank(jobCount int) int {
	var countsByConcurrency []int
	for _, j := range t.jobs {
		for int(j.concurrency) >= len(countsByConcurrency) {
			countsByConcurrency = append(countsByConcurrency, 0)
		}
		if j.isUsable {
			countsByConcurrency[j.concurrency]++
		}
	}
	cumulativeCount := 0
	for concurrency, count := range countsByConcurrency {
		cumulativeCount += count
		if cumulativeCount >= jobCount {
			return concurrency
		}
	}
	return len(countsByConcurrency) - 1
}

// peakConcurrency returns the largest number of jobs that were in flight at once.
func (t *loadTest) peakConcurrency() int { return t.concurrencyAtRank(math.MaxInt) + 1 }

// latenciesUpTo returns the latencies of the usable jobs that arrived with at most maxConcurrency in flight, and did
// not time out. The first such job is included even if it is not usable, so that the result is rarely empty.
func (t *loadTest) latenciesUpTo(maxConcurrency int) sample {
	var latencies []float64
	for _, j := range t.jobs {
		if int(j.concurrency) <= maxConcurrency && !j.timedOut && (j.isUsable || len(latencies) == 0) {
			latencies = append(latencies, j.latency())
		}
	}
	return subsample(latencies)
}

// allLatencies is latenciesUpTo with no limit on the concurrency.
func (t *loadTest) allLatencies() sample { return t.latenciesUpTo(math.MaxInt) }
