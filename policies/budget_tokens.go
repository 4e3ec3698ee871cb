package policies

import "time"

// TokenBudget is the classic token bucket of the AWS SDKs, which only successes refill.
const TokenBudget BudgetKind = "tokens"

// TokenBudgetConfig is the [Settings] of a [TokenBudget].
type TokenBudgetConfig struct {
	// Size is the capacity of the bucket, in tokens.
	Size int `key:"size" is:"positive" default:"500"`
	// Each cost is the number of tokens that a retry takes after that kind of failure.
	ErrorCost     int `key:"error_cost" is:"positive" default:"5"`
	RejectionCost int `key:"rejection_cost" is:"positive" default:"5"`
	TimeoutCost   int `key:"timeout_cost" is:"positive" default:"10"`
}

// Traits implements [Settings].
func (TokenBudgetConfig) Traits() Traits { return Traits{Stateful: true} }

// NewPolicy implements [Settings].
func (c TokenBudgetConfig) NewPolicy() RetryBudget { return &tokenBudget{config: c} }

// Reconfigure implements [Reconfigurer].
func (c TokenBudgetConfig) Reconfigure(policy RetryBudget) { policy.(*tokenBudget).config = c }

type tokenBudget struct {
	config      TokenBudgetConfig
	spentTokens int
}

// costAfter returns the tokens that an attempt takes, and that its success refunds.
// A first attempt takes none, but its success refunds one.
func (b *tokenBudget) costAfter(previous Outcome) int {
	switch previous {
	case TimedOut:
		return b.config.TimeoutCost
	case Rejected:
		return b.config.RejectionCost
	case Errored:
		return b.config.ErrorCost
	default:
		return 1
	}
}

func (*tokenBudget) StartRequest(time.Duration) {}

func (b *tokenBudget) Observe(result AttemptResult) {
	if result.Outcome == Succeeded {
		b.spentTokens = max(0, b.spentTokens-b.costAfter(result.PreviousOutcome))
	}
}

func (b *tokenBudget) Spend(_ time.Duration, failure Outcome) bool {
	cost := b.costAfter(failure)
	if cost > b.config.Size-b.spentTokens {
		return false
	}
	b.spentTokens += cost
	return true
}
