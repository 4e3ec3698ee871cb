// Package search finds the values of a setting at which a check changes between passing and failing.
package search

import (
	"context"

	"example.com/qsim/study/experiment"
	"example.com/qsim/study/runner"
)

// Result is the outcome of one search for one variant.
type Result struct {
	Search  *experiment.Search
	Variant string
	// Segments cover the range in increasing order. Consecutive segments have different outcomes.
	Segments []Segment
}

// Segment is a range of values over which the check had the same outcome.
type Segment struct {
	From, To experiment.Value
	Passes   bool
	// LacksRequests is true if the check failed only because a run had no request to measure.
	LacksRequests bool
}

// Boundary is a pair of adjacent values, Low and High, at which the check has different outcomes.
type Boundary struct {
	Low, High experiment.Value
	// Value is the one of Low and High at which the check passes.
	Value experiment.Value
}

// Boundaries lists the changes of outcome in increasing order, except those next to a segment that lacks requests.
func (r *Result) Boundaries() []Boundary {
	var boundaries []Boundary
	for i, above := range r.Segments[1:] {
		below := r.Segments[i]
		if above.LacksRequests || below.LacksRequests {
			continue
		}
		boundary := Boundary{Low: below.To, High: above.From, Value: below.To}
		if above.Passes {
			boundary.Value = above.From
		}
		boundaries = append(boundaries, boundary)
	}
	return boundaries
}

// Run performs each of plan.Searches for each of its variants: it scans the range, and bisects every change of
// outcome. Results are loaded from and saved to store, which may be nil. A result that store leaves to another shard
// has no Segments.
func Run(ctx context.Context, pool *runner.Pool, plan *experiment.Plan, store runner.Store) ([]Result, error) {
	var all []Result
	for _, search := range plan.Searches {
		configHash := hashConfig(plan, search)
		for _, variant := range search.Variants {
			result := Result{Search: search, Variant: variant}
			key := runner.CacheKey{Index: len(all), Search: search.Name, ConfigHash: configHash, Variant: variant}
			compute := func() error { return result.findSegments(ctx, pool, plan) }
			if err := runner.LoadOrCompute(store, key, resultJSON{Result: &result}, compute); err != nil {
				return nil, err
			}
			all = append(all, result)
		}
	}
	return all, nil
}
