package policies

import "time"

// RetryBudget limits the retries and hedges of one caller instance. It never blocks a first attempt.
// Calls to one budget are never concurrent.
type RetryBudget interface {
	// StartRequest is called for each new request.
	StartRequest(now time.Duration)
	// Observe is called for each attempt that succeeded, or that failed in a way that a retry or a hedge could follow.
	Observe(result AttemptResult)
	// Spend reports whether a retry after failure may be sent and, if so, charges for it. A hedge passes TimedOut.
	Spend(now time.Duration, failure Outcome) bool
}

// BudgetKind is the name under which a [RetryBudget] is registered.
type BudgetKind string

// BudgetConfig selects a [RetryBudget]. Each Kind reads only its own settings.
type BudgetConfig struct {
	// Kind may be empty in Go. It then means the kind of Settings, or RatioBudget if Settings is nil.
	Kind BudgetKind `key:"kind" is:"required,short" zero:"ratio"`

	RatioBudgetConfig `kinds:"ratio"`
	TokenBudgetConfig `kinds:"tokens"`
	GRPCBudgetConfig  `kinds:"grpc"`
	// Settings configures any kind whose struct is not embedded above.
	Settings Settings[RetryBudget] `is:"extension"`
}

// selectSettings returns the settings of the kind, or nil if c is nil.
func (c *BudgetConfig) selectSettings() Settings[RetryBudget] {
	switch {
	case c == nil:
		return nil
	case c.Kind == RatioBudget:
		return &c.RatioBudgetConfig
	case c.Kind == TokenBudget:
		return &c.TokenBudgetConfig
	case c.Kind == GRPCBudget:
		return &c.GRPCBudgetConfig
	}
	return c.Settings
}
