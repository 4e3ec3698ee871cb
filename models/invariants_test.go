package models_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/qsim/models"
	"example.com/qsim/models/metrics"
	"example.com/qsim/sim"
	"example.com/qsim/study"
)

func TestRandomExperimentsEndEveryRequestOnceAndLeakNothing(t *testing.T) {
	t.Parallel()
	for seed := range uint64(300) {
		text := generateExperiment(seed)
		experiment, err := study.Parse("x.toml", []byte(text))
		require.NoError(t, err)
		plan, err := experiment.Plan()
		require.NoError(t, err, "seed %d\n%s", seed, text)
		runSpec, err := plan.Points[0].BuildSpec()
		require.NoError(t, err)

		result, leakCounts := models.RunAndCountLeaks(runSpec, sim.Seed{})
		for resource, count := range leakCounts {
			require.Zero(t, count, "seed %d: leaked %s\n%s", seed, resource, text)
		}
		for i, scope := range result.Scopes {
			require.Empty(t, findViolations(result, i), "seed %d, %s\n%s", seed, scope.Name, text)
		}
	}
}

// findViolations returns the invariants that the rows of one scope violate. An empty cell, NaN, violates none.
func findViolations(result *metrics.Result, scopeIndex int) (violations []string) {
	for _, window := range result.Windows {
		row := &window.Rows[scopeIndex]
		for column := range metrics.ColumnCount {
			if row[column] < 0 || math.IsInf(row[column], 0) {
				violations = append(violations, column.String()+" is finite and not negative")
			}
			if column.Unit() == metrics.Ratio && row[column] > 1+1e-9 {
				violations = append(violations, column.String()+" is at most 1")
			}
		}
		isCaller := result.Scopes[scopeIndex].Role == metrics.CallerRole
		if isCaller && row[metrics.Requests] != row.EndedCount()+row[metrics.Unfinished] {
			violations = append(violations, "every request ends once")
		}
	}
	wholeRun := result.Windows[0]
	if wholeRun.Rows[scopeIndex][metrics.Unfinished] > 0 {
		violations = append(violations, "no request is left open")
	}
	return violations
}
