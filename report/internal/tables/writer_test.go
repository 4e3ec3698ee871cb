package tables

import (
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/qsim/report/internal/reporttest"
	"example.com/qsim/study/experiment"
)

// BenchmarkTables writes the 600 timeline rows of a run with a million requests.
func BenchmarkTables(b *testing.B) {
	plan := reporttest.NewPlan(b, `duration = "10000s"
replications = 1
client.web = { target = "api", rate = 90 }
service.api.work = { kind = "exponential", mean = "10ms" }`)
	var run experiment.Run
	reporttest.RunPlan(b, plan, func(observed experiment.Run) { run = observed })
	writer := NewWriter(io.Discard, timelineSchema, plan)
	for b.Loop() {
		require.NoError(b, writer.WriteRun(run))
	}
}
