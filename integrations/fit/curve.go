package fit

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// Mean latency is flat at low rates, and rises steeply near the capacity. This file fits that curve with the
// Allen-Cunneen approximation: the queueing delay of an M/M/c queue, multiplied by a factor for the variability of the
// arrivals and the work.

// The assumed standard deviations of the logarithms of a measured rate and latency.
const (
	logRateStdDev    = 0.025
	logLatencyStdDev = 0.06
)

// curveUtilizations holds the points at which a curve is evaluated. They are densest near 1, where it bends.
var curveUtilizations = []float64{
	1e-9, 0.02, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.85, 0.9, 0.93, 0.95, 0.97, 0.99, 0.999, 1 - 1e-12,
}

// candidateVariabilities holds the factors that are tried. The factor of an M/M/c queue is 1.
var candidateVariabilities = []float64{0.02, 0.15, 0.35, 0.5, 0.7, 1, 1.4, 2, 3, 5}

// latencyCurve is a candidate fit. A lower loss is better.
type latencyCurve struct{ capacity, noLoadLatency, loss float64 }

// fitLatencyCurve marks the work as measured if the latency is flat over a range of rates, and sets the workers and
// the work if the latency rises at higher rates.
func (m *Model) fitLatencyCurve(levels []loadLevel, noLoad noLoadEstimate) {
	flatRates := collectSample(levels, func(l loadLevel) (float64, bool) { return l.rate, l.latency < 1.15*noLoad.mean })
	slowRates := collectSample(levels, func(l loadLevel) (float64, bool) { return l.rate, l.latency > 1.4*noLoad.mean })
	if flatRates.quantile(0.9) > 1.5*flatRates.quantile(0) {
		m.work.evidence = "the latency at low rates, where it does not depend on the rate"
		m.work.howToMeasure = ""
	}
	risesWithRate := slowRates.median() > 1.1*flatRates.median() // This is false if either sample is empty.
	if !risesWithRate || len(levels) < 3 {
		return
	}

	minSlowRate := slowRates.quantile(0)
	maxSlowRate := slowRates.quantile(1)
	stepRatio := 1 + 0.01*max(1, math.Log(maxSlowRate/minSlowRate))
	var curves []latencyCurve
	best := latencyCurve{loss: math.Inf(1)}
	for capacity := max(flatRates.median(), minSlowRate/3); capacity < 3*maxSlowRate; capacity *= stepRatio {
		curve := fitCurveWithCapacity(levels, capacity, noLoad.mean)
		curves = append(curves, curve)
		if curve.loss < best.loss {
			best = curve
		}
	}

	result := &latencyDecomposition{
		workShape: noLoad.shape,
		// A capacity above the measured rates is an extrapolation.
		relativeError: max(computeCapacityError(curves, best), best.capacity/maxSlowRate-1),
		evidence:      "the rate at which latency rises steeply, multiplied by the work",
	}
	if isPoorFit := best.loss > 3*float64(len(levels)); isPoorFit {
		result.relativeError = max(result.relativeError, unreliableRelativeError)
	}
	result.setFromCapacity(best.capacity, best.noLoadLatency)
	m.applyDecomposition(result, "the latency at low rates, minus the queueing delay")
	m.maxSustainedThroughput = min(m.maxSustainedThroughput, best.capacity)
}

// computeCapacityError returns the largest relative difference in capacity between best and any of curves that fits
// about as well. It is at least 1%, the smallest step of the search.
func computeCapacityError(curves []latencyCurve, best latencyCurve) float64 {
	const significantLoss = 4 // two standard deviations, squared
	relativeError := 0.01
	for _, curve := range curves {
		if curve.loss < best.loss+significantLoss {
			relativeError = max(relativeError, math.Abs(curve.capacity/best.capacity-1))
		}
	}
	return relativeError
}

