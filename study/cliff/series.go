package cliff

import (
	"cmp"
	"context"
	"math"
	"slices"

	"example.com/qsim/models/capacity"
)

// loadSeries holds the runs of one search, grouped by load.
type loadSeries struct {
	*loadRunner
	// levels is in increasing order of load.
	levels []*loadLevel
	// trigger is nil if the runs start healthy and are not disturbed.
	trigger *trigger
}

// runUntilDone simulates each list of loads that selectNextLoads returns, until the list is empty.
func (s *loadSeries) runUntilDone(ctx context.Context, selectNextLoads func() []float64) error {
	for loads := selectNextLoads(); len(loads) > 0; loads = selectNextLoads() {
		var batch []*trialRun
		for _, load := range loads {
			runs, err := s.addPendingRuns(s.getOrInsertLevel(s.roundLoad(load)))
			if err != nil {
				return err
			}
			batch = append(batch, runs...)
		}
		if err := s.simulateRuns(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

func (s *loadSeries) getOrInsertLevel(load float64) *loadLevel {
	compareLoad := func(level *loadLevel, load float64) int { return cmp.Compare(level.load, load) }
	i, found := slices.BinarySearchFunc(s.levels, load, compareLoad)
	if !found {
		s.levels = slices.Insert(s.levels, i, &loadLevel{load: load})
	}
	return s.levels[i]
}

// addPendingRuns appends runs to level, and returns them without their results. A new level gets its initial runs,
// and any other gets level.pendingReplications.
func (s *loadSeries) addPendingRuns(level *loadLevel) ([]*trialRun, error) {
	estimate := s.estimateCapacity(level.load)
	if len(level.runs) == 0 {
		level.offeredRates = estimate.OfferedRates
		level.pendingReplications = s.countInitialReplications(estimate)
		level.maxReplications = max(level.pendingReplications, s.point.Replications)
	}
	point, err := s.derivePoint(level.load, estimate.Services, s.trigger)
	if err != nil {
		return nil, err
	}
	previousCount := len(level.runs)
	for range level.pendingReplications {
		level.runs = append(level.runs, &trialRun{
			Point:             point,
			Replication:       len(level.runs) + 1,
			offeredRates:      level.offeredRates,
			trigger:           s.trigger,
			isRequiredService: s.isRequiredService,
		})
	}
	return level.runs[previousCount:], nil
}

// countInitialReplications returns the number of runs for a new load, given the estimate at that load. It can exceed
// the replications of the experiment if the runs have few requests.
func (s *loadSeries) countInitialReplications(estimate *capacity.Estimate) int {
	const (
		// With this many requests in the last quarters of its runs, the sampling noise in a scope's goodput is 1%.
		targetRequestCount = 10_000
		// These limit the cost of reaching targetRequestCount.
		maxAttemptCount     = 200_000
		maxReplicationCount = 100
	)
	if s.trigger != nil { // A recovery search needs only the outcome of a run, not a precise goodput.
		return 1
	}
	minOfferedRate := math.Inf(1)
	for _, scopeIndex := range s.monitoredScopes {
		minOfferedRate = min(minOfferedRate, estimate.OfferedRates[scopeIndex])
	}
	horizonSeconds := s.horizon().Seconds()
	var attemptsPerRun float64
	for _, service := range estimate.Services {
		attemptsPerRun += float64(service.Demand * horizonSeconds)
	}
	requestsPerQuarter := minOfferedRate * horizonSeconds / 4
	desiredCount := math.Ceil(targetRequestCount / requestsPerQuarter)
	return int(max(1, min(desiredCount, maxAttemptCount/attemptsPerRun, maxReplicationCount)))
}

// isMajorityCollapsed reports whether collapsedCount of runCount runs make a level collapsed. A tie counts as a
// collapse from a healthy start, and as a recovery after a trigger.
func (s *loadSeries) isMajorityCollapsed(collapsedCount, runCount int) bool {
	if 2*collapsedCount == runCount {
		return s.trigger == nil
	}
	return 2*collapsedCount > runCount
}

// isLevelCollapsed reports whether the majority of the runs so far at level collapsed.
func (s *loadSeries) isLevelCollapsed(level *loadLevel, criterion collapseCriterion) bool {
	return s.isMajorityCollapsed(level.countCollapsed(criterion), len(level.runs))
}

// requestMoreReplications sets level.pendingReplications to the smallest number of further runs that decides the
// majority of level.maxReplications, if they all have the same outcome. It returns level.load, or 0 if the majority
// is already decided.
func (s *loadSeries) requestMoreReplications(level *loadLevel, criterion collapseCriterion) float64 {
	collapsedCount := level.countCollapsed(criterion)
	maxCollapsedCount := level.maxReplications - (len(level.runs) - collapsedCount)
	canDecide := func(extraCount int) bool {
		return s.isMajorityCollapsed(collapsedCount+extraCount, level.maxReplications) ||
			!s.isMajorityCollapsed(maxCollapsedCount-extraCount, level.maxReplications)
	}
	level.pendingReplications = 0
	for !canDecide(level.pendingReplications) {
		level.pendingReplications++
	}
	if level.pendingReplications == 0 {
		return 0
	}
	return level.load
}

// summarizeTrials returns one Trial for each level.
func (s *loadSeries) summarizeTrials(criterion collapseCriterion) []Trial {
	trials := make([]Trial, len(s.levels))
	for i, level := range s.levels {
		trials[i] = level.summarizeTrial(criterion)
	}
	return trials
}
