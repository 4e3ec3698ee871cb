package policies_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/policies"
)

func TestHedgeDelayTracksPercentile(t *testing.T) {
	const maxLatency = 10_000
	for rule, expected := range map[string]time.Duration{"p50": 5000, "P95": 9500, "p99.9": 9990, "p999": 9990} {
		caller := policies.NewCaller(policies.CallerConfig{Hedge: &policies.HedgeConfig{AfterRule: rule}}, newRandom())
		assert.Equal(t, policies.Never, caller.HedgeDelay(1), "there is no sample yet")
		for i := range time.Duration(200_000) {
			caller.Acquire()
			caller.Observe(i*6181%maxLatency, policies.AttemptResult{Outcome: policies.Succeeded}) // uniform latencies
		}
		assert.InEpsilon(t, maxLatency-expected, maxLatency-caller.HedgeDelay(1), 0.11, rule)
		assert.Equal(t, policies.Never, caller.HedgeDelay(2))
	}
}

func TestHedgeConfigRejectsInvalidRules(t *testing.T) {
	for _, rule := range []string{"p100", "p100.0", "p1000", "p9.5", "p9", "p00", "p99999", "95", "median"} {
		_, err := policies.CallerConfig{Hedge: &policies.HedgeConfig{AfterRule: rule}}.Resolve()
		assert.ErrorContains(t, err, "hedge.after", rule)
	}
}

// RFC 6298: one second at first, then the mean plus four deviations, doubled for each retransmission.
func TestHedgeDelayMatchesRFC6298(t *testing.T) {
	config := policies.CallerConfig{Hedge: &policies.HedgeConfig{AfterRule: "rtt", Copies: 1000}}
	caller := policies.NewCaller(config, newRandom())
	assert.Equal(t, time.Second, caller.HedgeDelay(1))
	caller.ObserveWinnerRTT(100 * ms)
	assert.Equal(t, 300*ms, caller.HedgeDelay(1))
	caller.ObserveWinnerRTT(180 * ms) // The mean becomes 110 ms, and the deviation 57.5 ms.
	assert.Equal(t, 340*ms, caller.HedgeDelay(1))
	assert.Equal(t, 1360*ms, caller.HedgeDelay(3))
	assert.Positive(t, caller.HedgeDelay(1000))
}
