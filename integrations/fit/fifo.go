package fit

import (
	"math"
	"slices"
)

// With c workers and one FIFO queue, a request starts when all but c−1 of the earlier requests have ended.
// A candidate c therefore implies how long every request queued, and the rest of its latency is its work. The true c
// gives the most concentrated distribution of work, and so the maximum likelihood.

// significantScore is the difference in log-likelihood that counts as evidence. It is large, because no real service
// matches the model exactly.
const significantScore = 12

// estimateFIFOWorkers finds the worker count and round trip of maximum likelihood. It returns nil unless one FIFO queue
// explains the latencies significantly better than no queue does.
func (t *loadTest) estimateFIFOWorkers() *latencyDecomposition {
	const minJobCount = 50
	search := &fifoSearch{segments: t.selectSegments(), noLoadLatency: t.noLoadLatency}
	peakConcurrency := t.peakConcurrency()
	search.scoreCandidates(peakConcurrency, []float64{0}) // With this many workers, no request queues.
	if len(search.latencies) < minJobCount || len(search.candidates) == 0 {
		return nil
	}
	noQueueScore := search.candidates[0].score

	minLatency := min(newSample(slices.Clone(search.latencies)).quantile(0.005),
		t.latenciesUpTo(t.concurrencyAtRank(5)).quantile(0.1))
	search.maxRoundTrip = 0.98 * minLatency
	search.lightConcurrency = t.concurrencyAtRank(minJobCount)
	search.searchGrid(min(peakConcurrency-1, 10+int(3*t.maxSustainedThroughput()*t.noLoadLatency)))
	best := search.bestCandidate()
	if best.score < noQueueScore+2*significantScore {
		return nil
	}
	result := t.decomposeLatencies(best)
	if result == nil {
		return nil
	}
	for _, candidate := range search.candidates {
		if candidate.score > best.score-significantScore/2 {
			result.relativeError = max(result.relativeError, math.Abs(candidate.capacity()/best.capacity()-1))
		}
	}
	return result
}

// fifoCandidate is a worker count and a round trip, with the mean work and the score that they imply.
type fifoCandidate struct {
	workerCount         int
	roundTrip, meanWork float64
	// score is the log-likelihood, minus a penalty if roundTrip is not zero.
	score float64
}

func (c fifoCandidate) capacity() float64 { return float64(c.workerCount) / c.meanWork }

// fifoSearch is the state of estimateFIFOWorkers.
type fifoSearch struct {
	segments      []segment
	noLoadLatency float64
	maxRoundTrip  float64
	// lightConcurrency is the lowest concurrency at which enough jobs arrived to measure a latency.
	lightConcurrency int
	candidates       []fifoCandidate
	// latencies and releaseDelays have one entry per usable job. Each call to scoreCandidates reuses them.
	latencies, releaseDelays []float64
}

// searchGrid scores a coarse grid of up to maxWorkerCount workers, in steps of about 2.5%, and then a fine grid around
// the best candidate.
func (s *fifoSearch) searchGrid(maxWorkerCount int) {
	coarseStep := func(workerCount int) int { return 1 + workerCount/40 }
	for workerCount := 1; workerCount <= maxWorkerCount; workerCount += coarseStep(workerCount) {
		s.scoreCandidates(workerCount, s.listRoundTrips(workerCount, 0, s.maxRoundTrip))
	}
	center := s.bestCandidate()
	workerRadius := coarseStep(center.workerCount)
	roundTripRadius := s.maxRoundTrip / roundTripStepCount
	firstCount := max(1, center.workerCount-workerRadius)
	lastCount := min(maxWorkerCount, center.workerCount+workerRadius)
	for workerCount := firstCount; workerCount <= lastCount; workerCount += 1 + workerRadius/20 {
		roundTrips := s.listRoundTrips(workerCount, center.roundTrip-roundTripRadius, center.roundTrip+roundTripRadius)
		s.scoreCandidates(workerCount, roundTrips)
	}
}

// roundTripStepCount is the number of steps into which listRoundTrips divides a range.
const roundTripStepCount = 8

// listRoundTrips returns evenly spaced round trips from low to high, clamped to the valid range. It returns only 0 if
// almost every job would queue with workerCount workers: only jobs that do not queue separate work from round trip.
func (s *fifoSearch) listRoundTrips(workerCount int, low, high float64) []float64 {
	if s.lightConcurrency >= workerCount {
		return []float64{0}
	}
	var roundTrips []float64
	for i := range roundTripStepCount + 1 {
		roundTrip := low + (high-low)*float64(i)/roundTripStepCount
		roundTrips = append(roundTrips, min(s.maxRoundTrip, max(0, roundTrip)))
	}
	return slices.Compact(roundTrips)
}

// scoreCandidates adds a candidate with workerCount workers for each of roundTrips that implies a positive mean work.
func (s *fifoSearch) scoreCandidates(workerCount int, roundTrips []float64) {
	s.latencies = s.latencies[:0]
	s.releaseDelays = s.releaseDelays[:0]
	for _, segment := range s.segments {
		segment.replayFIFO(workerCount, func(j job, releaseDelay float64) {
			s.latencies = append(s.latencies, j.latency())
			s.releaseDelays = append(s.releaseDelays, releaseDelay)
		})
	}
	for _, roundTrip := range roundTrips {
		density := densityEstimator{scale: s.noLoadLatency}
		sum := 0.0
		for i, latency := range s.latencies {
			if queueDelay := s.releaseDelays[i] - roundTrip; queueDelay > 0 {
				latency -= queueDelay
			}
			density.add(latency)
			sum += latency
		}
		candidate := fifoCandidate{
			workerCount: workerCount,
			roundTrip:   roundTrip,
			meanWork:    sum/float64(len(s.latencies)) - roundTrip,
			score:       density.logLikelihood(),
		}
		if roundTrip > 0 {
			candidate.score -= significantScore // The extra parameter must improve the fit significantly.
		}
		if candidate.meanWork > 0 {
			s.candidates = append(s.candidates, candidate)
		}
	}
}

// bestCandidate returns the first candidate that has the highest score.
func (s *fifoSearch) bestCandidate() fifoCandidate {
	best := s.candidates[0]
	for _, candidate := range s.candidates {
		if candidate.score > best.score {
			best = candidate
		}
	}
	return best
}
