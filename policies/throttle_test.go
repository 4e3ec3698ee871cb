package policies_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/policies"
)

func TestAdaptiveThrottleMatchesSREBook(t *testing.T) {
	for _, c := range []struct {
		acceptCount  int // of 1,000 attempts
		random       constantRandom
		criticality  policies.Criticality
		now          time.Duration
		expectedSent bool
	}{
		{300, 0.3995, policies.Default, 0, false}, // The drop probability is 400/1001.
		{300, 0.3997, policies.Default, 0, true},
		{500, 0, policies.Default, 0, true},
		{300, 0, policies.Critical, 0, true},
		{300, 0, policies.Default, 100 * time.Second, false},
		{300, 0, policies.Default, 2 * time.Minute, true},
	} {
		caller := policies.NewCaller(policies.CallerConfig{Throttle: &policies.ThrottleConfig{}}, c.random)
		for i := range 1000 {
			outcome := policies.Rejected
			if i < c.acceptCount {
				outcome = policies.Succeeded
			}
			caller.Acquire()
			caller.Observe(0, policies.AttemptResult{Outcome: outcome})
		}
		assert.Equal(t, c.expectedSent, caller.Admit(c.now, c.criticality) == 0, "%+v", c)
	}
}
