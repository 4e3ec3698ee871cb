package results_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/internal/studytest"
	"example.com/qsim/study/results"
)

// Tables of Student's t give 2.776 for 4 degrees of freedom, and the standard error of 1, 2, 3, 4, 5 is √½.
func TestSummarizeUsesStudentsT(t *testing.T) {
	assert.InDelta(t, 2.776*0.70711, results.Summarize([]float64{1, 2, 3, 4, 5}).HalfWidth, 1e-3)
}

func TestSummarizeExcludesMissingValues(t *testing.T) {
	estimate := results.Summarize([]float64{1, 2, math.NaN(), 3, 4, 5})
	assert.InDelta(t, 3, estimate.Mean, 1e-12)
	assert.InDelta(t, 2.776*math.Sqrt(2.5/5), estimate.HalfWidth, 1e-3)
	assert.Equal(t, 1, estimate.MissingCount)
	assert.True(t, math.IsNaN(results.Summarize([]float64{1}).HalfWidth))
	assert.True(t, math.IsNaN(results.Summarize([]float64{math.NaN()}).Mean))
}

// A network delay of 5 ms each way adds 10 ms to every request, whatever the arrivals.
func TestEstimateDifferenceCancelsArrivalNoise(t *testing.T) {
	actual := studytest.MustRun(t, studytest.MinimalTOML+`variant.remote.service.api.network = "5ms"`, "replications=5")
	baseline, remote := actual.Points[0], actual.Points[1]
	latency := experiment.Metric{Scope: metrics.Total, Column: metrics.LatencyMean}
	paired := actual.EstimateDifference(remote, experiment.AllWindow, latency)
	unpaired := actual.EstimateMetric(remote, experiment.AllWindow, latency)
	assert.InDelta(t, 0.010, paired.Mean, 1e-4)
	assert.Less(t, paired.HalfWidth, unpaired.HalfWidth/10)
	assert.True(t, paired.IsSignificant())
	assert.False(t, actual.EstimateDifference(baseline, experiment.AllWindow, latency).IsSignificant())
}
