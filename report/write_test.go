package report

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/report/internal/reporttest"
	"example.com/qsim/study"
)

func TestWriteOutputIsIndependentOfJobCount(t *testing.T) {
	writeWithJobs := func(jobCount int) map[string][]byte {
		config := OutputConfig{Directory: t.TempDir(), Formats: []Format{CSV, SVG, PNG, PDF}}
		analysis := newRunAnalysis(t, mixedTOML+"sweep.load = [1, 2]")
		_, err := Write(t.Context(), analysis, config, study.Options{Jobs: jobCount})
		require.NoError(t, err)
		return readFiles(t, config.Directory)
	}
	expected := writeWithJobs(1)
	actual := writeWithJobs(7)
	require.Len(t, expected, 3+3*3, "two tables and the manifest, and three figures in three formats")
	for name := range expected {
		assert.True(t, bytes.Equal(expected[name], actual[name]), name)
	}
}

func TestWriteDistinguishesNoDataFromZero(t *testing.T) {
	analysis := newRunAnalysis(t, `duration = "10s"
client.web = { target = "api", rate = 3, arrivals = "constant" }
service.api.work = "1h"
sweep.client.web.timeout = ["250ms"]`)
	config := OutputConfig{Directory: t.TempDir(), Formats: []Format{CSV, SVG}}
	_, err := Write(t.Context(), analysis, config, study.Options{})
	require.NoError(t, err)

	files := readFiles(t, config.Directory)
	for column, expected := range map[string]string{
		"variant": "baseline", "client.web.timeout": "0.25", "replication": "1", "window": "all", "scope": "client.web",
		"requests": "30", "succeeded": "0", "goodput": "0", "success_ratio": "0",
		"latency_p99_s": "", "elapsed_mean_s": "0.25", "tasks_up": "",
	} {
		assert.Equal(t, expected, readCell(t, files["summary.csv"], 1, column), column)
	}
	assert.Equal(t, "0.05", readCell(t, files["timeline.csv"], 4, "time_s"))
	assert.Contains(t, analysis.Summary(), "n/a")
}

func TestWriteEscapesUserTextInTablesAndFigures(t *testing.T) {
	const title = `</text><script>alert("x")</script> & 日本`
	directory := t.TempDir()
	writeRun(t, directory, "title = '"+title+"'\n"+mixedTOML+`variant."=1+1".load = 2`, CSV, SVG, PDF)
	files := readFiles(t, directory)
	const rowsPerVariant = 3 * 4 // replications × scopes
	assert.Equal(t, "'=1+1", readCell(t, files["summary.csv"], 2*rowsPerVariant+1, "variant"))
	assert.Contains(t, reporttest.ParseSVGTexts(t, files["time.svg"]), title)
}

func TestWriteGivesEachFigureSafeAndUniqueName(t *testing.T) {
	analysis := newRunAnalysis(t, reporttest.DeterministicTOML+`figure."/up".y = "total.goodput"
figure.TIME.y = "total.goodput"`)
	config := OutputConfig{Directory: t.TempDir(), Formats: []Format{PDF, PNG, Markdown}}
	fileNames, err := Write(t.Context(), analysis, config, study.Options{})
	require.NoError(t, err)
	// The custom figure TIME replaces the default figure time. ce1d2440 is the CRC-32 of "/up".
	expected := []string{"TIME.pdf", "TIME.png", "report.md", "up-ce1d2440.pdf", "up-ce1d2440.png", "manifest.json"}
	assert.Equal(t, expected, fileNames)
	assert.Contains(t, string(readFiles(t, config.Directory)["report.md"]), "![TIME.png](TIME.png)")

	usedNames := map[string]bool{}
	for _, c := range [][2]string{{"time", "time"}, {"time", "time-2"}, {"Time", "Time-3"}} {
		assert.Equal(t, c[1], reserveBaseName(c[0], usedNames))
	}
}

func TestWriteShowsCustomFiguresInHTMLWithoutFigureFormat(t *testing.T) {
	text := reporttest.DeterministicTOML + `figure.custom = { y = "total.goodput", title = "Custom title" }`
	htmlOnly := t.TempDir()
	withFigures := t.TempDir()
	writeRun(t, htmlOnly, text, HTML)
	writeRun(t, withFigures, text, HTML, SVG)
	html := string(readFiles(t, htmlOnly)["report.html"])
	assert.Contains(t, html, "<h2>Custom title</h2>")
	assert.Equal(t, string(readFiles(t, withFigures)["report.html"]), html)
}

