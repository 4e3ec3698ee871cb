package policies_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/policies"
)

// budgetCaller makes requests of at most two attempts.
type budgetCaller struct{ *policies.Caller }

func newBudgetCaller(budget policies.BudgetConfig) budgetCaller {
	config := policies.CallerConfig{Retry: policies.RetryConfig{Attempts: 2}, Budget: &budget}
	return budgetCaller{Caller: policies.NewCaller(config, newRandom())}
}

func (c budgetCaller) completeRequests(count int) {
	for range count {
		c.StartRequest(0)
		sendAttempt(c.Caller, 0, policies.Succeeded)
	}
}

// failAttempt ends a first attempt with outcome, and reports whether it may be retried.
func (c budgetCaller) failAttempt(now time.Duration, outcome policies.Outcome) bool {
	var request policies.Request
	c.StartAttempt(now, &request, policies.Never)
	sendAttempt(c.Caller, now, outcome)
	_, ok := c.Retry(now, &request, policies.Never, outcome, 0)
	return ok
}

// exhaustBudget fails attempts until a retry is denied, and returns the number of retries that were allowed.
func (c budgetCaller) exhaustBudget(now time.Duration, outcome policies.Outcome) int {
	const maxRetries = 10_000
	for retryCount := range maxRetries {
		if !c.failAttempt(now, outcome) {
			return retryCount
		}
	}
	return maxRetries
}

func TestRatioBudgetMatchesFinagle(t *testing.T) {
	config := policies.BudgetConfig{Ratio: 0.2, MinRate: 10}
	assert.Equal(t, 100, newBudgetCaller(config).exhaustBudget(0, policies.Errored))

	caller := newBudgetCaller(config)
	caller.completeRequests(1000)
	assert.Equal(t, 300, caller.exhaustBudget(0, policies.Errored))
	assert.Zero(t, caller.exhaustBudget(9*time.Second, policies.Errored))
	assert.Equal(t, 100, caller.exhaustBudget(10*time.Second, policies.Errored), "requests and retries both expire")
}

func TestTokenBudgetMatchesAWS(t *testing.T) {
	config := policies.BudgetConfig{Kind: policies.TokenBudget}
	assert.Equal(t, 100, newBudgetCaller(config).exhaustBudget(0, policies.Errored))
	assert.Equal(t, 50, newBudgetCaller(config).exhaustBudget(0, policies.TimedOut))

	caller := newBudgetCaller(policies.BudgetConfig{Kind: policies.TokenBudget, ErrorCost: 14, TimeoutCost: 14})
	assert.Equal(t, 35, caller.exhaustBudget(0, policies.TimedOut))
	assert.Equal(t, 2, caller.exhaustBudget(time.Hour, policies.Rejected), "10 tokens remain, and time adds none")
}

func TestGRPCBudgetStopsRetriesAtHalf(t *testing.T) {
	for successCount, expected := range map[int]bool{10: false, 11: true} {
		caller := newBudgetCaller(policies.BudgetConfig{Kind: policies.GRPCBudget})
		assert.Equal(t, 4, caller.exhaustBudget(0, policies.Errored))
		caller.completeRequests(successCount)
		assert.Equal(t, expected, caller.failAttempt(0, policies.Errored), "after %d successes", successCount)
	}
}

func TestBudgetsKeepExactBalance(t *testing.T) {
	aws := newBudgetCaller(policies.BudgetConfig{Kind: policies.TokenBudget})
	grpc := newBudgetCaller(policies.BudgetConfig{Kind: policies.GRPCBudget})
	random := newRandom()
	awsTokens, grpcTenths := 500, 100
	for i := range 200_000 {
		failureProbability := []float64{0.02, 0.1, 0.4}[i/5000%3]
		if random.Float64() >= failureProbability {
			aws.completeRequests(1)
			grpc.completeRequests(1)
			awsTokens = min(500, awsTokens+1)
			grpcTenths = min(100, grpcTenths+1)
			continue
		}
		grpcTenths = max(0, grpcTenths-10)
		require.Equal(t, grpcTenths > 50, grpc.failAttempt(0, policies.Errored))
		require.Equal(t, awsTokens >= 5, aws.failAttempt(0, policies.Errored))
		if awsTokens >= 5 && i%4 == 0 { // The retry succeeds, so its cost is refunded.
			aws.Acquire()
			aws.Observe(0, policies.AttemptResult{Outcome: policies.Succeeded, PreviousOutcome: policies.Errored})
		} else if awsTokens >= 5 {
			awsTokens -= 5
		}
	}
}
