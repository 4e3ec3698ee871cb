package cliff_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/cliff"
	"example.com/qsim/study/internal/studytest"
	"example.com/qsim/study/runner"
)

// stormTOML has a capacity of 500 requests per second, a timeout of 1 s and three attempts per request.
const stormTOML = studytest.RetryStormTOML

// runCliffPlan plans and runs the experiment in text. A jobCount of 0 selects the default.
func runCliffPlan(t *testing.T, text, event string, jobCount int, overrides ...string) (*cliff.Results, error) {
	t.Helper()
	plan, err := cliff.NewPlan(studytest.Parse(t, text, overrides...).Experiment, event)
	if err != nil {
		return nil, err
	}
	return plan.Run(t.Context(), runner.Options{Jobs: jobCount})
}

// findCliff returns the cliff of the baseline, with a load spike as the trigger.
func findCliff(t *testing.T, text string, overrides ...string) *cliff.Cliff {
	t.Helper()
	results, err := runCliffPlan(t, text, "", 0, overrides...)
	require.NoError(t, err)
	assert.Equal(t, results.Cliffs[0].Behavior >= cliff.Backlogs, results.HasFailure())
	return results.Cliffs[0]
}

// In a collapse, each request makes n attempts, so the queue drains only below capacity ÷ n.
func TestCliffRecoversAtCapacityDividedByAttempts(t *testing.T) {
	for name, testCase := range map[string]struct {
		overrides    []string
		attemptCount float64
	}{
		"three attempts": {nil, 3},
		"two attempts, as in the HotOS paper": {
			[]string{"service.api.queue=false", "client.web.retry={attempts=2, backoff='0s', jitter='none'}"}, 2,
		},
		"one attempt, which drains slowly": {[]string{"service.api.queue=false", "client.web.retry=false"}, 1},
	} {
		actual := findCliff(t, stormTOML, testCase.overrides...)
		require.Equal(t, cliff.Collapses, actual.Behavior, name)
		// At this load, the queue delay reaches the timeout after 52.5 s, which is the middle of the last quarter.
		assert.InEpsilon(t, 500*(1+1/52.5), actual.Collapse.Value, 0.03, name)
		assert.InEpsilon(t, 500/testCase.attemptCount, actual.Recovery.Value, 0.05, name)
		for _, threshold := range []*cliff.Threshold{actual.Collapse, actual.Recovery} {
			assert.IsNonDecreasing(t, []float64{threshold.Low, threshold.Value, threshold.High}, name)
			assert.Less(t, threshold.High, 1.15*threshold.Low, name)
		}
		assert.Greater(t, actual.Outage.Services[0].Row[metrics.AbandonedRatio], 0.5, name)
		retryRatio := actual.Outage.Total[metrics.RetryRate] / actual.Outage.Total[metrics.AttemptRate]
		assert.InDelta(t, 1-1/testCase.attemptCount, retryRatio, 0.1, name)
	}
}

func TestCliffClassifiesSystemsThatDoNotCollapse(t *testing.T) {
	for expected, overrides := range map[cliff.Behavior][]string{
		cliff.Graceful: {"service.api.queue.limit=100"},
		cliff.Backlogs: {"service.api.queue=false", "client.web.timeout=false"},
		// At load L and goodput G, L − G rejections cost 1.5 ms each: G = (5 − 0.0015 L) ÷ 0.0085, or 324 at L = 1,500.
		cliff.Degrades: {"service.api.queue.limit=100", "client.web.retry=false", "service.api.reject_cost=1.5ms"},
	} {
		actual := findCliff(t, stormTOML, overrides...)
		assert.Equal(t, expected, actual.Behavior)
		assert.InEpsilon(t, 500, actual.PeakGoodput, 0.04, expected)
		assert.Nil(t, actual.Recovery)
	}
}

// At saturation, the latency with N users is N × 10 ms − think time, which exceeds the timeout at N = 200.
func TestCliffMeasuresClosedLoopLoadInUsers(t *testing.T) {
	manyUsers := findCliff(t, `duration = "200s"
client.web = { target = "api", users = 20, think = "1s", timeout = "1s" }
service.api.work = "10ms"`)
	assert.Equal(t, cliff.Users, manyUsers.Unit)
	assert.InEpsilon(t, 200, manyUsers.Collapse.Value, 0.03)

	fewUsers := findCliff(t, `duration = "200s"
client.web = { target = "api", users = 1, think = "310ms", timeout = "450ms" }
service.api.work = "100ms"`)
	assert.InDelta(t, 8, fewUsers.Collapse.Value, 0)
}

