package terminal

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/reporttest"
	"example.com/qsim/report/internal/summary"
	"example.com/qsim/study"
	"example.com/qsim/study/experiment"
)

func runExperiment(t *testing.T, text string) *study.Results {
	t.Helper()
	return reporttest.RunPlan(t, reporttest.NewPlan(t, text))
}

// At 150 requests/s and a capacity of 100, 200 requests are unfinished after 4 s.
func TestFormatRunShowsUnfinishedOnlyWithBacklog(t *testing.T) {
	assert.Regexp(t, `100%\* +20[01] `, FormatRun(runExperiment(t, reporttest.DeterministicTOML+"load = 3")))
	assert.NotContains(t, FormatRun(runExperiment(t, reporttest.DeterministicTOML)), "unfinished")
}

func TestFormatRunSeparatesBimodalReplications(t *testing.T) {
	// At 45 requests/s a healthy replication stays healthy, and three attempts per request sustain a collapse.
	runResults := runExperiment(t,
		reporttest.NearCapacityTOML+"replications = 12\nevent.reduce_load = { at = '30s', set.load = 0.5 }")
	queueMetric := experiment.Metric{Scope: "service.api", Column: metrics.QueueMean}
	collapsedCount := 0
	for _, queueLength := range runResults.Values(runResults.Points[0], "late", queueMetric) {
		if queueLength > 100 { // twice the number of requests that can be served within the timeout
			collapsedCount++
		}
	}
	require.True(t, collapsedCount > 0 && collapsedCount < 12, "%d of 12 replications collapsed", collapsedCount)

	text := FormatRun(runResults)
	assert.Regexp(t, fmt.Sprintf(`baseline +late +web +%d of 12 collapsed`, collapsedCount), text)
	assert.Regexp(t, fmt.Sprintf(`baseline +late +web +%d of 12 healthy`, 12-collapsedCount), text)
	assert.Regexp(t, `short +late +web +all `, text)
	findings := summary.BuildVariantFindings(runResults.Results, runResults.WorstReferenceScore())
	assert.Contains(t, findings[0].Details[0], "Their mean describes neither")
}

func TestFormatRunRemovesControlCharacters(t *testing.T) {
	runResults := runExperiment(t, reporttest.DeterministicTOML)
	runResults.Title = "a\x1b[2Jb"
	assert.NotContains(t, FormatRun(runResults), "\x1b")
}

func TestFormatCliffVerdictStatesBothThresholds(t *testing.T) {
	result := reporttest.NewCliffs(t).Cliffs[0]
	assert.Equal(t, "baseline collapses at 100/s; once down, it recovers only under 30/s.\n",
		FormatCliffVerdict(result, ""))
	assert.Equal(t, "baseline collapses at 100/s; after flush, it recovers only under 30/s.\n",
		FormatCliffVerdict(result, "flush"))
}
