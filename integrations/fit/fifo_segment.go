package fit

import "slices"

// segment is a range of consecutive jobs that can be replayed without the rest of the test.
type segment struct {
	jobs []job
	// earlierEnds holds the end times of the jobs that were in flight when the first of jobs arrived.
	earlierEnds sample
}

// selectSegments returns evenly spaced segments with at most 24,000 jobs in all, which bounds the time of a search.
func (t *loadTest) selectSegments() []segment {
	const segmentCount, jobsPerSegment = 16, 1500
	if len(t.jobs) <= segmentCount*jobsPerSegment {
		return []segment{{jobs: t.jobs}}
	}
	segments := make([]segment, segmentCount)
	for i := range segments {
		firstIndex := i * (len(t.jobs) - jobsPerSegment) / (segmentCount - 1)
		first := t.jobs[firstIndex]
		var earlierEnds []float64
		for k := firstIndex - 1; k >= 0 && len(earlierEnds) < int(first.concurrency); k-- {
			if t.jobs[k].end > first.start {
				earlierEnds = append(earlierEnds, t.jobs[k].end)
			}
		}
		segments[i] = segment{jobs: t.jobs[firstIndex : firstIndex+jobsPerSegment], earlierEnds: newSample(earlierEnds)}
	}
	return segments
}

// replayFIFO calls visit for each usable job, assuming one FIFO queue and workerCount workers. The releaseDelay is the
// time from the job's start until the client received the response that released its worker, and is not positive if a
// worker was idle. Minus the round trip, it is the job's queueing delay.
func (s segment) replayFIFO(workerCount int, visit func(j job, releaseDelay float64)) {
	// latestEnds holds the workerCount latest end times so far. A sorted slice is a valid heap.
	latestEnds := minHeap(slices.Clone(s.earlierEnds[max(0, len(s.earlierEnds)-workerCount):]))
	for _, j := range s.jobs {
		releaseDelay := 0.0
		if len(latestEnds) < workerCount {
			latestEnds.push(j.end)
		} else {
			releaseDelay = latestEnds[0] - j.start
			if j.end > latestEnds[0] {
				latestEnds.replaceMin(j.end)
			}
		}
		if j.isUsable {
			visit(j, releaseDelay)
		}
	}
}
