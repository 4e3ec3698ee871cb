package live

import (
	"fmt"
	"math"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/models"
	"example.com/qsim/models/metrics"
	"example.com/qsim/sim"
	"example.com/qsim/study/experiment"
)

// The clients and servers use each protocol over in-memory pipes, under a fake clock. They draw the simulator's
// random numbers, so every cell of every timeline step must be equal, for built-in and custom policies alike.
func TestGuardsDecideAsTheSimulatorDoes(t *testing.T) {
	loaded, err := experiment.Load("testdata/decisions.toml", experiment.WithRegistry(newCustomRegistry()))
	require.NoError(t, err)
	plan, err := loaded.Plan()
	require.NoError(t, err)
	var baseline *metrics.Result
	for _, point := range plan.Points {
		runSpec, err := point.BuildSpec()
		require.NoError(t, err)
		seed := sim.Seed{Experiment: point.Seed, Replication: 1}
		expected, err := models.Run(t.Context(), runSpec, seed, models.Options{})
		require.NoError(t, err)
		if point.Variant == experiment.Baseline {
			baseline = expected
		} else if point.Variant != "no_deadline" { // It must have no effect, because no policy reads the deadline.
			require.NotEmpty(t, listDifferences(baseline, expected), "%s has no effect, so it tests nothing", point)
		}
		for name, protocol := range Protocols {
			t.Run(point.Variant+"/"+name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					config := Config{Protocol: protocol, network: &inMemoryNetwork{}}
					config.validateSpec(runSpec, func(path, message, _ string) { t.Error(path, message) })
					actual, lag, err := config.runReplication(t.Context(), runSpec, seed)
					require.NoError(t, err)
					assert.Empty(t, lag.describe())
					assert.Empty(t, listDifferences(expected, actual))
				})
			})
		}
	}
}

// listDifferences describes each cell of the timeline that differs.
func listDifferences(expected, actual *metrics.Result) (differences []string) {
	const tolerance = 1e-4 // grpc-timeout rounds a deadline up to a microsecond.
	for stepIndex, step := range expected.Timeline {
		for scopeIndex, expectedRow := range step.Rows {
			actualRow := actual.Timeline[stepIndex].Rows[scopeIndex]
			for column := range metrics.ColumnCount {
				expectedCell, actualCell := expectedRow[column], actualRow[column]
				isOneMissing := math.IsNaN(expectedCell) != math.IsNaN(actualCell)
				if isOneMissing || math.Abs(expectedCell-actualCell) > tolerance*max(1, expectedCell) {
					differences = append(differences, fmt.Sprintf("%v %s.%s: expected %.5g, got %.5g",
						step.From, expected.Scopes[scopeIndex].Name, column, expectedCell, actualCell))
				}
			}
		}
	}
	return differences
}