// The critical client has a timeout of 50 ms, and the delay of the full queue is 200 ms.
func TestCliffDetectsCollapseOfSmallCriticalClient(t *testing.T) {
	const criticalClient = `client.buy = { target = "api", rate = 10, timeout = "50ms", criticality = "critical" }`
	actual := findCliff(t, stormTOML+criticalClient, "service.api.queue.limit=100")
	assert.Equal(t, "client.buy", actual.Scope)
	assert.Equal(t, cliff.Collapses, actual.Behavior)
	assert.Equal(t, cliff.Graceful, actual.Scopes[0].Behavior)
}

func TestCliffListsSaturatedDependencyBeforeBlockedCaller(t *testing.T) {
	const upstreamService = `service.a = { workers = 200, work = "1ms", call.api = {} }`
	actual := findCliff(t, stormTOML+upstreamService, "client.web.target=a", "duration=20s")
	assert.Equal(t, "api", actual.Outage.Services[0].Label)
	assert.Greater(t, actual.Outage.Services[1].Row[metrics.BlockedRatio], 0.9)
}

const stallTOML = stormTOML + `event.stall = { at = "5s", for = "20s", pause = "api" }`

func TestCliffUsesEventAsTrigger(t *testing.T) {
	serial, err := runCliffPlan(t, stallTOML, "stall", 1)
	require.NoError(t, err)
	assert.InEpsilon(t, 500.0/3, serial.Cliffs[0].Recovery.Value, 0.05)
	parallel, err := runCliffPlan(t, stallTOML, "stall", 3)
	require.NoError(t, err)
	assert.Equal(t, serial.Cliffs[0].Falling, parallel.Cliffs[0].Falling, "the result must not depend on the job count")
}

func TestNewPlanRejectsInvalidTriggerAndZeroLoad(t *testing.T) {
	_, err := runCliffPlan(t, stallTOML, "stal", 1)
	require.ErrorContains(t, err, `did you mean "stall"`)
	_, err = runCliffPlan(t, stallTOML, "stall", 1, "event.stall.for=false")
	require.ErrorContains(t, err, "a trigger must end")
	_, err = runCliffPlan(t, stallTOML, "", 1, "client.web.rate=0")
	require.ErrorContains(t, err, "client.web.rate: gives a total load of 0")
}

// The configured 200 users are far above three times the peak load. The latency with N users is
// N × 10 ms − think time, which exceeds the timeout near N = 100.
func TestCliffExtendsRangeToConfiguredLoad(t *testing.T) {
	actual := findCliff(t, `duration = "60s"
client.web = { target = "api", users = 200, think = "10ms", timeout = "1s" }
service.api = { workers = 4, work = "40ms" }`)
	require.Equal(t, cliff.Collapses, actual.Behavior)
	assert.InEpsilon(t, 100, actual.Collapse.Value, 0.05)
}

// At 10% above capacity, the queue delay reaches the timeout after ten times the timeout.
func TestCliffExtendsHorizonForLongTimeout(t *testing.T) {
	actual := findCliff(t, stormTOML,
		"client.web={rate=50, timeout='30s'}", "service.api={workers=1, queue=false}", "duration=30s")
	require.Equal(t, cliff.Collapses, actual.Behavior)
	assert.Equal(t, 300*time.Second, actual.Horizon)
	assert.InEpsilon(t, 110, actual.Collapse.Value, 0.05)
}

// Without retries, api drains at any load below its capacity, even while the queue at ads grows.
func TestCliffIgnoresBacklogBehindOptionalCall(t *testing.T) {
	actual := findCliff(t, `duration = "60s"
replications = 1
client.web = { target = "api", rate = 20, timeout = "1s" }
service.api = { workers = 10, work = "50ms", call.ads = { timeout = "50ms", optional = true } }
service.ads.work = "200ms"`)
	assert.InEpsilon(t, 100, actual.Recovery.Value, 0.05)
	apiCapacity := actual.Point.Capacity().Services[actual.Point.ServiceIndex("api")].Capacity
	assert.InEpsilon(t, 100, apiCapacity, 1e-9, "a call must block a worker for no longer than its timeout")
}

// The event doubles the load, so it exceeds the capacity of 500 at any load above 250.
func TestCliffScalesTriggerThatSetsLoad(t *testing.T) {
	const doublingEvent = `event.double = { at = "5s", for = "30s", set.load = 2 }`
	results, err := runCliffPlan(t, stormTOML+doublingEvent, "double", 0, "client.web.rate=200")
	require.NoError(t, err)
	assert.InEpsilon(t, 250, results.Cliffs[0].Recovery.Value, 0.05)
}

