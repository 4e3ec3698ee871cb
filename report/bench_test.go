package report

import (
	"fmt"
	"io"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/qsim/report/internal/reporttest"
	"example.com/qsim/study"
	"example.com/qsim/study/experiment"
)

// BenchmarkTinyRun measures the whole cost of a run of ten requests in a sweep on one core, with its checkpoint.
func BenchmarkTinyRun(b *testing.B) {
	for _, stepCount := range []int{1, 200} {
		b.Run(fmt.Sprintf("steps=%d", stepCount), func(b *testing.B) {
			text := fmt.Sprintf(`duration = "100ms"
resolution = "%dus"
replications = %d
client.web = { target = "api", rate = 90 }
service.api.work = { kind = "exponential", mean = "10ms" }`, 100_000/stepCount, b.N)
			skipCommit := func() error {
				b.StopTimer()
				return errAborted
			}
			analysis := hookedAnalysis{Analysis: newRunAnalysis(b, text), afterRun: skipCommit}
			config := OutputConfig{Directory: b.TempDir(), Formats: []Format{CSV}}
			b.ReportAllocs()
			b.ResetTimer()
			_, err := Write(b.Context(), analysis, config, study.Options{Jobs: 1})
			require.ErrorIs(b, err, errAborted)
		})
	}
}

// BenchmarkDrawing measures each default output of a small experiment, from its runs to its bytes.
func BenchmarkDrawing(b *testing.B) {
	analysis := newRunAnalysis(b, reporttest.NearCapacityTOML)
	var runs []experiment.Run
	analysis.results = reporttest.RunPlan(b, analysis.Plan(), func(run experiment.Run) { runs = append(runs, run) })
	for _, format := range []Format{SVG, HTML, Markdown} {
		b.Run(string(format), func(b *testing.B) {
			for b.Loop() {
				outputs := listOutputs(analysis, OutputConfig{Formats: []Format{format}})
				for _, run := range runs {
					require.NoError(b, outputs.observeRun(run))
				}
				for _, file := range outputs.files {
					require.NoError(b, file.Write(io.Discard))
				}
			}
		})
	}
}
