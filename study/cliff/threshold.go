package cliff

import "example.com/qsim/internal/portable"

// thresholdTolerance is the relative distance between the loads on the two sides of a threshold at which the search
// stops narrowing it.
const thresholdTolerance = 0.01

// narrowThreshold returns the next loads to simulate for the threshold between the level at collapsedIndex and the
// healthy level below it. It returns none once the threshold is located.
//
// It first trisects the interval, which keeps two processors busy. It adds replications only once the interval is
// within thresholdTolerance, and then tightens the unanimous bounds.
func (s *loadSeries) narrowThreshold(collapsedIndex int, criterion collapseCriterion) []float64 {
	low, high := s.levels[collapsedIndex-1], s.levels[collapsedIndex]
	if middleLoad := s.bisectLoads(low.load, high.load, thresholdTolerance); middleLoad > 0 {
		stepRatio := portable.Exp(portable.Log(high.load/low.load) / 3)
		lowerThird := s.roundLoad(low.load * stepRatio)
		upperThird := s.roundLoad(high.load / stepRatio)
		needsSeveralBisections := high.load > middleLoad*(1+thresholdTolerance)
		areDistinct := low.load < lowerThird && lowerThird < upperThird && upperThird < high.load
		if needsSeveralBisections && areDistinct {
			return []float64{lowerThird, upperThird}
		}
		return []float64{middleLoad}
	}
	undecidedLoads := nonZeroLoads(s.requestMoreReplications(low, criterion), s.requestMoreReplications(high, criterion))
	if len(undecidedLoads) > 0 {
		return undecidedLoads
	}
	return nonZeroLoads(s.tightenBounds(collapsedIndex, criterion))
}

// tightenBounds returns a load just outside the range of levels whose replications disagree, if the nearest unanimous
// level on that side is much farther away. Otherwise it returns 0.
func (s *loadSeries) tightenBounds(collapsedIndex int, criterion collapseCriterion) float64 {
	const (
		offsetRatio  = 1 + 3*thresholdTolerance
		gapTolerance = 2 * thresholdTolerance
	)
	lowIndex, highIndex := s.unanimousBounds(collapsedIndex, criterion)
	if lowIndex+1 < collapsedIndex {
		mixedLoad := s.levels[lowIndex+1].load
		candidate := mixedLoad / offsetRatio
		rounded := s.roundLoad(candidate)
		if rounded < mixedLoad && s.bisectLoads(s.levels[lowIndex].load, rounded, gapTolerance) > 0 {
			return candidate
		}
	}
	if highIndex > collapsedIndex {
		mixedLoad := s.levels[highIndex-1].load
		candidate := mixedLoad * offsetRatio
		rounded := s.roundLoad(candidate)
		if rounded > mixedLoad && s.bisectLoads(rounded, s.levels[highIndex].load, gapTolerance) > 0 {
			return candidate
		}
	}
	return 0
}

// unanimousBounds returns the indexes of two levels around the threshold below collapsedIndex. No run collapsed from
// the second level up to lowIndex, and every run collapsed from highIndex up to the last level but one. The first and
// the last level are the default bounds, whatever their outcomes.
func (s *loadSeries) unanimousBounds(collapsedIndex int, criterion collapseCriterion) (lowIndex, highIndex int) {
	isAllHealthy := func(level *loadLevel) bool { return level.countCollapsed(criterion) == 0 }
	isAllCollapsed := func(level *loadLevel) bool { return level.countCollapsed(criterion) == len(level.runs) }
	for lowIndex+1 < collapsedIndex && isAllHealthy(s.levels[lowIndex+1]) {
		lowIndex++
	}
	highIndex = len(s.levels) - 1
	for highIndex > collapsedIndex && isAllCollapsed(s.levels[highIndex-1]) {
		highIndex--
	}
	return lowIndex, highIndex
}

// newThreshold returns a Threshold at load, with the loads of the unanimous bounds. Its Low is 0 if collapsedIndex is
// 0, because no level is healthy.
func (s *loadSeries) newThreshold(load float64, collapsedIndex int, criterion collapseCriterion) *Threshold {
	lowIndex, highIndex := s.unanimousBounds(collapsedIndex, criterion)
	threshold := &Threshold{Value: load, High: s.levels[highIndex].load}
	if collapsedIndex > 0 {
		threshold.Low = s.levels[lowIndex].load
	}
	return threshold
}
