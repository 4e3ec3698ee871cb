package results_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/study"
	"example.com/qsim/study/internal/studytest"
	"example.com/qsim/study/results"
)

// overloadTOML has a capacity of 100 requests per second. Goodput is 50 at a load of 1 and 80 at a load of 1.6.
// At a load of 4 it is almost 0, except in the variant short.
const overloadTOML = `duration = "100s"
replications = 3
client.web = { target = "api", rate = 50, arrivals = "constant", timeout = "100ms" }
service.api.work = "10ms"
variant.short.service.api.queue.limit = 2
sweep.load = [4, 1, 1.6]
window.late.from = "50s"
`

func TestEvaluateChecksSetsStatus(t *testing.T) {
	const (
		goodput      = `metric = "total.goodput", `
		monotonic    = goodput + `kind = "monotonic", over = "load"`
		shortGoodput = goodput + `variant = "short", `
		latency      = `metric = "total.latency_p99_s", max = "100ms"`
	)
	for _, c := range []struct {
		check    string
		expected results.Status
	}{
		{goodput + `min = 49`, results.Failed},
		{shortGoodput + `min = 49`, results.Passed},
		{goodput + `min = 50, max = 50, where.load = 1`, results.Passed},
		{goodput + `max = 79, where.load = [1, 1.6]`, results.Failed},
		{monotonic, results.Failed},
		{monotonic + `, tolerance = 1`, results.Passed},
		{monotonic + `, variant = "short"`, results.Passed},
		{shortGoodput + `where.load = 4, relative_to.variant = "baseline", min = 100`, results.Passed},
		{shortGoodput + `where.load = 1, relative_to.variant = "baseline", min = 1.1`, results.Failed},
		{shortGoodput + `where.load = 4, relative_to.metric = "total.offered", max = 0.5`, results.Passed},
		{latency, results.Passed},
		{latency + `, window = "late"`, results.Failed}, // No request succeeds at a load of 4, so there is no data.
	} {
		actual := studytest.MustRun(t, overloadTOML+"check.c = { "+c.check+" }")
		assert.Equal(t, c.expected, actual.CheckResults[0].Status, "%s\n%s", c.check, actual.CheckResults[0].Detail)
		assert.Equal(t, c.expected == results.Failed, actual.HasFailedCheck())
	}
}

// A Poisson count with a mean of 500 has a standard deviation of 22, and its mean over 100 replications one of 2.2.
func TestEvaluateChecksWithEachTestsEveryReplication(t *testing.T) {
	const text = studytest.MinimalTOML + `check.c = { metric = "total.requests", min = 485 }`
	assert.False(t, studytest.MustRun(t, text, "replications=100").HasFailedCheck())
	assert.True(t, studytest.MustRun(t, text, "replications=100", "check.c.each=true").HasFailedCheck())
}

func TestEvaluateChecksSkipsCheckWithoutPoints(t *testing.T) {
	const text = overloadTOML + `check.c = { metric = "total.goodput", min = 1000, variant = "short", where.load = 4 }`
	assert.Equal(t, results.Skipped, studytest.MustRun(t, text, "load=2").CheckResults[0].Status)
	assert.Equal(t, results.Failed, studytest.MustRun(t, text, "load=4.0").CheckResults[0].Status)

	parsed := studytest.Parse(t, text)
	parsed.SelectVariants("Baseline")
	plan, err := parsed.Plan()
	require.NoError(t, err)
	actual, err := plan.Run(t.Context(), study.Options{})
	require.NoError(t, err)
	assert.Len(t, actual.Points, 3)
	assert.Equal(t, results.Skipped, actual.CheckResults[0].Status)
}
