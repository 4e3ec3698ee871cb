package live

import (
	"errors"
	"os/exec"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study"
	"example.com/qsim/study/agreement"
)

const constantLoadTOML = `duration = "1s"
replications = 1
[client.web]
target = "api"
rate = 50
arrivals = "constant"
timeout = "1s"
send_deadline = false
[service.api]
workers = 50
work = "30ms"
`

// The rows of constantLoadTOML. The total is between them.
const (
	clientRowIndex  = 0
	serviceRowIndex = 2
)

// buildPlan plans constantLoadTOML with overrides, which alternates paths and values.
func buildPlan(t *testing.T, overrides ...string) *study.Plan {
	t.Helper()
	parsed, err := study.Parse("e.toml", []byte(constantLoadTOML), study.WithRegistry(newCustomRegistry()))
	require.NoError(t, err)
	for i := 0; i < len(overrides); i += 2 {
		parsed.Set(overrides[i], overrides[i+1])
	}
	plan, err := parsed.Plan()
	require.NoError(t, err)
	return plan
}

// runAndCompare runs plan in the simulator and live.
func runAndCompare(t *testing.T, config Config, plan *study.Plan) *agreement.LiveResults {
	t.Helper()
	require.NoError(t, config.ValidatePlan(plan.Plan))
	simulated, err := plan.Run(t.Context(), study.Options{})
	require.NoError(t, err)
	runs, err := config.RunPlan(t.Context(), plan.Plan, 1)
	require.NoError(t, err)
	return agreement.Compare(simulated.Results, runs)
}

func TestOpenLoopKeepsScheduleWhenServerStalls(t *testing.T) {
	for _, protocol := range Protocols {
		synctest.Test(t, func(t *testing.T) {
			plan := buildPlan(t,
				"service.api.work", "1h", "service.api.workers", "1", "client.web.timeout", "false", "resolution", "200ms")
			timeline := runAndCompare(t, Config{Protocol: protocol, network: &inMemoryNetwork{}}, plan).Runs[0].Timeline
			require.Len(t, timeline, 5)
			for _, step := range timeline {
				assert.InDelta(t, 50, step.Rows[serviceRowIndex][metrics.AttemptRate], 1e-9)
			}
		})
	}
}

// No request succeeds in the simulation either, so the numbers alone would agree.
func TestCompareReportsHostOverloadOnDialError(t *testing.T) {
	for _, protocol := range Protocols {
		synctest.Test(t, func(t *testing.T) {
			config := Config{Protocol: protocol, network: &inMemoryNetwork{dialErr: errors.New("too many open files")}}
			actual := runAndCompare(t, config, buildPlan(t, "service.api.work", "1h"))
			assert.Contains(t, actual.Runs[0].HostOverload, "too many open files")
			assert.Zero(t, actual.Comparisons[0].RelativeError)
			assert.Equal(t, agreement.HostOverloaded, actual.Comparisons[0].Status)
			assert.ErrorContains(t, NewHostOverloadError(actual.Runs[0]), "e.toml: the host is overloaded: ")
		})
	}
}

// After the connection is established, there is time to serve 25 of the 50 requests. The capacity is 100 per second.
func TestCompareReportsDifferenceOnSlowDial(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		plan := buildPlan(t, "service.api.workers", "1", "service.api.work", "10ms")
		config := Config{Protocol: Protocols["grpc"], network: &inMemoryNetwork{dialDelay: 745 * time.Millisecond}}
		comparisons := runAndCompare(t, config, plan).Comparisons
		goodput := comparisons[0]
		p50, p99 := comparisons[1], comparisons[2]
		assert.InDelta(t, -0.25, goodput.RelativeError, 1e-9)
		assert.Equal(t, agreement.Differs, goodput.Status)
		assert.Equal(t, agreement.Differs, p50.Status)
		assert.Equal(t, agreement.TooFewSamples, p99.Status)
	})
}

// Every attempt arrives with at most 50ms remaining, and min_remaining requires 100ms.
func TestRunPlanAppliesCustomAdmissionPolicy(t *testing.T) {
	for _, protocol := range Protocols {
		synctest.Test(t, func(t *testing.T) {
			plan := buildPlan(t,
				"service.api.admission", "min_remaining", "client.web", `{ timeout = "50ms", send_deadline = true }`)
			actual := runAndCompare(t, Config{Protocol: protocol, network: &inMemoryNetwork{}}, plan)
			clientRow := actual.Runs[0].Windows[0].Rows[clientRowIndex]
			assert.InDelta(t, 50, clientRow[metrics.Rejected], 0)
			assert.Zero(t, clientRow[metrics.Succeeded])
		})
	}
}

// The quota is never refilled, so the counts do not depend on the speed of the host.
func TestLoadGeneratorsSendAndMeasureLoad(t *testing.T) {
	for name, generator := range LoadGenerators {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath(name); err != nil {
				t.Skip(err)
			}
			t.Parallel()
			plan := buildPlan(t,
				"duration", "3s", "client.web", `{ rate = 10, timeout = "5s" }`, "service.api.quota", "{ rate = 0, burst = 3 }")
			rows := runAndCompare(t, Config{Protocol: Protocols["http"], LoadGenerator: generator}, plan).Runs[0].Windows[0].Rows
			assert.InDelta(t, 3, rows[clientRowIndex][metrics.Succeeded], 0)
			assert.Positive(t, rows[clientRowIndex][metrics.Rejected])
			assert.Greater(t, rows[clientRowIndex][metrics.LatencyMean], 0.025)
			assert.InDelta(t, 1, rows[serviceRowIndex][metrics.Throughput], 1e-9)
		})
	}
}
