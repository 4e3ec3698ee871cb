package policies

import "time"

// deadlineFilter rejects attempts whose response would arrive too late. Dropping only those that have already expired
// is rarely enough: an overloaded FIFO queue then converges to a state in which each attempt starts just before
// its deadline. minBudget leaves time to finish.
type deadlineFilter struct {
	enabled   bool
	minBudget time.Duration
}

func newDeadlineFilter(config QueueConfig) deadlineFilter {
	filter := deadlineFilter{enabled: config.DropsExpired()}
	if config.MinBudget != nil {
		filter.minBudget = *config.MinBudget
	}
	return filter
}

func (f deadlineFilter) isExpired(now, deadline time.Duration) bool {
	return f.enabled && deadline-now <= f.minBudget
}
