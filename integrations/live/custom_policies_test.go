package live

import (
	"time"

	"example.com/qsim/policies"
)

// newCustomRegistry registers one custom policy of each family, as a user's module would.
func newCustomRegistry() *policies.Registry {
	registry := policies.NewRegistry()
	registry.RegisterAdmission("random_early", randomEarlyAdmission{})
	registry.RegisterAdmission("min_remaining", minRemainingAdmission{})
	registry.RegisterThrottle("pause_after_failure", pauseThrottle{})
	registry.RegisterBudget("spaced_retries", spacedRetryBudget{})
	registry.RegisterLimit("latency_target", latencyTargetLimit{})
	return registry
}

// randomEarlyAdmission rejects with a probability that grows linearly with the queue length, to 1 at MaxWaiting.
type randomEarlyAdmission struct {
	MaxWaiting int `key:"max_waiting" is:"required,positive"`
}

func (randomEarlyAdmission) Traits() policies.Traits { return policies.Traits{} }

func (a randomEarlyAdmission) NewPolicy() policies.AdmissionPolicy { return a }

func (a randomEarlyAdmission) Admit(
	_ time.Duration, _ policies.Arrival, load policies.ServerLoad, random policies.Random,
) bool {
	return random.IntN(a.MaxWaiting) >= load.WaitingCount
}

// minRemainingAdmission rejects an attempt that has less than 100ms until its deadline.
type minRemainingAdmission struct{}

func (minRemainingAdmission) Traits() policies.Traits { return policies.Traits{UsesDeadline: true} }

func (a minRemainingAdmission) NewPolicy() policies.AdmissionPolicy { return a }

func (minRemainingAdmission) Admit(
	now time.Duration, arrival policies.Arrival, _ policies.ServerLoad, _ policies.Random,
) bool {
	return arrival.Deadline-now >= 100*time.Millisecond
}

// pauseThrottle delays every attempt until Pause after the last failure.
type pauseThrottle struct {
	Pause    time.Duration `key:"pause" is:"required"`
	resumeAt time.Duration
}

func (pauseThrottle) Traits() policies.Traits {
	return policies.Traits{Stateful: true, DelaysOnly: true}
}

func (t pauseThrottle) NewPolicy() policies.Throttle { return &t }

func (t pauseThrottle) Reconfigure(policy policies.Throttle) {
	policy.(*pauseThrottle).Pause = t.Pause
}

func (t *pauseThrottle) Admit(now time.Duration, _ policies.Criticality, _ policies.Random) time.Duration {
	return max(0, t.resumeAt-now)
}

func (t *pauseThrottle) Observe(now time.Duration, result policies.AttemptResult) {
	if result.Outcome != policies.Succeeded {
		t.resumeAt = now + t.Pause
	}
}

// spacedRetryBudget allows one retry per Interval.
type spacedRetryBudget struct {
	Interval    time.Duration `key:"interval" is:"required"`
	nextRetryAt time.Duration
}

func (spacedRetryBudget) Traits() policies.Traits { return policies.Traits{Stateful: true} }

func (b spacedRetryBudget) NewPolicy() policies.RetryBudget { return &b }

func (b spacedRetryBudget) Reconfigure(policy policies.RetryBudget) {
	policy.(*spacedRetryBudget).Interval = b.Interval
}

func (*spacedRetryBudget) StartRequest(time.Duration) {}

func (*spacedRetryBudget) Observe(policies.AttemptResult) {}

func (b *spacedRetryBudget) Spend(now time.Duration, _ policies.Outcome) bool {
	if now < b.nextRetryAt {
		return false
	}
	b.nextRetryAt = now + b.Interval
	return true
}

// latencyTargetLimit lowers the limit by 1 if the latency is above Target, and raises it by 1 otherwise.
type latencyTargetLimit struct {
	Target time.Duration `key:"target" is:"required"`
}

func (latencyTargetLimit) Traits() policies.Traits { return policies.Traits{} }

func (l latencyTargetLimit) NewPolicy() policies.LimitAlgorithm { return l }

func (l latencyTargetLimit) NextLimit(limit float64, stats policies.WindowStats) float64 {
	if stats.Dropped || stats.LatencyNs > float64(l.Target) {
		return limit - 1
	}
	return limit + 1
}
