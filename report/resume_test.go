package report

import (
	"context"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/study"
)

// assertMatchesUninterruptedRun checks that directory has the files that a single run of the experiment text writes.
func assertMatchesUninterruptedRun(t *testing.T, directory, text string) {
	t.Helper()
	expectedDirectory := t.TempDir()
	writeRun(t, expectedDirectory, text, CSV)
	assert.Equal(t, readFiles(t, expectedDirectory), readFiles(t, directory))
}

// A kill, a full disk or a power failure can truncate each table at any byte, and can leave zeros after it.
func TestWriteResumesFromTruncatedTables(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	resumedCount := 0
	for trial := range 12 {
		directory := t.TempDir()
		writeCheckpoint(t, directory, sweepTOML)
		for _, table := range []string{"summary.csv", "timeline.csv"} {
			editFile(t, filepath.Join(directory, ".qsim-unfinished", table), func(data []byte) []byte {
				length := random.IntN(len(data))
				if trial < 4 { // These trials truncate the last cell.
					length = len(data) - trial
				}
				zeroCount := trial % 2 * random.IntN(len(data))
				return append(data[:length], make([]byte, zeroCount)...)
			})
		}
		resumedCount += strings.Count(writeRun(t, directory, sweepTOML, CSV), "Resuming after")
		assertMatchesUninterruptedRun(t, directory, sweepTOML)
	}
	assert.Greater(t, resumedCount, 6)
}

func TestWriteResumesAfterCancellation(t *testing.T) {
	config := OutputConfig{Directory: t.TempDir(), Formats: []Format{CSV}}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	finishedCount := 0
	cancelAfterFifthRun := func(float64) {
		finishedCount++
		if finishedCount == 5 {
			cancel()
		}
	}
	_, err := Write(ctx, newRunAnalysis(t, sweepTOML), config, study.Options{Jobs: 1, Progress: cancelAfterFifthRun})
	require.ErrorIs(t, err, context.Canceled)
	assert.Equal(t, "Resuming after 5 of 12 runs.\n", writeRun(t, config.Directory, sweepTOML, CSV))
	assertMatchesUninterruptedRun(t, config.Directory, sweepTOML)
}

func TestWriteResumesOnlyWithSameFingerprint(t *testing.T) {
	const presentation = "# a comment\ntitle = \"New\"\ncheck.c = { metric = \"total.goodput\", min = 1 }\n"
	for addition, expectedMessage := range map[string]string{
		presentation: "Resuming after 12 of 12",
		"seed = 2\n": "Discarding the checkpoint",
	} {
		directory := t.TempDir()
		writeCheckpoint(t, directory, sweepTOML)
		assert.Contains(t, writeRun(t, directory, addition+sweepTOML, CSV), expectedMessage)
		assertMatchesUninterruptedRun(t, directory, addition+sweepTOML)
	}
}

func TestWriteResumesSearchOnlyWithSameCheck(t *testing.T) {
	newText := func(limit string) string {
		return `duration = "1s"
resolution = "1s"
replications = 1
client.web = { target = "api", rate = 100, arrivals = "constant" }
service.api.work = "1ms"
search.s = { vary = "load", from = 1, to = 4, check = "c" }
check.c = { metric = "total.offered", max = ` + limit + " }"
	}
	for limit, expectsResume := range map[string]bool{"200": true, "300": false} {
		directory := t.TempDir()
		writeCheckpoint(t, directory, newText("200"))
		log := writeRun(t, directory, newText(limit), CSV)
		assert.Equal(t, expectsResume, strings.Contains(log, `Resuming after the search "s"`), log)
		assertMatchesUninterruptedRun(t, directory, newText(limit))
	}
}

func TestCheckOutputKeepsCheckpointOfOtherExperiment(t *testing.T) {
	config := OutputConfig{Directory: t.TempDir(), Formats: []Format{CSV}}
	writeCheckpoint(t, config.Directory, sweepTOML)
	require.NoError(t, CheckOutput(newRunAnalysis(t, mixedTOML), config))
	assert.Contains(t, writeRun(t, config.Directory, sweepTOML, CSV), "Resuming after 12 of 12")
}
