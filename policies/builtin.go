package policies

// NewRegistry returns a Registry that holds the built-in kinds.
func NewRegistry() *Registry {
	r := &Registry{}

	r.RegisterThrottle(Adaptive, AdaptiveThrottleConfig{})
	r.RegisterThrottle(Pace, PaceConfig{})

	r.RegisterBudget(RatioBudget, RatioBudgetConfig{})
	r.RegisterBudget(TokenBudget, TokenBudgetConfig{})
	r.RegisterBudget(GRPCBudget, GRPCBudgetConfig{})

	r.RegisterLimit(Fixed, fixedLimit{})
	r.RegisterLimit(AIMD, aimdLimit{})
	r.RegisterLimit(Vegas, vegasLimit{})
	r.RegisterLimit(Gradient, gradientLimit{})

	return r
}
