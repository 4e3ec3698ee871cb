package policies

import (
	"cmp"
	"time"
)

// CallerConfig holds the settings of every policy of one caller. A nil field disables its policy.
type CallerConfig struct {
	// Criticality is that of the caller's requests. Nil means Default or, for a call, that of the request being served.
	Criticality *Criticality `key:"criticality"`
	// Timeout limits the wait for one attempt. Zero means no limit.
	Timeout time.Duration `key:"timeout" is:"positive"`
	// Deadline limits the duration of a whole request, retries included. Zero means no limit.
	Deadline time.Duration `key:"deadline" is:"positive"`
	// SendDeadline makes each attempt carry its remaining time to the server. Nil means true.
	SendDeadline *bool           `key:"send_deadline"`
	Retry        RetryConfig     `key:"retry"`
	Budget       *BudgetConfig   `key:"budget"`
	Breaker      *BreakerConfig  `key:"breaker"`
	Throttle     *ThrottleConfig `key:"throttle"`
	Hedge        *HedgeConfig    `key:"hedge"`
	Concurrency  *LimitConfig    `key:"concurrency"`
}

// HasTimeout reports whether Timeout or Deadline is positive.
func (c CallerConfig) HasTimeout() bool { return c.Timeout > 0 || c.Deadline > 0 }

// EffectiveTimeout returns the longest wait for one attempt: the lesser of Timeout and Deadline, or Never.
func (c CallerConfig) EffectiveTimeout() time.Duration {
	return min(cmp.Or(c.Timeout, Never), cmp.Or(c.Deadline, Never))
}

// SendsDeadline reports whether an attempt that has a deadline carries it to the server.
func (c CallerConfig) SendsDeadline() bool { return c.SendDeadline == nil || *c.SendDeadline }

// Policies lists the enabled policies of a resolved config, except timeouts and retries.
func (c CallerConfig) Policies() (enabled []EnabledPolicy) {
	if c.Budget != nil {
		traits := c.Budget.selectSettings().Traits()
		enabled = append(enabled, EnabledPolicy{Key: "budget", Kind: string(c.Budget.Kind), Traits: traits})
	}
	if c.Breaker != nil {
		enabled = append(enabled, EnabledPolicy{Key: "breaker", Traits: breakerTraits})
	}
	if c.Throttle != nil {
		traits := c.Throttle.selectSettings().Traits()
		traits.RejectsOnArrival = true // Any wait fails the attempt of a caller that cannot wait.
		enabled = append(enabled, EnabledPolicy{Key: "throttle", Kind: string(c.Throttle.Kind), Traits: traits})
	}
	if c.Hedge != nil {
		enabled = append(enabled, EnabledPolicy{Key: "hedge", Traits: hedgeTraits})
	}
	if c.Concurrency != nil {
		enabled = append(enabled, c.Concurrency.describe())
	}
	return enabled
}

// Traits returns the union of the traits of every enabled policy of a resolved config.
func (c CallerConfig) Traits() Traits { return unionOfTraits(c.Policies()) }
