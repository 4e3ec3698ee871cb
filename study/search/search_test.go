package search_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/study/internal/studytest"
	"example.com/qsim/study/runner"
	"example.com/qsim/study/search"
)

// findBoundaries runs the one search in text, and returns the passing value of each boundary.
func findBoundaries(t *testing.T, text string) (values []float64) {
	t.Helper()
	plan := studytest.MustPlan(t, text)
	results, err := search.Run(t.Context(), runner.NewPool(runner.Options{}), plan.Plan, nil)
	require.NoError(t, err)
	require.Len(t, results, 1)
	for _, boundary := range results[0].Boundaries() {
		values = append(values, boundary.Value.Number)
	}
	return values
}

func TestSearchFindsEveryBoundary(t *testing.T) {
	// With service time w, utilization is w ÷ 100 ms up to w = 100 ms, and w ÷ 200 ms above that.
	actual := findBoundaries(t, studytest.DeterministicTOML+`check.low = { metric = "service.api.utilization", max = 0.7 }
search.s = { vary = "service.api.work", from = "10ms", to = "190ms", check = "low" }`)
	assert.InEpsilonSlice(t, []float64{0.070, 0.100, 0.140}, actual, 0.006)
}

func TestSearchReportsNoBoundaryWhereRequestsBegin(t *testing.T) {
	// One worker with a service time of 50 ms serves 20 requests per second, so it rejects 10% at a rate of 22.2.
	actual := findBoundaries(t, `duration = "100s"
replications = 1
client.web = { target = "api", rate = 10, arrivals = "constant" }
service.api = { work = "50ms", queue.limit = 2 }
check.served = { metric = "total.success_ratio", min = 0.9 }
search.s = { vary = "client.web.rate", from = 0, to = 100, check = "served" }`)
	assert.InEpsilonSlice(t, []float64{22.2}, actual, 0.01)
}

func TestSearchOverIntegerReturnsLastPassingValue(t *testing.T) {
	// Under overload, a request waits one second for each request ahead of it in the queue.
	actual := findBoundaries(t, studytest.DeterministicTOML+`check.fast = { metric = "total.latency_p99_s", max = "8.5s" }
search.s = { vary = "service.api.queue.limit", from = 0, to = 10000, check = "fast" }
event.slow = { at = "0s", set.service.api.work = "1s" }`)
	assert.Equal(t, []float64{7}, actual)
}

func TestSearchOverridesSweepAndComparesWithReferenceVariant(t *testing.T) {
	actual := findBoundaries(t, studytest.DeterministicTOML+`sweep.load = [1, 5]
variant.two.service.api.workers = 2
search.s = { vary = "load", from = 1, to = 3, check = "same" }
[check.same]
variant = "two"
where.load = 1
metric = "total.goodput"
relative_to.variant = "baseline"
max = 1.1`)
	assert.InEpsilonSlice(t, []float64{2}, actual, 0.006)
}
