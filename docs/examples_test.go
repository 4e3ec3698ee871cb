package docs

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	// The Go examples import these packages. Importing them here makes go test discard
	// its cached result when they change, which it cannot infer from a subprocess.
	_ "example.com/qsim/cmd/qsim/cli"
	_ "example.com/qsim/policies/grpcguard"
	_ "example.com/qsim/policies/httpguard"
	"example.com/qsim/study"
)

// A block that sets duration starts an experiment. Any other block extends the previous one on its page.
func TestTOMLExamplesRunAndPassTheirChecks(t *testing.T) {
	exampleCount := 0
	for _, page := range readAllPages(t) {
		text := ""
		for _, block := range page.findCodeBlocks("toml") {
			if block.excerptOf != "" {
				continue // It may need a custom policy, so the file's own module runs it.
			}
			if strings.Contains(block.text, "duration = ") {
				text = ""
			}
			text += block.text
			exampleCount++
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(page.path), block.firstLine), func(t *testing.T) {
				experiment, err := study.Parse(page.path, []byte(text))
				require.NoError(t, err)
				plan, err := experiment.Plan()
				require.NoError(t, err)
				assert.Empty(t, plan.Warnings)
				results, err := plan.Run(t.Context(), study.Options{})
				require.NoError(t, err)
				assert.False(t, results.HasFailedCheck(), "%v", results.CheckResults)
			})
		}
	}
	assert.Positive(t, exampleCount)
}

// Each Go block is a complete source file. The blocks are compiled in a separate module, as a user's code is, so they
// cannot import internal packages.
func TestGoExamplesCompile(t *testing.T) {
	moduleDirectory := t.TempDir()
	exampleCount := 0
	for _, page := range readAllPages(t) {
		pagePath, err := filepath.Abs(page.path)
		require.NoError(t, err)
		for _, block := range page.findCodeBlocks("go") {
			exampleCount++
			packageDirectory := filepath.Join(moduleDirectory, "example"+strconv.Itoa(exampleCount))
			require.NoError(t, os.Mkdir(packageDirectory, 0o777))
			// The line directive makes a compiler error point into the page.
			source := fmt.Sprintf("//line %s:%d\n%s", pagePath, block.firstLine, block.text)
			require.NoError(t, os.WriteFile(filepath.Join(packageDirectory, "example.go"), []byte(source), 0o666))
		}
	}
	require.Positive(t, exampleCount)

	// A workspace resolves imports with qsim's own go.mod and go.sum, so nothing is downloaded.
	qsimDirectory, err := filepath.Abs(repositoryRoot)
	require.NoError(t, err)
	runGo(t, moduleDirectory, "mod", "init", "example.org/manual")
	runGo(t, moduleDirectory, "work", "init", ".", qsimDirectory, filepath.Join(qsimDirectory, "examples/custom-policy"))
	// -export compiles the packages without linking them, which would take seconds for each.
	compiledPackages := runGo(t, moduleDirectory, "list", "-export", "./...")
	assert.Len(t, strings.Fields(compiledPackages), exampleCount)
}

func TestExcerptsMatchTheirFiles(t *testing.T) {
	excerptCount := 0
	for _, page := range readAllPages(t) {
		for _, block := range slices.Concat(page.findCodeBlocks("go"), page.findCodeBlocks("toml")) {
			if block.excerptOf == "" {
				continue
			}
			excerptCount++
			file := readText(t, filepath.Join(repositoryRoot, block.excerptOf))
			assert.Contains(t, file, block.text, "%s:%d", page.path, block.firstLine)
		}
	}
	assert.Positive(t, excerptCount)
}

// runGo runs the go command offline in directory, and returns its output. It fails the test if the command fails.
func runGo(t *testing.T, directory string, args ...string) string {
	t.Helper()
	command := exec.CommandContext(t.Context(), "go", args...)
	command.Dir = directory
	command.Env = append(command.Environ(), "GOPROXY=off", "GOWORK=")
	output, err := command.CombinedOutput()
	require.NoError(t, err, "go %s:\n%s", strings.Join(args, " "), output)
	return string(output)
}
