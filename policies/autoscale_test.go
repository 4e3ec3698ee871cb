package policies_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/policies"
)

func TestAutoscalerMatchesKubernetes(t *testing.T) {
	config := policies.AutoscaleConfig{Target: 0.6, Min: 1, Max: 100, Every: 15 * time.Second}
	for _, c := range []struct {
		current, expected int
		ready, signal     float64
	}{
		{4, 4, 4, 0.65}, {4, 6, 4, 0.9}, {4, 8, 4, 3}, {1, 5, 1, 6}, {60, 100, 60, 1.2},
		{8, 8, 4, 0.9}, {10, 10, 7, 0.9}, // Tasks that are not ready count as idle.
		{4, 4, 0, math.NaN()},
	} {
		actual := new(policies.Autoscaler).DesiredReplicas(0, config, c.current, c.ready, c.signal)
		assert.Equal(t, c.expected, actual, "%+v", c)
	}

	var scaler policies.Autoscaler
	scaler.DesiredReplicas(0, config, 10, 10, 0.6)
	assert.Equal(t, 10, scaler.DesiredReplicas(285*time.Second, config, 10, 10, 0.3))
	assert.Equal(t, 5, scaler.DesiredReplicas(300*time.Second, config, 10, 10, 0.1),
		"the highest recommendation of the last five minutes")
}
