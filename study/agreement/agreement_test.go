package agreement_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/agreement"
	"example.com/qsim/study/internal/studytest"
)

// The capacity is 100 requests per second, and no request queues, so every latency is 10 ms.
const constantLoadTOML = `duration = "20s"
replications = 1
client.web = { target = "api", rate = 50, arrivals = "constant" }
service.api.work = "10ms"`

// Each case takes a copy of the simulated run as the live run, and scales one of its columns.
func TestCompareClassifiesRelativeError(t *testing.T) {
	for name, testCase := range map[string]struct {
		overrides      []string
		column         metrics.Column
		liveFactor     float64
		hostOverload   string
		expectedError  float64
		expectedStatus agreement.Status
	}{
		"goodput 4% of capacity lower": {nil, metrics.Goodput, 0.92, "", -0.04, agreement.Agrees},
		"goodput 6% of capacity lower": {nil, metrics.Goodput, 0.88, "", -0.06, agreement.Differs},
		"latency 14% higher":           {nil, metrics.LatencyP99, 1.14, "", 0.14, agreement.Agrees},
		"latency 16% higher":           {nil, metrics.LatencyP99, 1.16, "", 0.16, agreement.Differs},
		"2 successes above p99":        {[]string{"duration=4s"}, metrics.LatencyP99, 2, "", 1, agreement.TooFewSamples},
		"100 successes above p50":      {[]string{"duration=4s"}, metrics.LatencyP50, 2, "", 1, agreement.Differs},
		"95% of capacity":              {[]string{"load=1.9"}, metrics.LatencyP50, 2, "", 1, agreement.NearKnee},
		"overloaded host":              {nil, metrics.Goodput, 1, "requests were late", 0, agreement.HostOverloaded},
	} {
		simulated := studytest.MustRun(t, constantLoadTOML, testCase.overrides...)
		copied := studytest.MustRun(t, constantLoadTOML, testCase.overrides...)
		liveRun := agreement.LiveRun{
			Point:        simulated.Points[0],
			Replication:  1,
			Result:       copied.Replications(copied.Points[0])[0],
			HostOverload: testCase.hostOverload,
		}
		liveRun.Windows[0].Rows[0][testCase.column] *= testCase.liveFactor

		actual := agreement.Compare(simulated.Results, []agreement.LiveRun{liveRun})
		assert.Equal(t, testCase.hostOverload != "", actual.HasHostOverload(), name)
		require.Len(t, actual.Comparisons, len(agreement.ComparedColumns), name)
		for _, comparison := range actual.Comparisons {
			if comparison.Column == testCase.column {
				assert.InDelta(t, testCase.expectedError, comparison.RelativeError, 0.001, name)
				assert.Equal(t, testCase.expectedStatus, comparison.Status, name)
			}
		}
	}
}
