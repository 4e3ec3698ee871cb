package cliff

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
)

func TestObserveStepExtendsRunOnlyWhileBacklogKeepsFalling(t *testing.T) {
	for name, testCase := range map[string]struct {
		queueLengthAt        func(step int) int
		expectedHorizonCount int
	}{
		"constant":              {func(int) int { return 5000 }, 1},
		"falls, then is stable": {func(step int) int { return max(5000, 20_000-600*step) }, 1},
		"falls, then rises":     {func(step int) int { return max(20_000-600*step, 200*step) }, 1},
		"keeps falling":         {func(step int) int { return 100_000 - 100*step }, 1 + maxExtraHorizonCount},
	} {
		var collapsedRow metrics.Row
		collapsedRow[metrics.Offered] = 100
		run := &trialRun{
			Point:             &experiment.Point{},
			offeredRates:      []float64{100},
			isRequiredService: []bool{true},
			trigger:           &trigger{criterion: collapseCriterion{peakGoodput: 100}, endStep: 1},
		}
		var timeline []metrics.Interval
		shouldStop := false
		for !shouldStop && !run.isDraining && len(timeline) < 10*horizonStepCount {
			timeline = append(timeline, metrics.Interval{Rows: []metrics.Row{collapsedRow}})
			shouldStop = run.observeStep(timeline, []int{testCase.queueLengthAt(len(timeline))})
		}
		assert.Len(t, timeline, 1+testCase.expectedHorizonCount*horizonStepCount, name)
		assert.Equal(t, testCase.expectedHorizonCount > 1, run.isDraining, name)
	}
}
