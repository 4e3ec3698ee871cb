package outage_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/outage"
)

func TestIsTrialCollapsedComparesWithLoadAndPeak(t *testing.T) {
	for _, c := range []struct {
		goodput, load, peakGoodput float64
		expected                   bool
	}{
		{49, 100, 500, true},
		{50, 100, 500, false},
		{249, 1000, 500, true},
		{250, 1000, 500, false},
		{0, 100, 0, true},
		{0, 0, 0, false},
	} {
		assert.Equal(t, c.expected, outage.IsTrialCollapsed(c.goodput, c.load, c.peakGoodput), "%+v", c)
	}
}

func TestBacklogRulesApplyTheirOwnThresholds(t *testing.T) {
	for _, c := range []struct {
		requestCount, growth          float64
		expectedTrial, expectedWindow bool
	}{
		{100_000, 1_900, false, false},
		{100_000, 2_100, false, true}, // over 2%
		{100_000, 5_100, true, true},  // over 5%
		{100_000, 60_000, true, true},
		{400, 39, false, false}, // within two standard deviations
		{400, 41, true, true},
		{16, 9, true, false}, // under 10 requests
	} {
		row := metrics.Row{}
		row[metrics.Requests] = c.requestCount
		row[metrics.Succeeded] = c.requestCount - c.growth
		row[metrics.SuccessRatio] = 1
		readColumn := func(column metrics.Column) float64 { return row[column] }
		assert.Equal(t, c.expectedTrial, outage.IsTrialBacklogged(c.growth, c.requestCount), "%+v", c)
		assert.Equal(t, c.expectedWindow, outage.IsWindowBacklogged(readColumn), "%+v", c)
	}
}