func TestCliffFindsNoThresholdInSamplingNoise(t *testing.T) {
	const shortQueue = "service.api={workers=1, queue.limit=20}"
	const rareClient = `client.admin = { target = "api", rate = 0.02, timeout = "1s" }`
	for _, seed := range []string{"seed=1", "seed=2", "seed=3"} {
		// The service time exceeds the timeout with probability e^−0.5, or 61%, so no load is healthy.
		alwaysCollapsed := findCliff(t, stormTOML, seed, "client.web={rate=50, timeout='5ms', retry=false}", shortQueue)
		require.Equal(t, cliff.Collapses, alwaysCollapsed.Behavior)
		assert.Zero(t, alwaysCollapsed.Collapse.Low, seed)

		withRareClient := findCliff(t, stormTOML+rareClient, seed, "client.web={rate=50, retry=false}", shortQueue)
		assert.Equal(t, cliff.Graceful, withRareClient.Behavior, seed)
	}
}

// Retries that are delayed by a minute sustain a collapse as immediate ones do, above capacity ÷ attempts.
func TestCliffExtendsHorizonForLongBackoff(t *testing.T) {
	actual := findCliff(t, `duration = "60s"
replications = 1
client.web = { target = "api", rate = 20, timeout = "1s", retry = { attempts = 3, backoff = "30s" } }
service.api = { workers = 6, work = { kind = "exponential", mean = "100ms" }, queue.limit = 200 }`)
	assert.Equal(t, 600*time.Second, actual.Horizon)
	assert.InEpsilon(t, 20, actual.Recovery.Value, 0.1)
}

func TestCliffStartsAutoscaledServiceAtSteadyTaskCount(t *testing.T) {
	actual := findCliff(t, `duration = "120s"
replications = 1
client.web = { target = "api", rate = 20, timeout = "2s", retry.attempts = 2 }
service.api = { tasks = 2, work = "50ms", restart = "20s", autoscale = { target = 0.6, min = 2, max = 10 } }`)
	require.Equal(t, cliff.Collapses, actual.Behavior)
	assert.InEpsilon(t, 200, actual.Collapse.Value, 0.05)
}

// The latency is 10·load ÷ (400 − 100·load) seconds, which reaches the timeout at a load of 3.
func TestCliffExtendsRangeWhenClosedLoopUsersSaturateService(t *testing.T) {
	actual := findCliff(t, `duration = "30s"
replications = 1
client.web = { target = "api", rate = 100, timeout = "300ms", criticality = "critical" }
client.batch = { target = "api", users = 10, think = "10ms" }
service.api = { workers = 4, work = { kind = "exponential", mean = "10ms" } }`)
	require.Equal(t, cliff.Collapses, actual.Behavior)
	assert.InEpsilon(t, 3, actual.Collapse.Value, 0.1)
}

// In an M/M/1 queue, goodput is λ(1 − exp(−(μ − λ)·timeout)).
func TestCliffFindsPeakGoodputUnderShortTimeout(t *testing.T) {
	const serviceRate, timeoutSeconds = 150, 0.03
	var expected float64
	for arrivalRate := range serviceRate {
		successProbability := 1 - math.Exp(-float64(serviceRate-arrivalRate)*timeoutSeconds)
		expected = max(expected, float64(arrivalRate)*successProbability)
	}
	actual := findCliff(t, `duration = "60s"
client.web = { target = "api", rate = 100, timeout = "30ms" }
service.api.work = { kind = "exponential", mean = "6.667ms" }`)
	assert.InEpsilon(t, expected, actual.PeakGoodput, 0.05)
}

func TestCliffThresholdsAreOrderedForRandomSystems(t *testing.T) {
	const textFormat = `duration = "20s"
replications = %s
client.web = { target = "api", %s, timeout = "%s", retry.attempts = %s }
service.api = { workers = %s, work = { kind = "exponential", mean = "200ms" }, queue = { %s } }`
	random := rand.New(rand.NewPCG(1, 2))
	chooseOne := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	for range 12 {
		replications := chooseOne("1", "2", "3")
		workload := chooseOne("rate = 3", "rate = 30", "users = 1, think = '1s'", "users = 20, think = '100ms'")
		timeout := chooseOne("100ms", "500ms", "2s")
		attempts := chooseOne("1", "3")
		workers := chooseOne("1", "3")
		queue := chooseOne("", "limit = 10", "drop_expired = true", "order = 'lifo'")
		text := fmt.Sprintf(textFormat, replications, workload, timeout, attempts, workers, queue)

		actual := findCliff(t, text)
		for _, threshold := range []*cliff.Threshold{actual.Collapse, actual.Recovery} {
			if threshold != nil {
				assert.IsNonDecreasing(t, []float64{threshold.Low, threshold.Value, threshold.High}, text)
			}
		}
		if actual.Recovery != nil {
			assert.Less(t, actual.Recovery.Value, actual.Collapse.Value, text)
		}
	}
}
