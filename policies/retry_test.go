package policies_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/policies"
)

// recordWaits fails every attempt of one request, and returns the wait before each retry.
func recordWaits(config policies.RetryConfig, random policies.Random) (waits []time.Duration) {
	caller := policies.NewCaller(policies.CallerConfig{Retry: config}, random)
	var request policies.Request
	for {
		caller.StartAttempt(0, &request, policies.Never)
		wait, ok := caller.Retry(0, &request, policies.Never, policies.Errored, 0)
		if !ok {
			return waits
		}
		waits = append(waits, wait)
	}
}

func TestRetryAppliesJitterToBackoff(t *testing.T) {
	for jitter, expected := range map[policies.Jitter][]time.Duration{
		policies.NoJitter:           {100 * ms, 200 * ms, 400 * ms, 800 * ms, 1000 * ms},
		policies.FullJitter:         {50 * ms, 100 * ms, 200 * ms, 400 * ms, 500 * ms},
		policies.EqualJitter:        {75 * ms, 150 * ms, 300 * ms, 600 * ms, 750 * ms},
		policies.DecorrelatedJitter: {200 * ms, 350 * ms, 575 * ms, 912500 * time.Microsecond, 1000 * ms},
	} {
		config := policies.RetryConfig{Attempts: 6, Backoff: 100 * ms, MaxBackoff: time.Second, Jitter: jitter}
		actual := recordWaits(config, midpointRandom)
		require.Len(t, actual, len(expected))
		for i := range expected {
			assert.InEpsilon(t, expected[i], actual[i], 1e-6, "jitter %d, retry %d", jitter, i+1)
		}
	}
}

func TestRetryBackoffNeverOverflows(t *testing.T) {
	for jitter := range policies.DecorrelatedJitter + 1 {
		for maxBackoff, upperBound := range map[time.Duration]time.Duration{0: math.MaxInt64 / 4, time.Minute: time.Minute} {
			config := policies.RetryConfig{Attempts: 1000, Backoff: 100 * ms, MaxBackoff: maxBackoff, Jitter: jitter}
			waits := recordWaits(config, newRandom())
			require.Len(t, waits, 999)
			for _, wait := range waits {
				require.Positive(t, wait)
				require.LessOrEqual(t, wait, upperBound)
			}
		}
	}
}

func TestRetryCombinesBackoffWithRetryAfter(t *testing.T) {
	const noRetry = 0
	for name, c := range map[string]struct {
		config               policies.RetryConfig
		retryAfter, expected time.Duration
	}{
		"the hint is longer":        {policies.RetryConfig{}, time.Second, time.Second},
		"the backoff is longer":     {policies.RetryConfig{}, 50 * ms, 100 * ms},
		"jitter is added":           {policies.RetryConfig{Jitter: policies.FullJitter}, time.Second, 1050 * ms},
		"the hint is ignored":       {policies.RetryConfig{IgnoreRetryAfter: true}, time.Second, 100 * ms},
		"the hint is past deadline": {policies.RetryConfig{}, time.Minute, noRetry},
		"the hint would overflow":   {policies.RetryConfig{Jitter: policies.FullJitter}, math.MaxInt64, noRetry},
	} {
		c.config.Attempts = 2
		c.config.Backoff = 100 * ms
		caller := policies.NewCaller(policies.CallerConfig{Deadline: time.Minute, Retry: c.config}, midpointRandom)
		request := caller.StartRequest(time.Hour)
		caller.StartAttempt(time.Hour, &request, policies.Never)
		wait, ok := caller.Retry(time.Hour, &request, policies.Never, policies.Rejected, c.retryAfter)
		assert.Equal(t, c.expected != noRetry, ok, name)
		if ok {
			assert.Equal(t, c.expected, wait, name)
		}
	}
}
