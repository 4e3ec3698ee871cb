package policies_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/policies"
)

func TestShouldExpireUnsentRequiresAdaptiveLimit(t *testing.T) {
	for kind, expected := range map[policies.LimitKind]bool{policies.Fixed: false, policies.AIMD: true} {
		config := policies.CallerConfig{Concurrency: &policies.LimitConfig{Kind: kind, Limit: 5}}
		caller := policies.NewCaller(config, newRandom())
		assert.False(t, caller.ShouldExpireUnsent(0, 1), "there is no sample yet")
		caller.Acquire()
		caller.Observe(100*ms, policies.AttemptResult{Outcome: policies.Succeeded})
		assert.Equal(t, expected, caller.ShouldExpireUnsent(time.Second, time.Second+50*ms))
		assert.False(t, caller.ShouldExpireUnsent(time.Second, 2*time.Second))
		assert.False(t, caller.ShouldExpireUnsent(time.Second, policies.Never))
	}
}