// fitCurveWithCapacity returns the best curve that has the given capacity. It tries each variability, and no-load
// latencies from 110% down to 60% of lightLatency.
func fitCurveWithCapacity(levels []loadLevel, capacity, lightLatency float64) latencyCurve {
	const maxModeledWorkerCount = 1e5
	measured := make([]logPoint, len(levels))
	for i, level := range levels {
		measured[i] = newLogPoint(level.rate, level.latency)
	}
	relativeDelays := make([]float64, len(curveUtilizations)) // the M/M/c queueing delay divided by the work
	polyline := make([]logPoint, len(curveUtilizations))
	best := latencyCurve{loss: math.Inf(1)}
	for noLoadLatency := 1.1 * lightLatency; noLoadLatency > 0.6*lightLatency; noLoadLatency /= 1.04 {
		workerCount := min(maxModeledWorkerCount, max(1, capacity*noLoadLatency))
		for i, utilization := range curveUtilizations {
			relativeDelays[i] = computeErlangC(workerCount, utilization) / (workerCount * (1 - utilization))
		}
		for _, variability := range candidateVariabilities {
			for i, utilization := range curveUtilizations {
				polyline[i] = newLogPoint(utilization*capacity, noLoadLatency*(1+variability*relativeDelays[i]))
			}
			priorLoss := math.Abs(math.Log(variability)) / 2 // A variability of 1 is the most likely.
			curve := latencyCurve{capacity: capacity, noLoadLatency: noLoadLatency, loss: priorLoss}
			for i, level := range levels {
				curve.loss += curve.computeLevelLoss(level, measured[i].squaredDistanceTo(polyline))
			}
			if curve.loss < best.loss {
				best = curve
			}
		}
	}
	return best
}

// computeLevelLoss returns the loss for a level at squaredDistance from c. It grows only logarithmically, because an
// incident can raise the latency at any rate, and is not evidence of the capacity.
func (c latencyCurve) computeLevelLoss(level loadLevel, squaredDistance float64) float64 {
	loss := 3 * math.Log1p(squaredDistance/3)
	// An offered rate, unlike a throughput, can exceed the capacity.
	isOverloaded := !level.isThroughput && level.rate > c.capacity && level.latency > 3*c.noLoadLatency
	if isOverloaded {
		return min(loss, 0.5)
	}
	return loss
}

// computeErlangC returns the probability that a request queues in an M/M/c queue.
// The workerCount need not be an integer.
func computeErlangC(workerCount, utilization float64) float64 {
	offeredLoad := workerCount * utilization
	logFactorial, _ := math.Lgamma(workerCount + 1)
	poissonTerm := math.Exp(workerCount*math.Log(offeredLoad) - offeredLoad - logFactorial)
	erlangB := poissonTerm / mathext.GammaIncRegComp(workerCount+1, offeredLoad)
	return erlangB / (1 - utilization*(1-erlangB))
}

// logPoint is the logarithms of a rate (x) and a latency (y), each divided by its assumed standard deviation.
type logPoint struct{ x, y float64 }

func newLogPoint(rate, latency float64) logPoint {
	return logPoint{x: math.Log(rate) / logRateStdDev, y: math.Log(latency) / logLatencyStdDev}
}

// squaredDistanceTo returns the squared distance from p to the nearest point of polyline.
func (p logPoint) squaredDistanceTo(polyline []logPoint) float64 {
	minSquaredDistance := math.Inf(1)
	for i, end := range polyline[1:] {
		start := polyline[i]
		dx := end.x - start.x
		dy := end.y - start.y
		projection := ((p.x-start.x)*dx + (p.y-start.y)*dy) / (dx*dx + dy*dy)
		fraction := min(1, max(0, projection))
		offsetX := start.x + fraction*dx - p.x
		offsetY := start.y + fraction*dy - p.y
		minSquaredDistance = min(minSquaredDistance, offsetX*offsetX+offsetY*offsetY)
	}
	return minSquaredDistance
}
