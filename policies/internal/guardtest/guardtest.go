// Package guardtest defines one custom policy of each family, as a user's module would, for the tests of the guards.
// Each policy is simple enough that a test can predict its decisions exactly.
package guardtest

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"example.com/qsim/policies"
)

// experiment has one variant for each custom policy.
const experiment = `duration = "1s"
[client.web]
target = "api"
rate = 10
[service.api]
workers = 8
work = "10ms"
[variant]
admission.service.api.admission = { kind = "per_caller", max_attempts = 3 }
throttle.client.web.throttle = { kind = "first_attempts", max_attempts = 3 }
budget.client.web = { retry.attempts = 3, budget = { kind = "first_retries", max_retries = 3 } }
limit.service.api.concurrency = { kind = "serial", initial = 8 }
`

// WriteExperiment writes an experiment to a temporary file, and returns its path. The variants are:
//
//	admission  service.api admits 3 attempts of each caller
//	throttle   client.web sends 3 attempts in total
//	budget     client.web makes up to 3 attempts for each request, and 3 retries in total
//	limit      service.api has a concurrency limit of 8, which becomes 1 after the first sample window
func WriteExperiment(t *testing.T) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), "custom.toml")
	if err := os.WriteFile(file, []byte(experiment), 0o600); err != nil {
		t.Fatal(err)
	}
	return file
}

// NewRegistry returns the built-in kinds and those that the file of WriteExperiment uses.
func NewRegistry() *policies.Registry {
	registry := policies.NewRegistry()
	registry.RegisterAdmission("per_caller", PerCallerSettings{})
	registry.RegisterThrottle("first_attempts", countingThrottle{})
	registry.RegisterBudget("first_retries", countingBudget{})
	registry.RegisterLimit("serial", serialLimit{})
	return registry
}

// PerCallerSettings configures an admission policy that admits the first MaxAttempts attempts of each caller.
type PerCallerSettings struct {
	MaxAttempts int `key:"max_attempts" is:"positive" default:"2" max:"100"`
}

// Traits implements [policies.Settings].
func (PerCallerSettings) Traits() policies.Traits {
	return policies.Traits{Stateful: true, UsesCaller: true}
}

// NewPolicy implements [policies.Settings].
func (s PerCallerSettings) NewPolicy() policies.AdmissionPolicy {
	return &perCallerPolicy{maxAttempts: s.MaxAttempts, attemptCounts: map[uint32]int{}}
}

// Reconfigure implements [policies.Reconfigurer].
func (s PerCallerSettings) Reconfigure(policy policies.AdmissionPolicy) {
	policy.(*perCallerPolicy).maxAttempts = s.MaxAttempts
}

type perCallerPolicy struct {
	maxAttempts   int
	attemptCounts map[uint32]int // by caller
}

func (p *perCallerPolicy) Admit(_ time.Duration, a policies.Arrival, _ policies.ServerLoad, _ policies.Random) bool {
	p.attemptCounts[a.Caller]++
	return p.attemptCounts[a.Caller] <= p.maxAttempts
}

// countingThrottle allows the first MaxAttempts attempts. It is both the settings and the policy.
type countingThrottle struct {
	MaxAttempts  int `key:"max_attempts" is:"required"`
	attemptCount int
}

func (countingThrottle) Traits() policies.Traits { return policies.Traits{Stateful: true} }

func (t countingThrottle) NewPolicy() policies.Throttle { return &t }

func (t countingThrottle) Reconfigure(policy policies.Throttle) {
	policy.(*countingThrottle).MaxAttempts = t.MaxAttempts
}

func (t *countingThrottle) Admit(time.Duration, policies.Criticality, policies.Random) time.Duration {
	t.attemptCount++
	if t.attemptCount > t.MaxAttempts {
		return policies.Never
	}
	return 0
}

func (*countingThrottle) Observe(time.Duration, policies.AttemptResult) {}

// countingBudget allows the first MaxRetries retries. It is both the settings and the policy.
type countingBudget struct {
	MaxRetries int `key:"max_retries" is:"required"`
	retryCount int
}

func (countingBudget) Traits() policies.Traits { return policies.Traits{Stateful: true} }

func (b countingBudget) NewPolicy() policies.RetryBudget { return &b }

func (b countingBudget) Reconfigure(policy policies.RetryBudget) {
	policy.(*countingBudget).MaxRetries = b.MaxRetries
}

func (*countingBudget) StartRequest(time.Duration) {}

func (*countingBudget) Observe(policies.AttemptResult) {}

func (b *countingBudget) Spend(time.Duration, policies.Outcome) bool {
	b.retryCount++
	return b.retryCount <= b.MaxRetries
}

// serialLimit always selects a limit of 1.
type serialLimit struct{}

func (serialLimit) Traits() policies.Traits { return policies.Traits{} }

func (l serialLimit) NewPolicy() policies.LimitAlgorithm { return l }

func (serialLimit) NextLimit(float64, policies.WindowStats) float64 { return 1 }
