package policies_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/policies"
)

func TestLeastRequestDrawsTwoWithReplacement(t *testing.T) {
	const pickCount = 90_000
	loads := []int{0, 5, 9}
	balancer := policies.Balancer{
		Kind: policies.LeastRequest, Random: newRandom(), Load: func(i int) int { return loads[i] },
	}
	fractions := make([]float64, len(loads))
	for range pickCount {
		fractions[balancer.Pick(len(loads))] += 1.0 / pickCount
	}
	assert.InDeltaSlice(t, []float64{5.0 / 9, 3.0 / 9, 1.0 / 9}, fractions, 0.008)
}

func TestSlowStartWeightsTasksByAge(t *testing.T) {
	const pickCount, totalWeight = 80_000, 160.0
	ages := []time.Duration{3 * time.Second, 30 * time.Second, time.Hour}
	for _, kind := range []policies.BalancerKind{policies.RoundRobin, policies.RandomTask} {
		balancer := policies.Balancer{
			Kind: kind, Random: newRandom(), SlowStart: time.Minute, Age: func(i int) time.Duration { return ages[i] },
		}
		weights := make([]float64, len(ages))
		for range pickCount {
			weights[balancer.Pick(len(ages))] += totalWeight / pickCount
		}
		assert.InDeltaSlice(t, []float64{10, 50, 100}, weights, 1.4)
	}
}
