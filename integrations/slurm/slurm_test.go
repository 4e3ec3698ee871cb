package slurm_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/diag"
	"example.com/qsim/integrations/slurm"
	"example.com/qsim/study/experiment"
)

func newThreeRunPlan(t *testing.T) *experiment.Plan {
	t.Helper()
	parsed, err := experiment.Parse("sweep.toml", []byte(`duration = "1s"
replications = 3
client.web = { target = "api", rate = 10 }
service.api.work = "10ms"`))
	require.NoError(t, err)
	plan, err := parsed.Plan()
	require.NoError(t, err)
	return plan
}

func TestNewSubmissionLimitsArrayToRunCountAndMakesPathsAbsolute(t *testing.T) {
	submission, err := slurm.NewSubmission(newThreeRunPlan(t), slurm.Config{
		ExperimentPath:  filepath.Join("inputs", "sweep.toml"),
		OutputDirectory: "out",
		Program:         "qsim",
		MaxShardCount:   16,
		CPUsPerTask:     4,
	})
	require.NoError(t, err)
	workingDirectory, err := filepath.Abs(".")
	require.NoError(t, err)
	script := submission.Script()
	assert.Contains(t, script, "--array=0-2)")
	assert.Contains(t, script, "--cpus-per-task=4")
	assert.Contains(t, script, filepath.Join(workingDirectory, "inputs", "sweep.toml"))
	assert.Contains(t, script, filepath.Join(workingDirectory, "out", "slurm"))
}

func TestNewSubmissionRejectsReservedSbatchOptions(t *testing.T) {
	for _, option := range []string{"-a", "-a0-9", "--array", "--array=0-9", "--wrap=true"} {
		config := slurm.Config{Program: "qsim", MaxShardCount: 1, SbatchOptions: []string{"--time=2", option}}
		_, err := slurm.NewSubmission(newThreeRunPlan(t), config)
		var diagnostics diag.Diagnostics
		require.ErrorAs(t, err, &diagnostics, option)
		assert.Equal(t, option, diagnostics[0].File)
	}
}
