package store

import (
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// stageFiles opens the directory at path for an experiment, and stages a file for each entry of contentsByName.
func stageFiles(t *testing.T, path, experimentName string, contentsByName map[string]string) *outputDirectory {
	t.Helper()
	m := &manifest{Program: programName, Command: Command{Name: DefaultCommand}, ExperimentName: experimentName}
	directory, err := openOutputDirectory(Destination{Path: path, Formats: []string{"svg"}}, m, nil)
	require.NoError(t, err)
	for name, content := range contentsByName {
		require.NoError(t, directory.stageFile(name, func(out io.Writer) error {
			_, err := io.WriteString(out, content)
			return err
		}))
	}
	return directory
}

func assertFileContents(t *testing.T, directoryPath string, expectedByName map[string]string) {
	t.Helper()
	for name, expected := range expectedByName {
		actual, err := os.ReadFile(filepath.Join(directoryPath, name))
		require.NoError(t, err)
		assert.Equal(t, expected, string(actual), name)
	}
}

func TestCommitIsCompletedAfterKillAtAnyStep(t *testing.T) {
	const moveCount = 6 // Two old files and their manifest move out, and as many move in.
	for completedCount := range moveCount + 1 {
		path := t.TempDir()
		first := stageFiles(t, path, "first", map[string]string{"a.svg": "old a", "b.svg": "old b"})
		require.NoError(t, first.commit())
		require.NoError(t, first.close())

		second := stageFiles(t, path, "second", map[string]string{"a.svg": "new a", "c.svg": "new c"})
		require.NoError(t, second.writeJournal())
		moves, err := second.readJournal()
		require.NoError(t, err)
		require.Len(t, moves, moveCount)
		require.NoError(t, second.applyMoves(moves[:completedCount]))
		// A killed process releases its lock and descriptors, but cleans nothing up.
		require.NoError(t, second.lock.Close())
		require.NoError(t, second.root.Close())

		recovered, err := openResultDirectory(path)
		require.NoError(t, err)
		assert.Equal(t, []string{"a.svg", "c.svg"}, recovered.Files, "after %d moves", completedCount)
		assertFileContents(t, path, map[string]string{
			"a.svg":                "new a",
			"c.svg":                "new c",
			"replaced/first/a.svg": "old a",
			"replaced/first/b.svg": "old b",
		})
		assert.NoDirExists(t, filepath.Join(path, stagingDirectory))
	}
}

// The keys of the journal are a stored format: a newer qsim must complete the commit of an older one.
func TestRecoverCommitReadsStoredJournalKeys(t *testing.T) {
	path := t.TempDir()
	require.NoError(t, os.Mkdir(filepath.Join(path, ".qsim-unfinished"), 0o700))
	for name, content := range map[string]string{
		"a.svg":                    "old a",
		".qsim-unfinished/a.svg":   "new a",
		".qsim-unfinished/journal": `[{"From":".qsim-unfinished/a.svg","To":"a.svg","Replaces":true}]`,
	} {
		require.NoError(t, os.WriteFile(filepath.Join(path, name), []byte(content), 0o600))
	}
	require.NoError(t, recoverCommit(path))
	assertFileContents(t, path, map[string]string{"a.svg": "new a"})
}

func TestStageFileRejectsNonLocalAndReservedNames(t *testing.T) {
	directory := stageFiles(t, t.TempDir(), "x", nil)
	for _, name := range []string{"../a.svg", "/a.svg", `..\a.svg`, "sub/a.svg", "..", lockFile, manifestFile} {
		require.ErrorContains(t, directory.stageFile(name, nil), "is invalid or already in use", name)
	}
	require.NoError(t, directory.close())
}
