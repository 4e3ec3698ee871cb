// Package outage decides whether a run collapsed or built a backlog, and describes the state of the system if it did.
//
// The rule for each depends on what the caller knows. A cliff search knows the peak goodput and looks only at the
// end of a run ([IsTrialCollapsed], [AreTrialsCollapsed], [IsTrialBacklogged]). [Diagnose] has one run and looks at
// its whole timeline. [ClassifyReplications] compares the replications of a point with each other, and
// [IsWindowBacklogged] has only their means. All of the rules and their thresholds are in rules.go.
package outage

import (
	"math"

	"example.com/qsim/models/metrics"
)

// Thresholds of the collapse rules.
const (
	// collapseFactor is the factor by which goodput must fall short of its reference, in every rule.
	collapseFactor = 2

	// Diagnose averages the timeline over at most diagnosisBlockCount blocks of steps. It reports consecutive
	// collapsed blocks if they have minOutageRequests requests and cover 1/outageLengthDivisor of the run.
	diagnosisBlockCount = 40
	minOutageRequests   = 10
	outageLengthDivisor = 10

	// replicationNoiseDeviations is how far a replication must be below the best one, in standard deviations of the
	// difference between two Poisson counts.
	replicationNoiseDeviations = 5
)

// Thresholds of the backlog rules, on the growth in the number of unfinished requests.
const (
	// backlogNoiseDeviations applies to both rules. It is in standard deviations of a Poisson count of requests.
	backlogNoiseDeviations = 2

	// trialBacklogDivisor makes the threshold of a trial 5% of its requests.
	trialBacklogDivisor = 20

	// The threshold of a window is 2% of its requests, and at least 10.
	windowBacklogFraction = 0.02
	minWindowBacklog      = 10
	// minMisleadingSuccessRatio is the success ratio above which a window looks healthy despite its backlog.
	minMisleadingSuccessRatio = 0.5
)

// IsTrialCollapsed is the collapse rule for one run of a cliff search. It reports whether goodput is less than half
// of both load and peakGoodput, or whether there is load but no load ever yielded goodput.
// All three are in requests per second.
func IsTrialCollapsed(goodput, load, peakGoodput float64) bool {
	return goodput < min(load, peakGoodput)/collapseFactor || peakGoodput == 0 && load > 0
}

// AreTrialsCollapsed is the collapse rule for several runs at a load so low that each has too few requests to be
// classified alone. It reports whether successCount, summed over the runs, is less than half of expectedCount by
// more than the sampling noise.
func AreTrialsCollapsed(successCount, expectedCount float64) bool {
	return successCount < expectedCount/collapseFactor-math.Sqrt(expectedCount)
}

// isBlockHealthy is the collapse rule of Diagnose, negated, for one block of steps. The block is healthy if the scope
// is idle, or if its goodput exceeds half of either its offered load or referenceGoodput, which is called only if
// it is needed.
func isBlockHealthy(block []metrics.Interval, scopeIndex int, referenceGoodput func() float64) bool {
	goodput := AverageColumn(block, scopeIndex, metrics.Goodput)
	offered := AverageColumn(block, scopeIndex, metrics.Offered)
	isIdle := offered+AverageColumn(block, scopeIndex, metrics.Unfinished) == 0
	return isIdle || goodput > offered/collapseFactor || goodput > referenceGoodput()/collapseFactor
}

// isReplicationCollapsed is the collapse rule of ClassifyReplications. It reports whether totals has less than half of
// the successes of best, by more than the sampling noise. It must also have less than half of the successes per
// attempt, so that lighter traffic is not a collapse.
func isReplicationCollapsed(totals, best intervalTotals) bool {
	noise := replicationNoiseDeviations * math.Sqrt(best.successCount+totals.successCount)
	return best.successCount-totals.successCount > noise &&
		collapseFactor*totals.successCount < best.successCount &&
		collapseFactor*totals.successCount*best.attemptCount < best.successCount*totals.attemptCount
}

// isBestReplicationCollapsed reports whether even the best replication had less than half of idealGoodput.
func isBestReplicationCollapsed(best intervalTotals, idealGoodput float64) bool {
	return collapseFactor*best.successCount < idealGoodput*(best.To-best.From).Seconds()
}

// IsTrialBacklogged is the backlog rule for one run of a cliff search. It reports whether, over an interval in which
// requestCount requests started, unfinishedGrowth exceeds both 5% of them and the sampling noise.
func IsTrialBacklogged(unfinishedGrowth, requestCount float64) bool {
	return unfinishedGrowth > max(requestCount/trialBacklogDivisor, backlogNoiseDeviations*math.Sqrt(requestCount))
}

// IsWindowBacklogged is the backlog rule for a window of a client, given the mean of each column over replications.
// It reports whether so many more requests started than ended that the success ratio, which counts only those that
// ended, is misleadingly high.
func IsWindowBacklogged(columnMean func(metrics.Column) float64) bool {
	requestCount := columnMean(metrics.Requests)
	unfinishedGrowth := requestCount
	outcomes := []metrics.Column{metrics.Succeeded, metrics.TimedOut, metrics.Rejected, metrics.Errored, metrics.Throttled}
	for _, outcome := range outcomes {
		unfinishedGrowth -= columnMean(outcome)
	}
	threshold := max(minWindowBacklog, windowBacklogFraction*requestCount, backlogNoiseDeviations*math.Sqrt(requestCount))
	return unfinishedGrowth > threshold && columnMean(metrics.SuccessRatio) > minMisleadingSuccessRatio
}
