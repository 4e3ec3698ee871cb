package cliff

import (
	"math"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/outage"
)

const (
	// maxExtraHorizonCount limits how often a run is extended while it is collapsed but draining its backlog.
	maxExtraHorizonCount = 4
	// A run whose backlog exceeds runawayBacklog attempts and is growing stops early if it has collapsed.
	// Above maxBacklog it stops in any case.
	runawayBacklog = 2_000_000
	maxBacklog     = 5 * runawayBacklog
)

// trialRun is one replication at one load.
type trialRun struct {
	experiment.Run
	// offeredRates and isRequiredService are those of the loadLevel and the loadRunner.
	offeredRates      []float64
	isRequiredService []bool
	// trigger is nil for a run of the collapse search.
	trigger *trigger

	// backlogs has the backlog at the end of each timeline step.
	backlogs []backlog
	// isDraining is true if the run was still collapsed and draining after its last extension.
	isDraining bool
}

// backlog counts the waiting attempts at all services, and at the required services only. The queue behind an
// optional call can grow while the system recovers.
type backlog struct{ totalCount, requiredCount int }

// observeStep records the backlog after the last step of timeline, and reports whether the run can be classified and
// should stop. queueLengths has one element for each service. It is the ShouldStop function of the run's job.
func (r *trialRun) observeStep(timeline []metrics.Interval, queueLengths []int) (shouldStop bool) {
	var current backlog
	for serviceIndex, queueLength := range queueLengths {
		current.totalCount += queueLength
		if r.isRequiredService[serviceIndex] {
			current.requiredCount += queueLength
		}
	}
	r.backlogs = append(r.backlogs[:len(timeline)-1], current) // The timeline shrinks if the pool restarts the run.

	// elapsedSteps counts from the end of the trigger, or from the start of a run that has none.
	elapsedSteps := len(timeline)
	criterion := collapseCriterion{scopeIndex: r.Point.TotalScopeIndex(), peakGoodput: math.Inf(1)}
	if r.trigger != nil {
		elapsedSteps -= r.trigger.endStep
		criterion = r.trigger.criterion
	}
	if elapsedSteps >= 4 && current.totalCount > runawayBacklog && r.isBacklogGrowing() {
		latestGoodput := timeline[len(timeline)-1].Rows[criterion.scopeIndex][metrics.Goodput]
		return current.totalCount > maxBacklog || latestGoodput == 0 && r.endsCollapsed(timeline, criterion)
	}
	isEndOfHorizon := elapsedSteps > 0 && elapsedSteps%horizonStepCount == 0
	if r.trigger == nil || !isEndOfHorizon {
		return false
	}
	shouldExtend := r.endsCollapsed(timeline, criterion) && r.isBacklogDraining(elapsedSteps == horizonStepCount)
	r.isDraining = shouldExtend && elapsedSteps > maxExtraHorizonCount*horizonStepCount
	return !shouldExtend
}

// backlogAt returns the backlog stepsAgo steps before the latest one, or the first one if the run is shorter.
func (r *trialRun) backlogAt(stepsAgo int) backlog {
	return r.backlogs[max(0, len(r.backlogs)-1-stepsAgo)]
}

// isBacklogGrowing reports whether the total backlog grew in both halves of the last four steps.
func (r *trialRun) isBacklogGrowing() bool {
	return r.backlogAt(0).totalCount > r.backlogAt(2).totalCount && r.backlogAt(2).totalCount > r.backlogAt(4).totalCount
}

// isBacklogDraining reports whether the required backlog fell during the horizon that has just ended, and is still
// falling. isFirstHorizon is true for the horizon that starts at the end of the trigger.
func (r *trialRun) isBacklogDraining(isFirstHorizon bool) bool {
	currentCount := r.backlogAt(0).requiredCount
	// A backlog that fell and then leveled off is not draining, so it must be below all of the third quarter.
	for stepsAgo := quarterStepCount; stepsAgo < 2*quarterStepCount; stepsAgo++ {
		if currentCount >= r.backlogAt(stepsAgo).requiredCount {
			return false
		}
	}
	initialCount := float64(r.backlogAt(horizonStepCount).requiredCount)
	if isFirstHorizon { // Retries of the trigger's requests arrive one timeout late, and first increase the backlog.
		initialCount = max(initialCount, float64(r.backlogAt(horizonStepCount/2).requiredCount))
	}
	// The length of a full queue fluctuates, so the decrease must exceed the sampling noise.
	return float64(currentCount) < initialCount-2*math.Sqrt(initialCount)
}

// finalGoodput returns the mean goodput of the scope at scopeIndex in the last quarter of the finished run.
func (r *trialRun) finalGoodput(scopeIndex int) float64 {
	return outage.AverageColumn(selectLastQuarter(r.Timeline), scopeIndex, metrics.Goodput)
}

// offeredRate returns the requests per second that the scope at scopeIndex offered during steps. It is the analytic
// estimate, or the measured rate if all clients are open-loop and sampling noise made that lower.
func (r *trialRun) offeredRate(steps []metrics.Interval, scopeIndex int) float64 {
	if r.Point.HasClosedLoopClient() {
		return r.offeredRates[scopeIndex]
	}
	return min(r.offeredRates[scopeIndex], outage.AverageColumn(steps, scopeIndex, metrics.Offered))
}

// endsCollapsed applies criterion to the last quarter of timeline, which may be that of the run in progress.
func (r *trialRun) endsCollapsed(timeline []metrics.Interval, criterion collapseCriterion) bool {
	steps := selectLastQuarter(timeline)
	goodput := outage.AverageColumn(steps, criterion.scopeIndex, metrics.Goodput)
	return outage.IsTrialCollapsed(goodput, r.offeredRate(steps, criterion.scopeIndex), criterion.peakGoodput)
}

// collapseCriterion classifies finished runs by the scope at scopeIndex, given its peak goodput over all loads.
type collapseCriterion struct {
	scopeIndex  int
	peakGoodput float64
}

// isCollapsed reports whether run ended collapsed. A draining run counts as recovered.
func (c collapseCriterion) isCollapsed(run *trialRun) bool {
	return !run.isDraining && run.endsCollapsed(run.Timeline, c)
}

// isBacklogged reports whether requests started significantly faster than they ended in the last quarter of run.
func (c collapseCriterion) isBacklogged(run *trialRun) bool {
	steps := selectLastQuarter(run.Timeline)
	precedingStep := run.Timeline[len(run.Timeline)-len(steps)-1]
	lastStep := steps[len(steps)-1]
	growth := lastStep.Rows[c.scopeIndex][metrics.Unfinished] - precedingStep.Rows[c.scopeIndex][metrics.Unfinished]
	requestCount := outage.AverageColumn(steps, c.scopeIndex, metrics.Requests) * float64(len(steps))
	return outage.IsTrialBacklogged(growth, requestCount)
}
