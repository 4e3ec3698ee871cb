package policies

import "time"

// RatioBudget allows retries up to a fraction of recent requests, as Finagle does.
const RatioBudget BudgetKind = "ratio"

// RatioBudgetConfig is the [Settings] of a [RatioBudget].
type RatioBudgetConfig struct {
	// Ratio is the number of retries that each request of the last Window earns.
	Ratio float64 `key:"ratio" is:"required" example:"0.1"`
	// MinRate is the number of retries per second that are allowed in addition.
	MinRate float64       `key:"min_rate"`
	Window  time.Duration `key:"window" is:"positive" default:"10s"`
}

// Traits implements [Settings].
func (RatioBudgetConfig) Traits() Traits { return Traits{Stateful: true} }

// NewPolicy implements [Settings].
func (c RatioBudgetConfig) NewPolicy() RetryBudget { return &ratioBudget{config: c} }

// Reconfigure implements [Reconfigurer].
func (c RatioBudgetConfig) Reconfigure(policy RetryBudget) { policy.(*ratioBudget).config = c }

type ratioBudget struct {
	config RatioBudgetConfig
	recent slidingWindow // retries over requests
}

func (b *ratioBudget) StartRequest(now time.Duration) {
	b.recent.advance(now, b.config.Window)
	b.recent.add(windowCounts{denominator: 1})
}

func (*ratioBudget) Observe(AttemptResult) {}

func (b *ratioBudget) Spend(now time.Duration, _ Outcome) bool {
	const roundingTolerance = 1e-9
	b.recent.advance(now, b.config.Window)
	reserved := float64(b.config.MinRate * b.config.Window.Seconds())
	earned := float64(b.config.Ratio * float64(b.recent.total.denominator))
	if float64(b.recent.total.numerator+1) > reserved+earned+roundingTolerance {
		return false
	}
	b.recent.add(windowCounts{numerator: 1})
	return true
}
