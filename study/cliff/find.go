package cliff

import (
	"context"

	"example.com/qsim/study/experiment"
	"example.com/qsim/study/runner"
)

// Find searches for the cliff of any point, such as one from [experiment.Point.With]. event names the trigger, or is
// empty for a load spike. If progress is not nil, it receives each increment of progress as a fraction of this search.
// If point has no load, event cannot be its trigger or a run reaches a limit, the error is a diag.Diagnostics.
func Find(
	ctx context.Context, pool *runner.Pool, point *experiment.Point, event string, progress func(increment float64),
) (*Cliff, error) {
	if diagnostics := validatePoint(point, event); len(diagnostics) > 0 {
		return nil, diagnostics
	}
	r := newLoadRunner(point, event, pool, progress)
	cliff := &Cliff{Point: point, Unit: r.unit, ConfiguredLoad: r.configuredLoad, Horizon: r.horizon()}

	collapse := newCollapseSearch(r)
	if err := collapse.runUntilDone(ctx, collapse.selectNextLoads); err != nil {
		return nil, err
	}
	for _, scopeIndex := range r.monitoredScopes {
		cliff.Scopes = append(cliff.Scopes, collapse.classifyScope(scopeIndex))
	}
	worstIndex := findWorstResult(cliff.Scopes)
	worstScopeIndex := r.monitoredScopes[worstIndex]
	cliff.ScopeResult = cliff.Scopes[worstIndex]
	cliff.Outage = collapse.diagnoseOutage(worstScopeIndex, cliff.Behavior)

	// A recovery search needs a healthy load to start from, and either a collapse load to spike above or an event.
	hasEvent := r.triggerEvent != nil
	canMeasureRecovery := hasEvent
	if cliff.Collapse != nil {
		canMeasureRecovery = cliff.Collapse.Low > 0
	}
	if canMeasureRecovery {
		recovery := newRecoverySearch(r, worstScopeIndex, cliff.ScopeResult)
		if err := recovery.runUntilDone(ctx, recovery.selectNextLoads); err != nil {
			return nil, err
		}
		cliff.Recovery = recovery.computeThreshold()
		cliff.Falling = recovery.summarizeTrials(recovery.criterion)
		if cliff.Outage == nil || hasEvent && cliff.HasHysteresis() {
			cliff.Outage = recovery.diagnoseOutage()
		}
	}
	cliff.RunCount = r.runCount
	return cliff, nil
}

// findWorstResult returns the index of the result with the worst Behavior. The total, at index 0, wins a tie.
// Among clients that collapse, the one with the lowest collapse load wins.
func findWorstResult(results []*ScopeResult) (worstIndex int) {
	for i, result := range results {
		worst := results[worstIndex]
		isWorse := result.Behavior > worst.Behavior
		if worstIndex > 0 && result.Behavior == Collapses && worst.Behavior == Collapses {
			isWorse = result.Collapse.Value < worst.Collapse.Value
		}
		if isWorse {
			worstIndex = i
		}
	}
	return worstIndex
}
