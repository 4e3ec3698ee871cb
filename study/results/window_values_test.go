package results_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/internal/studytest"
)

// The total is stored only if there is more than one client, so both layouts are tested.
func TestValuesMatchRowsOfRuns(t *testing.T) {
	for _, secondClient := range []string{"", `client.batch = { target = "api", rate = 20 }`} {
		results := studytest.MustRun(t, studytest.MinimalTOML+"window.late.from = '5s'\n"+secondClient)
		point := results.Points[0]
		for replicationIndex, result := range results.Replications(point) {
			for _, window := range result.Windows {
				for scopeIndex, scope := range result.Scopes {
					var actual metrics.Row
					for column := range metrics.ColumnCount {
						metric := experiment.Metric{Scope: scope.Name, Column: column}
						actual[column] = results.Values(point, window.Name, metric)[replicationIndex]
					}
					// Rows are compared as text, so that NaN equals NaN.
					require.Equal(t, fmt.Sprint(window.Rows[scopeIndex]), fmt.Sprint(actual))
				}
			}
		}
	}
}
