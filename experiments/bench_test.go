package experiments_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/qsim/experiments"
	"example.com/qsim/study"
)

// BenchmarkRun times one replication of each experiment through the Go API, on one core.
// Its CPU profile is cmd/qsim/default.pgo.
func BenchmarkRun(b *testing.B) {
	for _, name := range experiments.Names() {
		b.Run(name, func(b *testing.B) {
			experiment := parseExperiment(b, name)
			experiment.Set("replications", "1")
			plan, err := experiment.Plan()
			require.NoError(b, err)
			for b.Loop() {
				_, err := plan.Run(b.Context(), study.Options{Jobs: 1})
				require.NoError(b, err)
			}
		})
	}
}
