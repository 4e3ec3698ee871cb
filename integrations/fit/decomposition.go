package fit

import (
	"fmt"
	"math"
)

// unreliableRelativeError is the relative error of a capacity for which there is only weak evidence.
const unreliableRelativeError = 0.25

// latencyDecomposition is the result of an estimator: a division of the latency into work, round trip and queueing.
type latencyDecomposition struct {
	workerCount         int
	meanWork, roundTrip float64
	// workShape is a sample of the work, up to a scale factor.
	workShape sample
	// relativeError bounds the error of the capacity at about 95% confidence.
	relativeError float64
	// evidence says what workerCount is based on.
	evidence string
	// isWorkUncertain is true if too few requests were measured under light load.
	isWorkUncertain bool
	// isRoundTripResidual is true if roundTrip was not measured, but is the latency that meanWork does not explain.
	isRoundTripResidual bool
}

func (d *latencyDecomposition) capacity() float64 { return float64(d.workerCount) / d.meanWork }

// setFromCapacity derives an integer worker count from capacity and noLoadLatency, by Little's law, and sets meanWork
// to preserve the capacity. With few workers, the rounding can leave much of the latency, which becomes the round trip.
func (d *latencyDecomposition) setFromCapacity(capacity, noLoadLatency float64) {
	const maxRatio = 1.2 // between meanWork and noLoadLatency, in either direction
	concurrency := capacity * noLoadLatency
	d.workerCount = max(1, int(math.Round(min(concurrency, maxIntConversion))))
	if float64(d.workerCount) > maxRatio*concurrency {
		d.workerCount = max(1, d.workerCount-1)
	}
	d.meanWork = float64(d.workerCount) / capacity
	if noLoadLatency > maxRatio*d.meanWork {
		d.roundTrip = noLoadLatency - d.meanWork
		d.isRoundTripResidual = true
	}
}

// applyDecomposition sets the workers, work and round trip of m from d, and marks the uncertain ones as guesses.
func (m *Model) applyDecomposition(d *latencyDecomposition, workEvidence string) {
	const measurementError = 0.015 // The client and the network add a little noise to every latency.
	m.relativeError = math.Hypot(d.relativeError, measurementError)
	m.isCapacityIdentified = d.relativeError <= capacityTolerance
	m.workerCount = estimate[int]{value: d.workerCount, evidence: d.evidence}
	m.work = estimate[distribution]{value: fitDistribution(d.workShape, d.meanWork), evidence: workEvidence}
	m.roundTrip = estimate[float64]{
		value:    d.roundTrip,
		evidence: "half of the part of each latency during which no worker is occupied",
	}
	if d.isRoundTripResidual {
		m.roundTrip.howToMeasure = "measure the latency of a request that does no work"
	}
	if d.isWorkUncertain {
		m.work.evidence = "few requests were under light load, so more workers with longer work would fit as well"
		m.work.howToMeasure = "add a test at " + formatTestRate(0.2*d.capacity()) + " requests per second"
		m.workerCount.evidence = evidenceCapacityTimesWork
		m.workerCount.howToMeasure = m.work.howToMeasure
	}
	if !m.isCapacityIdentified {
		m.workerCount.evidence = fmt.Sprintf("%s; the error in the capacity may be %s or more",
			d.evidence, formatPercent(d.relativeError))
		m.workerCount.howToMeasure = describeStepTest(d.capacity(), d.meanWork)
	}
}
