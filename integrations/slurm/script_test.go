package slurm

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// Each stub records its arguments and its standard input. The sbatch stub then runs the job as array task 1.
const (
	sbatchStub = `#!/bin/sh
printf '%s\n' "$@" >> sbatch.args
cat > job
SLURM_ARRAY_TASK_ID=1 sh job </dev/null >&2 && echo '42;cluster'
`
	qsimStub = `#!/bin/sh
printf '%s\0' "$@" > "$1.args"
cat > "$1.input"
`
)

func TestScriptPassesEveryArgumentLiterally(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the script requires a POSIX shell")
	}
	// If the shell interprets any part of this text, it changes the text or creates the file "injected".
	const specialText = "a b\t\u00a0'c\"$(touch injected)`touch injected`;*\\\n" +
		"__END_JOB\n__END_EXPERIMENT\ntouch injected\n"
	directory := t.TempDir()
	params := scriptParams{
		Program:         filepath.Join(directory, "my qsim"),
		JobName:         specialText,
		ExperimentPath:  "/" + specialText,
		ExperimentText:  specialText,
		ShardCount:      3,
		OutputDirectory: specialText,
		WorkDirectory:   filepath.Join(directory, "50% $(touch injected) *"),
		RunFlags:        []string{"--set=" + specialText},
		SbatchOptions:   []string{"--comment=" + specialText},
	}
	require.NoError(t, os.WriteFile(filepath.Join(directory, "sbatch"), []byte(sbatchStub), 0o700))
	require.NoError(t, os.WriteFile(params.Program, []byte(qsimStub), 0o700))
	shardDirectory := filepath.Join(params.WorkDirectory, "shard-1-of-3")
	require.NoError(t, os.MkdirAll(shardDirectory, 0o700))

	shell := exec.Command("sh")
	shell.Dir = directory
	shell.Env = []string{"PATH=" + directory + ":" + os.Getenv("PATH")}
	shell.Stdin = strings.NewReader(params.renderScript())
	output, err := shell.CombinedOutput()
	require.NoError(t, err, "%s", output)

	readFile := func(name string) string {
		content, err := os.ReadFile(filepath.Join(directory, name))
		require.NoError(t, err)
		return string(content)
	}
	expectedRunArgs := []string{
		"run", params.ExperimentPath, "--stdin", "--set=" + specialText,
		"--jobs", "1", "--shard", "1/3", "--out", shardDirectory, "",
	}
	assert.Equal(t, expectedRunArgs, strings.Split(readFile("run.args"), "\x00"))
	assert.Equal(t, specialText, readFile("run.input"))
	expectedMergeArgs := []string{"merge", shardDirectory, "--out", specialText, ""}
	assert.Equal(t, expectedMergeArgs, strings.Split(readFile("merge.args"), "\x00"))
	sbatchArgs := readFile("sbatch.args")
	assert.Contains(t, sbatchArgs, "--comment="+specialText+"\n--array=0-2\n")
	assert.Contains(t, sbatchArgs, "--comment="+specialText+"\n--dependency=afterok:42\n")
	assert.Contains(t, sbatchArgs, "/50%% $(touch injected) */merge.log\n")
	assert.NoFileExists(t, filepath.Join(directory, "injected"))
}
