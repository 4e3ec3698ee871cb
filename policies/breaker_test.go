package policies_test

import (
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/sony/gobreaker/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/policies"
)

func newBreakerCaller(config policies.BreakerConfig) *policies.Caller {
	return policies.NewCaller(policies.CallerConfig{Timeout: time.Hour, Breaker: &config}, newRandom())
}

// The two agree if gobreaker has the same condition for opening, no result is old enough to leave the window,
// and no call occurs at the exact instant that OpenFor ends.
func TestBreakerAgreesWithGobreaker(t *testing.T) {
	random, rejectedCount := newRandom(), 0
	for range 200 {
		config := policies.BreakerConfig{
			FailureRatio: []float64{0.25, 0.5, 1}[random.IntN(3)],
			MinCalls:     1 + random.IntN(8),
			Window:       time.Hour,
			OpenFor:      time.Duration(5+random.IntN(20))*ms + ms/2,
			Probes:       1 + random.IntN(3),
		}
		synctest.Test(t, func(t *testing.T) { rejectedCount += compareWithGobreaker(t, config, random) })
	}
	assert.Greater(t, rejectedCount, 10_000)
}

func newGobreaker(config policies.BreakerConfig) *gobreaker.TwoStepCircuitBreaker[int] {
	return gobreaker.NewTwoStepCircuitBreaker[int](gobreaker.Settings{
		MaxRequests: uint32(config.Probes),
		Timeout:     config.OpenFor,
		ReadyToTrip: func(counts gobreaker.Counts) bool {
			resultCount := counts.TotalSuccesses + counts.TotalFailures
			failureRatio := float64(counts.TotalFailures) / float64(resultCount)
			return int(resultCount) >= config.MinCalls && failureRatio >= config.FailureRatio
		},
	})
}

// compareWithGobreaker starts calls and ends them out of order, on a fake clock.
func compareWithGobreaker(t *testing.T, config policies.BreakerConfig, random policies.Random) (rejectedCount int) {
	type call struct {
		sendTime time.Duration
		finish   func(error)
	}
	caller, reference := newBreakerCaller(config), newGobreaker(config)
	startTime, failureProbability := time.Now(), random.Float64()
	var inFlight []call
	for range 500 {
		time.Sleep(ms)
		now := time.Since(startTime)
		if len(inFlight) == 0 || random.Float64() < 0.6 {
			finish, err := reference.Allow()
			require.Equal(t, err == nil, caller.Admit(now, policies.Default) == 0, "%+v at %v", config, now)
			if err != nil {
				rejectedCount++
				continue
			}
			caller.Acquire()
			inFlight = append(inFlight, call{sendTime: now, finish: finish})
			continue
		}
		i := random.IntN(len(inFlight))
		outcome, err := policies.Succeeded, error(nil)
		if random.Float64() < failureProbability {
			outcome = policies.Errored
			err = assert.AnError
		}
		inFlight[i].finish(err)
		caller.Observe(now, policies.AttemptResult{Outcome: outcome, SendTime: inFlight[i].sendTime})
		inFlight = slices.Delete(inFlight, i, i+1)
	}
	return rejectedCount
}

func TestBreakerIgnoresSuccessSentBeforeItOpened(t *testing.T) {
	caller := newBreakerCaller(policies.BreakerConfig{FailureRatio: 1, MinCalls: 6, OpenFor: time.Minute})
	caller.Acquire()
	for range 6 {
		require.True(t, sendAttempt(caller, time.Second, policies.Errored))
	}
	assert.False(t, sendAttempt(caller, time.Second, policies.Errored))
	assert.Zero(t, caller.Admit(2*time.Minute, policies.Default), "the probe is admitted")
	caller.Observe(2*time.Minute, policies.AttemptResult{Outcome: policies.Succeeded, SendTime: 0})
	assert.False(t, sendAttempt(caller, 2*time.Minute, policies.Succeeded))
}

func TestBreakerDiscardsFailuresOutsideWindow(t *testing.T) {
	caller := newBreakerCaller(policies.BreakerConfig{MinCalls: 3, Window: 10 * time.Second})
	for i := range time.Duration(20) {
		require.True(t, sendAttempt(caller, i*6*time.Second, policies.Errored))
	}
}

func TestBreakerRepeatsProbeWithoutTimeout(t *testing.T) {
	caller := policies.NewCaller(policies.CallerConfig{Breaker: &policies.BreakerConfig{MinCalls: 1}}, newRandom())
	sendAttempt(caller, 0, policies.Errored)
	var probeSeconds []time.Duration
	for second := range time.Duration(16) {
		if caller.Admit(second*time.Second, policies.Default) == 0 {
			probeSeconds = append(probeSeconds, second)
		}
	}
	assert.Equal(t, []time.Duration{5, 10, 15}, probeSeconds)
}
