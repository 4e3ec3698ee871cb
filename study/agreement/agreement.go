// Package agreement compares the live runs of a plan with its simulated runs.
package agreement

import (
	"slices"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/results"
)

// ComparedColumns lists the columns that are compared for each client.
var ComparedColumns = []metrics.Column{metrics.Goodput, metrics.LatencyP50, metrics.LatencyP99}

// LiveRun is a run on live servers.
type LiveRun struct {
	experiment.Run
	// HostOverload describes how the host failed to sustain the load. It is empty if the run is valid.
	HostOverload string
}

// LiveResults holds the live runs of a plan, and their comparison with the simulated runs.
type LiveResults struct {
	// Results has the estimates and the check results of the live runs.
	*results.Results
	Runs []LiveRun
	// Comparisons is ordered by point, then by window, then by client, and then as ComparedColumns.
	Comparisons []Comparison
}

// HasHostOverload reports whether the host was overloaded during any run.
func (r *LiveResults) HasHostOverload() bool {
	return slices.ContainsFunc(r.Runs, func(run LiveRun) bool { return run.HostOverload != "" })
}

// Compare evaluates the checks on liveRuns, and compares them with simulated. liveRuns must have one run for each
// simulated run, in the same order. If the host was overloaded during any run of a point, every comparison of that
// point has the status HostOverloaded.
func Compare(simulated *results.Results, liveRuns []LiveRun) *LiveResults {
	live := &LiveResults{Results: results.New(simulated.Plan), Runs: liveRuns}
	overloadedPoints := map[*experiment.Point]bool{}
	for _, run := range liveRuns {
		live.AddRun(run.Run)
		if run.HostOverload != "" {
			overloadedPoints[run.Point] = true
		}
	}
	live.EvaluateChecks()

	for _, point := range simulated.Points {
		comparer := pointComparer{
			point:            point,
			simulated:        simulated,
			live:             live.Results,
			capacity:         estimateCapacity(point),
			isHostOverloaded: overloadedPoints[point],
		}
		live.Comparisons = append(live.Comparisons, comparer.compareClients()...)
	}
	return live
}
