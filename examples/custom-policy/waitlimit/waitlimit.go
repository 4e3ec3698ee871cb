// Package waitlimit is an admission policy: it rejects an attempt that would wait in the queue for too long.
package waitlimit

import (
	"time"

	"example.com/qsim/policies"
)

// Policy is both the settings and the policy, because it has no state.
type Policy struct {
	// MaxWait is the longest estimated wait that is admitted.
	MaxWait time.Duration `key:"max_wait" is:"positive" default:"1s"`
	// DeadlineFraction lowers MaxWait to this fraction of the attempt's remaining time.
	DeadlineFraction float64 `key:"deadline_fraction" is:"positive" default:"0.25" max:"1"`
}

// NewRegistry returns the built-in policies and this one, as the kind "wait_limit".
func NewRegistry() *policies.Registry {
	registry := policies.NewRegistry()
	registry.RegisterAdmission("wait_limit", Policy{})
	return registry
}

// Traits implements policies.Settings.
func (Policy) Traits() policies.Traits {
	return policies.Traits{RejectsOnArrival: true, UsesDeadline: true}
}

// NewPolicy implements policies.Settings.
func (p Policy) NewPolicy() policies.AdmissionPolicy { return p }

// Admit implements policies.AdmissionPolicy.
func (p Policy) Admit(now time.Duration, arrival policies.Arrival, load policies.ServerLoad, _ policies.Random) bool {
	estimatedWaitNs := float64(load.WaitingCount) * load.DequeueIntervalNs
	maxWaitNs := min(float64(p.MaxWait), p.DeadlineFraction*float64(arrival.Deadline-now))
	return estimatedWaitNs <= maxWaitNs
}
