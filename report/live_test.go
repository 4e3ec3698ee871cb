package report

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/report/internal/reporttest"
	"example.com/qsim/study"
	"example.com/qsim/study/agreement"
	"example.com/qsim/study/experiment"
)

// The live runs are simulated with 20 ms of work instead of 10 ms, so their latency is 100% higher.
func TestLiveAnalysisWritesBothSidesAndTheirGap(t *testing.T) {
	const text = `duration = "60s"
replications = 1
client.web = { target = "api", rate = 25, arrivals = "constant" }
service.api.work = `
	plan := reporttest.NewPlan(t, text+`"10ms"`)
	runLive := func(context.Context, *study.Results) (liveRuns []agreement.LiveRun, err error) {
		reporttest.RunPlan(t, reporttest.NewPlan(t, text+`"20ms"`), func(run experiment.Run) {
			run.Point = plan.Points[0]
			liveRuns = append(liveRuns, agreement.LiveRun{Run: run})
		})
		return liveRuns, nil
	}
	analysis := NewLiveAnalysis(&study.Plan{Plan: plan}, LiveConfig{Protocol: "HTTP", Run: runLive})
	config := OutputConfig{Directory: t.TempDir(), Formats: []Format{CSV, SVG, HTML}}
	fileNames, err := Write(t.Context(), analysis, config, study.Options{})
	require.NoError(t, err)
	assert.Equal(t, []string{"comparison.csv", "live.csv", "live.svg", "summary.csv", "manifest.json"}, fileNames)

	files := readFiles(t, config.Directory)
	assert.Equal(t, "0.01", readCell(t, files["summary.csv"], 1, "latency_mean_s"))
	assert.Equal(t, "0.02", readCell(t, files["live.csv"], 1, "latency_mean_s"))
	assert.Equal(t, "1.0000", readCell(t, files["comparison.csv"], 2, "gap"))
	assert.Regexp(t, `10 ms → 20 ms +\+100.0%`, analysis.Summary())

	_, err = OpenResults(config.Directory, nil)
	assert.ErrorContains(t, err, "contains the results of 'qsim live', which cannot be rendered again")
}
