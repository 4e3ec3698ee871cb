package cliff

import (
	"cmp"
	"slices"

	"example.com/qsim/models/spec"
)

// peakLoadTolerance is the relative precision to which the search locates the peak load.
const peakLoadTolerance = 0.1

// collapseSearch raises the load on a healthy system, to find its peak goodput and its collapse load.
// Its methods that select one load return 0 for none.
type collapseSearch struct {
	loadSeries
	// saturationLoad is the result of estimateSaturationLoad, and minRangeLimit that of minSearchLimit.
	saturationLoad, minRangeLimit float64
}

func newCollapseSearch(r *loadRunner) *collapseSearch {
	return &collapseSearch{loadRunner: r, saturationLoad: r.estimateSaturationLoad(), minRangeLimit: r.minSearchLimit()}
}

// selectNextLoads returns the next loads to simulate, or none if the search is complete. In order of priority, it
// finds a healthy load for each scope, narrows each collapse threshold, locates the peak, and extends the range.
func (s *collapseSearch) selectNextLoads() []float64 {
	if len(s.levels) == 0 {
		return nonZeroLoads(min(s.configuredLoad, s.saturationLoad/2))
	}
	curves := make([]goodputCurve, len(s.monitoredScopes))
	for i, scopeIndex := range s.monitoredScopes {
		curves[i] = s.buildCurve(scopeIndex)
	}
	for _, curve := range curves {
		if load := s.selectLowerLoad(curve); load > 0 {
			return []float64{load}
		}
	}
	total := curves[0]
	for i, curve := range curves {
		// The threshold of a client matters only if it is below that of the total.
		isRelevant := i == 0 || total.collapsedIndex < 0 || curve.collapsedIndex < total.collapsedIndex
		if curve.collapsedIndex > 0 && isRelevant {
			if loads := s.narrowThreshold(curve.collapsedIndex, curve.collapseCriterion); len(loads) > 0 {
				return loads
			}
		}
	}
	return nonZeroLoads(cmp.Or(s.narrowPeak(total), s.probeForHigherPeak(total), s.selectHigherLoad(total)))
}

// selectLowerLoad halves the lowest load, until the lowest level is on the rising part of curve: it is below the peak
// load, has not collapsed, and serves most of its offered load.
func (s *collapseSearch) selectLowerLoad(curve goodputCurve) float64 {
	const minGoodputRatio = 0.6
	lowest := s.levels[0]
	servesMostRequests := curve.goodputs[0] > minGoodputRatio*lowest.offeredRates[curve.scopeIndex]
	if curve.peakLoadIndex > 0 && curve.collapsedIndex != 0 && servesMostRequests {
		return 0
	}
	return s.halveLoad(lowest.load, min(s.configuredLoad, s.saturationLoad))
}

// narrowPeak bisects below the peak load, and then above the maximum of curve if goodput drops at the next level.
func (s *collapseSearch) narrowPeak(curve goodputCurve) float64 {
	if curve.peakLoadIndex == 0 || curve.peakLoadIndex == len(s.levels)-1 {
		return 0
	}
	// Goodput cannot exceed the offered rate, so it cannot be near the peak below minPeakLoad.
	peakLevel := s.levels[curve.peakLoadIndex]
	minPeakLoad := peakLevel.load * nearPeakRatio * curve.peakGoodput / peakLevel.offeredRates[curve.scopeIndex]
	lowerBound := max(s.levels[curve.peakLoadIndex-1].load, minPeakLoad)
	if load := s.bisectLoads(lowerBound, peakLevel.load, peakLoadTolerance); load > 0 {
		return load
	}
	// Goodput may keep rising up to any load before the drop.
	nextIndex := curve.maxGoodputIndex + 1
	if nextIndex < curve.rangeEndIndex && curve.goodputs[nextIndex] < (1-maxGracefulLoss/2)*curve.peakGoodput {
		return s.bisectLoads(s.levels[curve.maxGoodputIndex].load, s.levels[nextIndex].load, peakLoadTolerance/4)
	}
	return 0
}

// probeForHigherPeak bisects a wide interval on either side of the maximum of curve, if the analytic estimate allows
// a substantially higher goodput there. Two levels with similar goodput can have a peak between them.
func (s *collapseSearch) probeForHigherPeak(curve goodputCurve) float64 {
	lastIndex := min(curve.maxGoodputIndex+1, curve.rangeEndIndex-1)
	for i := max(1, curve.maxGoodputIndex); i <= lastIndex; i++ {
		load := s.bisectLoads(s.levels[i-1].load, s.levels[i].load, 2*peakLoadTolerance)
		if load > 0 && curve.peakGoodput < (1-maxGracefulLoss)*s.estimateCapacity(load).MaxGoodput {
			return load
		}
	}
	return 0
}

// selectHigherLoad returns the next load towards the limit of the tested range, unless curve has already collapsed.
func (s *collapseSearch) selectHigherLoad(curve goodputCurve) float64 {
	// A load above this fraction of the limit is replaced by the limit, which saves one step.
	const maxFractionOfLimit = 0.65
	load := s.increaseLoad(s.levels[curve.rangeEndIndex-1].load)
	if load > maxFractionOfLimit*curve.rangeLimit {
		load = curve.rangeLimit
	}
	load = s.roundLoad(load)
	isSimulated := slices.ContainsFunc(s.levels, func(level *loadLevel) bool { return level.load == load })
	if curve.collapsedIndex >= 0 || isSimulated || s.exceedsLimits(load) {
		return 0
	}
	return load
}

// increaseLoad returns the load that follows load. The sequence passes through 0.5, 0.9 and 1.07 times saturationLoad,
// because most collapse loads lie between the last two, and then grows geometrically.
func (s *collapseSearch) increaseLoad(load float64) float64 {
	const growthFactor = 1.5
	nextLoad := growthFactor * load
	switch utilization := load / s.saturationLoad; {
	case utilization < 0.45:
		nextLoad = min(3*load, s.saturationLoad/2)
	case utilization < 0.85:
		nextLoad = 0.9 * s.saturationLoad
	case utilization < 1:
		nextLoad = 1.07 * s.saturationLoad
	}
	if s.roundLoad(nextLoad) <= load { // With few users, a small increase rounds to the same load.
		return growthFactor * load
	}
	return nextLoad
}

// exceedsLimits reports whether a run at load would be too expensive or far beyond the expected capacity, or whether
// a spike above load would exceed the maximum rate or number of users of a client.
func (s *collapseSearch) exceedsLimits(load float64) bool {
	const (
		// A run may exceed maxRequestCount if it is within maxRequestRatio of a run at the configured load.
		maxRequestCount = 200_000_000
		maxRequestRatio = 5
		maxLoadRatio    = 100
	)
	requestLimit := max(maxRequestCount, maxRequestRatio*s.estimateRequestCount(s.configuredLoad))
	loadLimit := maxLoadRatio * max(s.configuredLoad, s.saturationLoad)
	if s.estimateRequestCount(load) > requestLimit || load > loadLimit {
		return true
	}
	return slices.ContainsFunc(s.point.Clients, func(client *spec.Client) bool {
		spikeLoad := spikeFactor * client.RateOrUsers(s.toMultiplier(load))
		return spikeLoad > spec.MaxRate || client.IsClosedLoop() && spikeLoad > spec.MaxUsers
	})
}
