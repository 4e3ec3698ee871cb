package cliff

import (
	"slices"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/outage"
)

// loadLevel holds the runs at one load. Replications are added only as they are needed to decide the majority outcome.
type loadLevel struct {
	load float64
	// offeredRates has the analytic estimate of the requests per second at load, by scope index.
	offeredRates []float64
	runs         []*trialRun
	// maxReplications is the number of runs over which the majority is taken.
	maxReplications int
	// pendingReplications is the number of runs to add the next time that this load is simulated.
	pendingReplications int
}

func (l *loadLevel) countRuns(matches func(*trialRun) bool) (count int) {
	for _, run := range l.runs {
		if matches(run) {
			count++
		}
	}
	return count
}

func (l *loadLevel) countCollapsed(criterion collapseCriterion) int {
	return l.countRuns(criterion.isCollapsed)
}

// medianGoodput returns the median final goodput of the scope at scopeIndex. If some runs collapse and others do not,
// their mean describes none of them.
func (l *loadLevel) medianGoodput(scopeIndex int) float64 {
	goodputs := make([]float64, len(l.runs))
	for i, run := range l.runs {
		goodputs[i] = run.finalGoodput(scopeIndex)
	}
	return computeMedian(goodputs)
}

// isCollapsedInAggregate applies criterion to the sums over all runs, allowing for sampling noise. At a very low load,
// each run has too few requests to be classified alone.
func (l *loadLevel) isCollapsedInAggregate(criterion collapseCriterion) bool {
	scopeIndex := criterion.scopeIndex
	var successCount, offeredCount, totalSeconds float64
	for _, run := range l.runs {
		steps := selectLastQuarter(run.Timeline)
		seconds := (steps[len(steps)-1].To - steps[0].From).Seconds()
		successCount += float64(run.finalGoodput(scopeIndex) * seconds)
		offeredCount += float64(outage.AverageColumn(steps, scopeIndex, metrics.Offered) * seconds)
		totalSeconds += seconds
	}
	expectedRate := min(criterion.peakGoodput, l.offeredRates[scopeIndex])
	return outage.AreTrialsCollapsed(successCount, min(offeredCount, expectedRate*totalSeconds))
}

// summarizeTrial groups the final goodput of the runs by their outcome under criterion.
func (l *loadLevel) summarizeTrial(criterion collapseCriterion) Trial {
	trial := Trial{Load: l.load, OfferedRate: l.offeredRates[criterion.scopeIndex]}
	for _, run := range l.runs {
		goodput := run.finalGoodput(criterion.scopeIndex)
		switch {
		case run.isDraining:
			trial.Draining = append(trial.Draining, goodput)
		case criterion.isCollapsed(run):
			trial.Collapsed = append(trial.Collapsed, goodput)
		default:
			trial.Healthy = append(trial.Healthy, goodput)
		}
	}
	return trial
}

// diagnoseOutage describes the scope at scopeIndex in the last quarter of the first run that matches, or of the first
// run if none does.
func (l *loadLevel) diagnoseOutage(scopeIndex int, matches func(*trialRun) bool) *outage.Outage {
	run := l.runs[max(0, slices.IndexFunc(l.runs, matches))]
	endStep := len(run.Timeline)
	startStep := endStep - len(selectLastQuarter(run.Timeline))
	return outage.DiagnoseRange(run.Run, scopeIndex, startStep, endStep)
}
