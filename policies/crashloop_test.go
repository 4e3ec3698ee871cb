package policies_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/policies"
)

func TestCrashLoopMatchesKubernetes(t *testing.T) {
	var loop policies.CrashLoop
	config := policies.CrashLoopConfig{Initial: 10 * time.Second}
	for _, expectedSeconds := range []time.Duration{0, 10, 20, 40, 80, 160, 300, 300} {
		assert.Equal(t, expectedSeconds*time.Second, loop.Delay(config, 9*time.Minute))
	}
	assert.Zero(t, loop.Delay(config, 10*time.Minute))
	assert.Equal(t, 10*time.Second, loop.Delay(config, 0))
}
