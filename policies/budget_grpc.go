package policies

import (
	"math"
	"time"
)

// GRPCBudget is gRPC's retry throttling: each failure takes a token, and retries stop when half are gone.
const GRPCBudget BudgetKind = "grpc"

// GRPCBudgetConfig is the [Settings] of a [GRPCBudget].
type GRPCBudgetConfig struct {
	// MaxTokens is the capacity of the bucket.
	MaxTokens int `key:"max_tokens" is:"positive" default:"10" max:"1000"`
	// TokenRatio is the number of tokens that each success adds.
	TokenRatio float64 `key:"token_ratio" min:"0.001" default:"0.1" max:"1000"`
}

// Traits implements [Settings].
func (GRPCBudgetConfig) Traits() Traits { return Traits{Stateful: true} }

// NewPolicy implements [Settings].
func (c GRPCBudgetConfig) NewPolicy() RetryBudget {
	budget := &grpcBudget{}
	c.Reconfigure(budget)
	return budget
}

// Reconfigure implements [Reconfigurer].
func (c GRPCBudgetConfig) Reconfigure(policy RetryBudget) {
	budget := policy.(*grpcBudget)
	budget.capacity = millitokensPerToken * c.MaxTokens
	budget.refill = int(math.Round(millitokensPerToken * c.TokenRatio))
}

const millitokensPerToken = 1000

// grpcBudget counts in integer millitokens, so that its balance has no rounding error.
type grpcBudget struct{ capacity, refill, spent int }

func (*grpcBudget) StartRequest(time.Duration) {}

func (b *grpcBudget) Observe(result AttemptResult) {
	if result.Outcome == Succeeded {
		b.spent = max(0, b.spent-b.refill)
	} else {
		b.spent = min(b.capacity, b.spent+millitokensPerToken)
	}
}

func (b *grpcBudget) Spend(time.Duration, Outcome) bool { return 2*b.spent < b.capacity }
