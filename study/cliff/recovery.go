package cliff

import (
	"cmp"
	"math"
	"slices"

	"example.com/qsim/study/outage"
)

// spikeFactor is the ratio of the default trigger's load to the collapse load.
const spikeFactor = 1.5

// trigger is the disturbance at the start of each run of a recovery search.
type trigger struct {
	// criterion decides whether a run is still collapsed after the trigger.
	criterion collapseCriterion
	// spikeLoad is the load during the trigger. It is unused if the trigger is an event of the experiment.
	spikeLoad float64
	// endStep is the number of timeline steps from the start of the run to the end of the trigger.
	endStep int
}

// recoverySearch lowers the load that follows a trigger, to find the highest load at which the system recovers.
type recoverySearch struct {
	loadSeries
	criterion collapseCriterion
	// startLoad is the highest healthy load below the collapse load, or peakLoad if there is no collapse.
	startLoad, peakLoad float64
}

// newRecoverySearch returns the search for the scope at scopeIndex, whose collapse search gave result.
// If result has a collapse, it must also have a healthy load below it.
func newRecoverySearch(r *loadRunner, scopeIndex int, result *ScopeResult) *recoverySearch {
	criterion := collapseCriterion{scopeIndex: scopeIndex, peakGoodput: result.PeakGoodput}
	s := &recoverySearch{
		loadRunner: r,
		trigger:    &trigger{criterion: criterion, endStep: 1 + quarterStepCount},
		criterion:  criterion,
		startLoad:  result.PeakLoad,
		peakLoad:   result.PeakLoad,
	}
	if result.Collapse != nil {
		collapseLoad := result.Collapse.Value
		collapsedIndex := slices.IndexFunc(result.Rising, func(trial Trial) bool { return trial.Load == collapseLoad })
		s.startLoad = result.Rising[collapsedIndex-1].Load
		s.trigger.spikeLoad = spikeFactor * collapseLoad
	}
	if r.triggerEvent != nil {
		s.trigger.endStep = int((r.triggerEvent.Until + r.stepDuration - 1) / r.stepDuration) // Rounded up.
	}
	return s
}

// firstUnrecoveredIndex returns the index of the level above the highest one that recovers. It is 0 if no level
// recovers, and len(s.levels) if the last one does.
func (s *recoverySearch) firstUnrecoveredIndex() int {
	i := len(s.levels)
	for i > 0 && s.isLevelCollapsed(s.levels[i-1], s.criterion) {
		i--
	}
	return i
}

// selectNextLoads returns the next loads to simulate, or none if the search is complete.
func (s *recoverySearch) selectNextLoads() []float64 {
	if len(s.levels) == 0 {
		return nonZeroLoads(s.startLoad, s.halveLoad(s.startLoad, s.startLoad))
	}
	unrecoveredIndex := s.firstUnrecoveredIndex()
	if unrecoveredIndex == 0 {
		half := s.halveLoad(s.levels[0].load, s.startLoad)
		return nonZeroLoads(half, s.halveLoad(half, s.startLoad))
	}

	highestRecovered := s.levels[unrecoveredIndex-1]
	var loads []float64
	if unrecoveredIndex < len(s.levels) {
		loads = s.narrowThreshold(unrecoveredIndex, s.criterion)
	} else {
		undecidedLoad := s.requestMoreReplications(highestRecovered, s.criterion)
		loads = nonZeroLoads(cmp.Or(undecidedLoad, s.tightenBounds(unrecoveredIndex, s.criterion)))
	}
	if len(loads) > 0 {
		return loads
	}

	// Without a level near the peak load, the plotted curve would pass below the peak and suggest hysteresis.
	isNearPeak := func(level *loadLevel) bool { return math.Abs(level.load/s.peakLoad-1) < peakLoadTolerance/2 }
	if s.peakLoad < highestRecovered.load && !slices.ContainsFunc(s.levels, isNearPeak) {
		return nonZeroLoads(s.peakLoad)
	}
	return nil
}

// computeThreshold returns the recovery load of the completed search. Its Value is 0 if no level recovers.
func (s *recoverySearch) computeThreshold() *Threshold {
	unrecoveredIndex := s.firstUnrecoveredIndex()
	var recoveryLoad float64
	if unrecoveredIndex > 0 {
		recoveryLoad = s.levels[unrecoveredIndex-1].load
	}
	return s.newThreshold(recoveryLoad, unrecoveredIndex, s.criterion)
}

// diagnoseOutage describes a run that stayed collapsed just above the recovery load. It returns nil if the highest
// level recovers.
func (s *recoverySearch) diagnoseOutage() *outage.Outage {
	unrecoveredIndex := s.firstUnrecoveredIndex()
	if unrecoveredIndex == len(s.levels) {
		return nil
	}
	return s.levels[unrecoveredIndex].diagnoseOutage(s.criterion.scopeIndex, s.criterion.isCollapsed)
}