func TestCommitRemovesStaleFiles(t *testing.T) {
	directory := t.TempDir()
	listManifestFiles := func() []string {
		var manifest struct{ Files []string }
		files := readFiles(t, directory)
		require.NoError(t, json.Unmarshal(files["manifest.json"], &manifest))
		require.Len(t, files, len(manifest.Files)+2, "only the manifest and notes.txt may be unlisted")
		return manifest.Files
	}
	require.NoError(t, os.WriteFile(filepath.Join(directory, "notes.txt"), nil, 0o600))
	writeRun(t, directory, mixedTOML, CSV)
	writeRun(t, directory, mixedTOML, SVG)
	assert.Equal(t, []string{"difference.svg", "summary.csv", "time.svg", "timeline.csv"}, listManifestFiles())
	writeRun(t, directory, "seed = 2\n"+mixedTOML, CSV)
	assert.Equal(t, []string{"summary.csv", "timeline.csv"}, listManifestFiles())
}

func TestCommitLogsRemovedFiles(t *testing.T) {
	directory := t.TempDir()
	writeRun(t, directory, sweepTOML, SVG)
	assert.Empty(t, writeRun(t, directory, "title = \"Same runs\"\n"+sweepTOML, CSV))
	log := writeRun(t, directory, "seed = 2\n"+sweepTOML, CSV)
	assert.Regexp(t, `Replaced the results .*\nRemoved stale files from .*sweep.svg`, log)
}

func TestCommitBacksUpModifiedFile(t *testing.T) {
	directory := t.TempDir()
	writeRun(t, directory, sweepTOML, CSV)
	require.NoError(t, os.WriteFile(filepath.Join(directory, "summary.csv"), []byte("my notes"), 0o600))
	assert.Regexp(t, `Moved modified files to .*: summary.csv`, writeRun(t, directory, sweepTOML, CSV))
	expected := map[string][]byte{"summary.csv": []byte("my notes")}
	assert.Equal(t, expected, readFiles(t, filepath.Join(directory, "replaced", "x")))
}

func TestWriteKeepsPreviousResultsWhenCanceled(t *testing.T) {
	config := OutputConfig{Directory: t.TempDir(), Formats: []Format{CSV}}
	writeRun(t, config.Directory, "seed = 2\n"+mixedTOML, CSV)
	expected := readFiles(t, config.Directory)

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := Write(ctx, newRunAnalysis(t, mixedTOML), config, study.Options{})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, expected, readFiles(t, config.Directory))
}

func TestWriteRejectsFilesThatNoManifestLists(t *testing.T) {
	for _, name := range []string{"summary.csv", "manifest.json"} {
		config := OutputConfig{Directory: t.TempDir(), Formats: []Format{CSV}}
		require.NoError(t, os.WriteFile(filepath.Join(config.Directory, name), []byte("{}"), 0o600))
		analysis := newRunAnalysis(t, mixedTOML)
		require.ErrorContains(t, CheckOutput(analysis, config), name+": would be overwritten")
		_, err := Write(t.Context(), analysis, config, study.Options{})
		assert.ErrorContains(t, err, name+": would be overwritten")
	}
}

func TestWriteRejectsLockedDirectory(t *testing.T) {
	config := OutputConfig{Directory: t.TempDir(), Formats: []Format{CSV}}
	writeSecond := func() error {
		_, err := Write(t.Context(), newRunAnalysis(t, mixedTOML), config, study.Options{})
		require.ErrorContains(t, err, "is locked by another qsim process")
		assert.FileExists(t, filepath.Join(config.Directory, ".qsim-unfinished", "summary.csv"))
		return nil
	}
	first := hookedAnalysis{Analysis: newRunAnalysis(t, mixedTOML), afterRun: writeSecond}
	_, err := Write(t.Context(), first, config, study.Options{})
	require.NoError(t, err)
}

func TestManifestRecordsUnsweptValues(t *testing.T) {
	directory := t.TempDir()
	writeRun(t, directory, "sweep.client.web.rate = [10, 20]\n"+sweepTOML, CSV)
	assert.Contains(t, string(readFiles(t, directory)["manifest.json"]), `"rate": 80,`)
}
