package sim_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/sim"
)

func TestStreamDependsOnSeedEntityAndPurpose(t *testing.T) {
	sampleFirst := func(experiment, replication int, entity, purpose string) float64 {
		return sim.Seed{Experiment: experiment, Replication: replication}.Stream(entity, purpose).Float64()
	}
	expected := sampleFirst(1, 2, "a", "b")
	assert.InDelta(t, expected, sampleFirst(1, 2, "a", "b"), 0)
	otherStreams := []float64{
		sampleFirst(2, 1, "a", "b"),
		sampleFirst(1, 3, "a", "b"),
		sampleFirst(1, 2, "ab", ""),
		sampleFirst(1, 2, "a", "c"),
	}
	assert.NotContains(t, otherStreams, expected)
}
