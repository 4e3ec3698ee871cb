package fit

import (
	"context"
	"math"

	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/runner"
)

// A scenario is replicated until it has about targetRequestCount requests in all, or maxReplicationCount runs.
const (
	targetRequestCount  = 100_000
	maxReplicationCount = 9
)

// planPoint plans the experiment that m prints, so that the goodness of fit applies to the printed, rounded values.
// It removes a timeout that is only a guess, because the measured clients did not have it.
func (m *Model) planPoint() (*experiment.Point, error) {
	parsed, err := experiment.Parse("fitted.toml", []byte(m.TOML()))
	if err != nil {
		return nil, err
	}
	plan, err := parsed.Plan()
	if err != nil {
		return nil, err
	}
	overrides := []experiment.Override{experiment.Set("seed", 0)}
	if m.timeout.isGuess() {
		overrides = append(overrides, experiment.Remove(clientPath+".timeout"))
	}
	return plan.Points[0].With(overrides...)
}

// scenario is a point under a measured load.
type scenario struct {
	point *experiment.Point
	// phases replaces the system of point, for a load that no setting can express.
	phases []spec.Phase
	// windows holds the time ranges to measure. The run ends with the last one.
	windows []spec.Window
	// requestCount is the approximate number of requests in one run.
	requestCount int
}

// simulateScenarios runs scenarios as one batch. For each scenario, it returns one row per window, which holds the
// medians of the client's metrics over the replications.
func simulateScenarios(ctx context.Context, pool *runner.Pool, scenarios ...scenario) ([][]metrics.Row, error) {
	var jobs []runner.Job
	for _, s := range scenarios {
		duration := s.windows[len(s.windows)-1].To
		runSpec := &spec.Spec{Duration: duration, Resolution: duration, Windows: s.windows, Phases: s.phases}
		for replication := range s.replicationCount() {
			jobs = append(jobs, runner.Job{Point: s.point, Replication: replication, Spec: runSpec})
		}
	}
	runs, err := pool.Collect(ctx, jobs)
	if err != nil {
		return nil, err
	}
	rowsByScenario := make([][]metrics.Row, len(scenarios))
	for i, s := range scenarios {
		for windowIndex := range s.windows {
			rowsByScenario[i] = append(rowsByScenario[i], computeMedianRow(runs[:s.replicationCount()], windowIndex))
		}
		runs = runs[s.replicationCount():]
	}
	return rowsByScenario, nil
}

func (s *scenario) replicationCount() int {
	return max(1, min(maxReplicationCount, targetRequestCount/max(1, s.requestCount)))
}

// computeMedianRow returns the median over runs of each of the client's metrics in one window, ignoring NaN.
func computeMedianRow(runs []experiment.Run, windowIndex int) metrics.Row {
	const clientScopeIndex = 0
	var medians metrics.Row
	for column := range medians {
		medians[column] = collectSample(runs, func(run experiment.Run) (float64, bool) {
			value := run.Windows[windowIndex].Rows[clientScopeIndex][column]
			return value, !math.IsNaN(value)
		}).median()
	}
	return medians
}
