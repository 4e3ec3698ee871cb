package fit

import (
	"math"

	"example.com/qsim/internal/format"
)

// maxWorkSampleSize is the number of values of work that are kept to fit a distribution.
const maxWorkSampleSize = 100_000

// impliedWork summarizes the work that a fifoCandidate implies for the usable jobs of a test.
type impliedWork struct {
	// all is the work of every job, unqueued of those that started at once, and queued of the others.
	all, unqueued, queued moments
	// mostlyIdle and mostlyBusy divide unqueued by whether at least half of the workers were busy.
	mostlyIdle, mostlyBusy moments
	queueDelays            moments
	// negativeCount counts the jobs whose work is too far below zero to be explained by noise.
	negativeCount             float64
	allValues, unqueuedValues []float64
}

// decomposeLatencies subtracts the queueing delays that candidate implies from the latencies of all the jobs.
// It returns nil if the remainder is not plausible as work.
func (t *loadTest) decomposeLatencies(candidate fifoCandidate) *latencyDecomposition {
	var work impliedWork
	segment{jobs: t.jobs}.replayFIFO(candidate.workerCount, func(j job, releaseDelay float64) {
		work.addJob(j, max(0, releaseDelay-candidate.roundTrip), candidate)
	})
	if !work.isPlausible() {
		return nil
	}
	values := work.allValues
	if len(work.unqueuedValues) >= 1000 {
		values = work.unqueuedValues // These do not depend on the estimated queueing delays.
	}
	return &latencyDecomposition{
		workerCount:   candidate.workerCount,
		meanWork:      work.all.mean(),
		roundTrip:     candidate.roundTrip,
		workShape:     newSample(values),
		relativeError: work.all.relativeError(),
		evidence: "the count that best explains the queueing delays of " +
			format.Plural(int(work.queued.count), "request"),
	}
}

func (w *impliedWork) addJob(j job, queueDelay float64, candidate fifoCandidate) {
	work := j.latency() - candidate.roundTrip - queueDelay
	w.all.add(work)
	if len(w.allValues) < maxWorkSampleSize {
		w.allValues = append(w.allValues, max(0, work))
	}
	if work < -0.1*candidate.meanWork {
		w.negativeCount++
	}
	if queueDelay > 0 {
		w.queued.add(work)
		w.queueDelays.add(queueDelay)
		return
	}
	w.unqueued.add(work)
	if len(w.unqueuedValues) < maxWorkSampleSize {
		w.unqueuedValues = append(w.unqueuedValues, max(0, work))
	}
	if 2*int(j.concurrency) < candidate.workerCount {
		w.mostlyIdle.add(work)
	} else {
		w.mostlyBusy.add(work)
	}
}

// isPlausible reports whether enough jobs queued, and their work is rarely negative and independent of the load.
func (w *impliedWork) isPlausible() bool {
	if w.queued.count < 20 || w.negativeCount > 0.03*w.queued.count || w.all.mean() <= 0 {
		return false
	}
	dependsOnLoad := w.unqueued.differsFrom(&w.queued) || w.mostlyIdle.differsFrom(&w.mostlyBusy)
	return w.hasEvidenceOfQueueing() && !dependsOnLoad
}

// hasEvidenceOfQueueing reports whether the jobs that supposedly queued had significantly longer latencies. If almost
// all of them queued there is no comparison, but work that varies enough lets the order of the responses show it.
func (w *impliedWork) hasEvidenceOfQueueing() bool {
	if w.unqueued.count < 50 && w.queued.stdDev() > 0.2*w.queued.mean() {
		return true
	}
	standardError := w.all.stdDev() * math.Sqrt(1/w.unqueued.count+1/w.queued.count)
	latencyIncrease := w.queued.mean() - w.unqueued.mean() + w.queueDelays.mean()
	return latencyIncrease > max(3*standardError, w.queueDelays.mean()/2)
}
