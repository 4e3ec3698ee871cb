package cliff

import (
	"math"
	"slices"

	"example.com/qsim/study/outage"
)

const (
	// The peak load is the lowest load whose goodput is at least nearPeakRatio times the peak goodput.
	nearPeakRatio = 0.98
	// The tested range ends at rangeToPeakRatio times the peak load, or at minSearchLimit if that is higher.
	rangeToPeakRatio = 3
	// maxGracefulLoss is the fraction of its peak goodput that a Graceful scope may lose in the tested range.
	maxGracefulLoss = 0.1
)

// goodputCurve is the goodput of one scope at each load that the collapse search has simulated so far.
// Its indexes, except scopeIndex, refer to the levels of the search.
type goodputCurve struct {
	collapseCriterion
	// goodputs has the median goodput at each level.
	goodputs []float64
	// maxGoodputIndex is the level with peakGoodput, and peakLoadIndex is the first level that is near it.
	maxGoodputIndex, peakLoadIndex int
	// rangeLimit is the highest load of the tested range, and rangeEndIndex is the first level above it.
	rangeLimit    float64
	rangeEndIndex int
	// collapsedIndex is the first collapsed level in the tested range, or -1 if there is none.
	collapsedIndex int
}

// buildCurve returns the curve of the scope at scopeIndex. The range of a client is at most that of the total.
func (s *collapseSearch) buildCurve(scopeIndex int) goodputCurve {
	curve := goodputCurve{scopeIndex: scopeIndex}
	for _, level := range s.levels {
		curve.goodputs = append(curve.goodputs, level.medianGoodput(scopeIndex))
	}
	curve.peakGoodput = slices.Max(curve.goodputs)
	curve.maxGoodputIndex = slices.Index(curve.goodputs, curve.peakGoodput)
	curve.peakLoadIndex = slices.IndexFunc(curve.goodputs, func(goodput float64) bool {
		return goodput >= nearPeakRatio*curve.peakGoodput
	})

	peakLoad := s.levels[curve.peakLoadIndex].load
	curve.rangeLimit = s.roundLoad(max(s.minRangeLimit, rangeToPeakRatio*peakLoad))
	if totalIndex := s.point.TotalScopeIndex(); scopeIndex != totalIndex {
		curve.rangeLimit = min(curve.rangeLimit, s.buildCurve(totalIndex).rangeLimit)
	}
	for curve.rangeEndIndex < len(s.levels) && s.levels[curve.rangeEndIndex].load <= curve.rangeLimit {
		curve.rangeEndIndex++
	}

	curve.collapsedIndex = slices.IndexFunc(s.levels[:curve.rangeEndIndex], func(level *loadLevel) bool {
		return s.isLevelCollapsed(level, curve.collapseCriterion)
	})
	if s.levels[0].isCollapsedInAggregate(curve.collapseCriterion) {
		curve.collapsedIndex = 0
	}
	return curve
}

// classifyScope returns the result of the completed search for the scope at scopeIndex.
func (s *collapseSearch) classifyScope(scopeIndex int) *ScopeResult {
	curve := s.buildCurve(scopeIndex)
	result := &ScopeResult{
		Scope:       s.point.Scopes()[scopeIndex].Name,
		Behavior:    Graceful,
		PeakGoodput: curve.peakGoodput,
		PeakLoad:    s.levels[curve.peakLoadIndex].load,
		Rising:      s.summarizeTrials(curve.collapseCriterion),
	}
	highest := s.levels[curve.rangeEndIndex-1]
	switch {
	case curve.collapsedIndex >= 0:
		result.Behavior = Collapses
		collapseLoad := s.levels[curve.collapsedIndex].load
		result.Collapse = s.newThreshold(collapseLoad, curve.collapsedIndex, curve.collapseCriterion)
	case 2*highest.countRuns(curve.isBacklogged) >= len(highest.runs):
		result.Behavior = Backlogs
	case s.hasSignificantLoss(curve, len(highest.runs)):
		result.Behavior = Degrades
	}
	return result
}

// hasSignificantLoss reports whether goodput falls from its peak by more than maxGracefulLoss, anywhere from the peak
// load to the end of the range. For a scope with few requests, the loss must also exceed the sampling noise of
// replicationCount runs, and two requests, because the median changes by a whole request at a time.
func (s *collapseSearch) hasSignificantLoss(curve goodputCurve, replicationCount int) bool {
	if curve.peakLoadIndex >= curve.rangeEndIndex {
		return false
	}
	successesPerQuarter := curve.peakGoodput * s.horizon().Seconds() / 4
	samplingNoise := 4 / math.Sqrt(successesPerQuarter*float64(replicationCount))
	maxLoss := max(maxGracefulLoss, samplingNoise, 2/successesPerQuarter)
	minGoodput := slices.Min(curve.goodputs[curve.peakLoadIndex:curve.rangeEndIndex])
	return minGoodput < (1-maxLoss)*curve.peakGoodput
}

// diagnoseOutage describes a run that shows behavior in the scope at scopeIndex. It returns nil unless behavior is
// Collapses or Backlogs.
func (s *collapseSearch) diagnoseOutage(scopeIndex int, behavior Behavior) *outage.Outage {
	curve := s.buildCurve(scopeIndex)
	switch behavior {
	case Collapses:
		return s.levels[curve.collapsedIndex].diagnoseOutage(scopeIndex, curve.isCollapsed)
	case Backlogs:
		return s.levels[curve.rangeEndIndex-1].diagnoseOutage(scopeIndex, curve.isBacklogged)
	default:
		return nil
	}
}
