package docs

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// buildQsim builds the command and returns the path of the executable. It turns off profile-guided optimization, which
// would recompile every dependency.
func buildQsim(t *testing.T) string {
	t.Helper()
	executable := filepath.Join(t.TempDir(), "qsim.exe") // Windows requires the suffix, and other systems ignore it
	runGo(t, repositoryRoot, "build", "-pgo=off", "-buildvcs=false", "-o", executable, "./cmd/qsim")
	return executable
}

// runQsim runs executable in directory, and returns its standard output. It fails the test unless the exit status is
// expectedStatus.
func runQsim(t *testing.T, executable, directory string, expectedStatus int, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), executable, args...)
	command.Dir = directory
	command.Stderr = &stderr
	stdout, err := command.Output()
	require.Equal(t, expectedStatus, command.ProcessState.ExitCode(), "qsim %v: %v\n%s", args, err, &stderr)
	return string(stdout)
}

// assertQuotesOutput asserts that every line of quote is in output.
func assertQuotesOutput(t *testing.T, quote codeBlock, output string) {
	t.Helper()
	for line := range strings.Lines(quote.text) {
		assert.Contains(t, output, line)
	}
}

func TestQuotedCommandsMatchActualBehavior(t *testing.T) {
	executable := buildQsim(t)
	readme := readPage(t, readmePath)

	t.Run("the first command of the README exits with 0 and writes only ignored files", func(t *testing.T) {
		firstLine, _, _ := strings.Cut(readme.findCodeBlocks("sh")[0].text, "\n")
		commandLine, _, _ := strings.Cut(firstLine, "#")
		args, usesGoRun := strings.CutPrefix(commandLine, "go run ./cmd/qsim ")
		require.True(t, usesGoRun, "%q must work without installing qsim", commandLine)

		directory := t.TempDir()
		output := runQsim(t, executable, directory, 0, strings.Fields(args)...)
		assertQuotesOutput(t, readme.findCodeBlocks("text")[0], output)

		ignoredPatterns := strings.Fields(readText(t, filepath.Join(repositoryRoot, ".gitignore")))
		entries, err := os.ReadDir(directory)
		require.NoError(t, err)
		require.NotEmpty(t, entries)
		for _, entry := range entries {
			assert.Contains(t, ignoredPatterns, "/"+entry.Name()+"/")
		}
	})

	// Rendering the committed results prints the same text as qsim cliff retry-storm, without repeating the search.
	t.Run("the quoted output of cliff is current", func(t *testing.T) {
		output := runQsim(t, executable, repositoryRoot, 1, "report", "results/retry-storm/cliff", "--out", t.TempDir())
		assertQuotesOutput(t, readme.findCodeBlocks("text")[1], output)
		assertQuotesOutput(t, readPage(t, "cliff.md").findCodeBlocks("text")[0], output)
	})
}
