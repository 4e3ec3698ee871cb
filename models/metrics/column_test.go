package metrics_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
)

func TestEveryColumnHasUniqueNameTitleAndRole(t *testing.T) {
	var names []string
	for column := range metrics.ColumnCount {
		assert.NotEmpty(t, column.String(), "column %d", column)
		assert.NotContains(t, names, column.String())
		assert.NotEmpty(t, column.Title(), column.String())
		assert.True(t, column.AppliesTo(metrics.CallerRole|metrics.ServiceRole), column.String())
		names = append(names, column.String())
	}
}

func TestAveragingWeightCountsTheSummarizedRequests(t *testing.T) {
	interval := &metrics.Interval{
		Window: spec.Window{From: time.Second, To: 3 * time.Second},
		Rows:   []metrics.Row{{metrics.Succeeded: 5, metrics.TimedOut: 2, metrics.Throttled: 1}},
	}
	assert.InDelta(t, 5, metrics.LatencyP99.AveragingWeight(interval, 0), 0)
	assert.InDelta(t, 8, metrics.SuccessRatio.AveragingWeight(interval, 0), 0)
	assert.InDelta(t, 2e9, metrics.Goodput.AveragingWeight(interval, 0), 0)
}
