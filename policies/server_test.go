package policies_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/policies"
)

func TestQuotaIsTokenBucket(t *testing.T) {
	server := newTestServer(policies.ServerConfig{Workers: 100, Quota: &policies.QuotaConfig{Rate: 10, Burst: new(2)}})
	var admitted []bool
	for _, nowMs := range []time.Duration{0, 0, 0, 50, 100, 100} {
		admitted = append(admitted, server.admitItem(nowMs*ms, 0) == policies.Start)
	}
	assert.Equal(t, []bool{true, true, false, false, true, false}, admitted)
}

func TestQuotaEvictionKeepsNonFullBuckets(t *testing.T) {
	server := newTestServer(policies.ServerConfig{Workers: 1e6, Quota: &policies.QuotaConfig{Rate: 1, Burst: new(100)}})
	admittedCount := 0
	for i := range uint32(10_000) {
		now := time.Duration(i) * ms
		server.Admit(now, 0, policies.Arrival{Caller: 1 + i})
		if server.admitItem(now, 0) == policies.Start {
			admittedCount++
		}
	}
	assert.Equal(t, 109, admittedCount, "the burst of 100, and one for each of 9 seconds")
}

func TestShedRejectsLinearlyBetweenThresholds(t *testing.T) {
	const attemptsPerCriticality = 4000
	config := policies.ShedConfig{Window: new(time.Duration(0))}
	// The fractions are indexed by Criticality.
	for busyWorkers, expected := range map[int][]float64{
		70: {0, 0, 0}, 75: {0, 0, 1.0 / 3}, 90: {0.5, 0, 1}, 95: {1, 0, 1},
	} {
		server := newTestServer(policies.ServerConfig{Workers: 100, Shed: &config})
		for range busyWorkers {
			server.Admit(0, 0, policies.Arrival{Criticality: policies.Critical})
		}
		shedFractions := make([]float64, 3)
		for i := range 3 * attemptsPerCriticality {
			admission := server.Admit(0, 0, policies.Arrival{Criticality: policies.Criticality(i % 3)})
			if admission.Decision == policies.Reject {
				shedFractions[i%3] += 1.0 / attemptsPerCriticality
			} else {
				server.Done(0, 0, 0, false)
			}
		}
		assert.InDeltaSlice(t, expected, shedFractions, 0.04, "%d busy workers", busyWorkers)
	}
}

// After a step, an average with a time constant of one second reaches half of the step in ln 2 seconds.
func TestLoadSignalAppliesWindowAndLag(t *testing.T) {
	for _, lag := range []time.Duration{0, 640 * ms} {
		config := policies.DegradeConfig{Above: 0.25, Window: new(time.Second), Lag: lag}
		server := newTestServer(policies.ServerConfig{Workers: 2, Degrade: &config})
		server.admitItem(0, 0)
		now := time.Duration(0)
		for ; now < time.Minute; now += ms {
			if server.admitItem(now, 0) != policies.Start {
				break
			}
			server.Done(now, now, now, false)
		}
		assert.InDelta(t, 693*ms+lag, now, float64(ms+lag/64))
	}
}

func TestDecisionsAllocateNothing(t *testing.T) {
	limit := &policies.LimitConfig{Kind: policies.Vegas}
	server := newTestServer(policies.ServerConfig{
		Queue:       policies.QueueConfig{Order: policies.Priority, MaxDelay: time.Second, CoDel: &policies.CoDelConfig{}},
		Quota:       &policies.QuotaConfig{Rate: 1e6},
		Shed:        &policies.ShedConfig{BestEffort: []float64{0.7, 0.85}, Default: []float64{}},
		Concurrency: limit,
		Admission:   []policies.AdmissionConfig{{Settings: everyNthSettings{N: 1}}},
		Degrade:     &policies.DegradeConfig{Above: 0.99},
	})
	caller := policies.NewCaller(policies.CallerConfig{
		Budget:      &policies.BudgetConfig{},
		Breaker:     &policies.BreakerConfig{},
		Concurrency: limit,
		Throttle:    &policies.ThrottleConfig{Kind: policies.Pace, Target: ms},
		Hedge:       &policies.HedgeConfig{AfterRule: "p95"},
	}, newRandom())
	server.admitItem(0, 0)
	now := time.Duration(0)
	assert.Zero(t, testing.AllocsPerRun(1, func() {
		for range 10_000 {
			now += ms
			server.admitItem(now, 0)
			server.serveNext(now)
			sendAttempt(caller, now, policies.Succeeded)
		}
	}))
}
