package experiments_test

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/experiments"
	"example.com/qsim/report"
	"example.com/qsim/study"
	"example.com/qsim/study/results"
)

func parseExperiment(tb testing.TB, name string) *study.Experiment {
	tb.Helper()
	source, ok := experiments.Read(name)
	require.True(tb, ok, "no built-in experiment %q", name)
	experiment, err := study.Parse(name+".toml", source)
	require.NoError(tb, err)
	return experiment
}

func TestExperimentsPassChecksAndMatchCommittedTables(t *testing.T) {
	require.NotEmpty(t, experiments.Names())
	for _, name := range experiments.Names() {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			plan, err := parseExperiment(t, name).Plan()
			require.NoError(t, err)
			assert.Empty(t, plan.Warnings)
			assert.NotEmpty(t, plan.Description)

			outputDirectory := t.TempDir()
			analysis := report.NewRunAnalysis(plan)
			output := report.OutputConfig{Directory: outputDirectory, Formats: []report.Format{report.CSV}}
			_, err = report.Write(t.Context(), analysis, output, study.Options{})
			require.NoError(t, err)

			checkResults := analysis.Results().CheckResults
			require.NotEmpty(t, checkResults)
			for _, result := range checkResults {
				assert.Equal(t, results.Passed, result.Status, "%s: %s", result.CheckName, result.Detail)
			}
			for _, fileName := range []string{"summary.csv", "timeline.csv"} {
				actual, err := os.ReadFile(filepath.Join(outputDirectory, fileName))
				require.NoError(t, err)
				expected, err := os.ReadFile(filepath.Join("..", "results", name, fileName))
				require.NoError(t, err)
				if !bytes.Equal(expected, actual) { // assert.Equal would print both tables in full.
					t.Errorf("results/%s/%s is out of date; run: go generate ./experiments", name, fileName)
				}
			}
		})
	}
}

func TestGalleryShowsEveryExperiment(t *testing.T) {
	gallery, err := os.ReadFile(filepath.Join("..", "docs", "gallery.md"))
	require.NoError(t, err)
	for _, name := range experiments.Names() {
		assert.Contains(t, string(gallery), "](../results/"+name+"/")
	}
}
