package study_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/internal/studytest"
	"example.com/qsim/study/results"
)

// The checks in each file compare qsim with queueing theory, a publication, an independent simulator or a direct
// calculation. Bounds on random values are about five standard errors wide.
func TestRunMatchesReferenceCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/cases/*.toml")
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			text, err := os.ReadFile(path)
			require.NoError(t, err)
			checkResults := studytest.MustRun(t, string(text)).CheckResults
			require.NotEmpty(t, checkResults)
			for _, result := range checkResults {
				assert.Equal(t, results.Passed, result.Status, "%s: %s", result.CheckName, result.Detail)
			}
		})
	}
}

// At 1,500 requests per second the fleet is at its recovery threshold. In an independent simulator 9 runs in 100
// recover at random, so the mean describes neither outcome and this test uses the median.
// The overload starts at time 0 to shorten the run.
func TestRunMedianFleetStaysCollapsedAt1500(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile("testdata/cases/fleet.toml")
	require.NoError(t, err)
	actual := studytest.MustRun(t, string(text),
		"variant=false", "check=false", "replications=5", "duration=600s", "window.last=false",
		"event.over.at=0s", "event.over.for=60s", "event.back.at=60s", "event.back.set.client.web.rate=1500")
	computeMedian := func(scope string, column metrics.Column) float64 {
		values := actual.Values(actual.Points[0], "late", experiment.Metric{Scope: scope, Column: column})
		slices.Sort(values)
		return values[len(values)/2]
	}
	assert.InDelta(t, 220, computeMedian("total", metrics.Goodput), 50)
	assert.InDelta(t, 10, computeMedian("service.api", metrics.TasksUp), 2)
}
