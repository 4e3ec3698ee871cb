package report

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"example.com/qsim/report/internal/reporttest"
	"example.com/qsim/study"
	"example.com/qsim/study/runner"
)

// mixedTOML has an open-loop and a closed-loop client, an event and two variants.
const mixedTOML = `duration = "4s"
replications = 3
client.web.target = "api"
client.web.rate = 80
client.web.timeout = "100ms"
client.web.retry = { attempts = 2, backoff = "10ms", jitter = "full" }
client.batch = { target = "api", users = 3, think = "10ms" }
service.api.work = { kind = "exponential", mean = "10ms" }
event.spike = { at = "1s", for = "1s", ramp = "500ms", set.client.web.rate = 300 }
variant.short.service.api.queue.limit = 2
`

// sweepTOML has 12 runs, and a variant whose name needs quoting in CSV.
const sweepTOML = `duration = "1s"
resolution = "250ms"
replications = 3
client.web = { target = "api", rate = 80, timeout = "100ms" }
service.api.work = { kind = "exponential", mean = "10ms" }
variant."short, \"safe\"".service.api.queue.limit = 2
sweep.load = [1, 2]
`

var errAborted = errors.New("aborted by the test")

// hookedAnalysis calls afterRun between the run and the commit, and fails with its error.
type hookedAnalysis struct {
	Analysis
	afterRun func() error
}

func (a hookedAnalysis) run(ctx context.Context, shard *runner.Shard, options study.Options) error {
	if err := a.Analysis.run(ctx, shard, options); err != nil {
		return err
	}
	return a.afterRun()
}

func newRunAnalysis(t testing.TB, text string) *RunAnalysis {
	t.Helper()
	return NewRunAnalysis(&study.Plan{Plan: reporttest.NewPlan(t, text)})
}

// newLoggedConfig returns a config for directory, and a log that receives its messages, one on each line.
func newLoggedConfig(directory string, formats ...Format) (OutputConfig, *strings.Builder) {
	log := &strings.Builder{}
	addLine := func(message string) { log.WriteString(message + "\n") }
	return OutputConfig{Directory: directory, Formats: formats, Info: addLine, Warn: addLine}, log
}

// writeRun writes the results of the experiment text to directory, and returns the messages that were logged.
func writeRun(t *testing.T, directory, text string, formats ...Format) string {
	t.Helper()
	config, log := newLoggedConfig(directory, formats...)
	_, err := Write(t.Context(), newRunAnalysis(t, text), config, study.Options{})
	require.NoError(t, err)
	require.NotContains(t, log.String(), "repeat the command to resume")
	return log.String()
}

// writeCheckpoint is like writeRun for CSV, but fails just before the commit, and so leaves a complete checkpoint.
func writeCheckpoint(t *testing.T, directory, text string) {
	t.Helper()
	config, log := newLoggedConfig(directory, CSV)
	analysis := hookedAnalysis{Analysis: newRunAnalysis(t, text), afterRun: func() error { return errAborted }}
	_, err := Write(t.Context(), analysis, config, study.Options{})
	require.ErrorIs(t, err, errAborted)
	require.Contains(t, log.String(), "repeat the command to resume")
}

// readFiles returns the content of each file in directory, by name. It fails the test if there is a subdirectory.
func readFiles(t *testing.T, directory string) map[string][]byte {
	t.Helper()
	entries, err := os.ReadDir(directory)
	require.NoError(t, err)
	files := map[string][]byte{}
	for _, entry := range entries {
		files[entry.Name()], err = os.ReadFile(filepath.Join(directory, entry.Name()))
		require.NoError(t, err)
	}
	return files
}

// editFile replaces the content of the file at path with the result of edit.
func editFile(t *testing.T, path string, edit func([]byte) []byte) {
	t.Helper()
	data, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(path, edit(data), 0o600))
}

// readCell returns the cell of the CSV table in the named column. The header is at rowIndex 0.
func readCell(t *testing.T, table []byte, rowIndex int, column string) string {
	t.Helper()
	records, err := csv.NewReader(bytes.NewReader(table)).ReadAll()
	require.NoError(t, err)
	require.Contains(t, records[0], column)
	return records[rowIndex][slices.Index(records[0], column)]
}
