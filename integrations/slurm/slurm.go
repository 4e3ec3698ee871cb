// Package slurm submits a sweep to a Slurm cluster, as a job array of shards and a job that merges them.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"example.com/qsim/diag"
	"example.com/qsim/study/experiment"
)

// Config says how to run a plan on the cluster. Every node must see the same files at the same absolute paths.
type Config struct {
	// ExperimentPath is the path from which the plan was loaded. The jobs resolve input files against its directory.
	ExperimentPath string
	// OutputDirectory receives the merged results. Its [WorkDirectory] receives the shards and the logs.
	OutputDirectory string
	// Program is the path of qsim on the nodes. If it is empty, the jobs use the current executable.
	Program string
	// MaxShardCount is the size of the job array, unless the plan has fewer runs. It must be positive.
	MaxShardCount int
	// CPUsPerTask is the number of processors to request for each job. Zero keeps the default of sbatch.
	CPUsPerTask int
	// RunFlags are added to the qsim run command of each shard.
	RunFlags []string
	// SbatchOptions are added to both calls of sbatch. They cannot include --array or --wrap.
	SbatchOptions []string
	// Warn, if not nil, is called if the current executable is a temporary file of 'go run'.
	Warn func(message string)
}

// Submission is the pair of jobs that runs one plan.
type Submission struct{ params scriptParams }

// WorkDirectory returns the directory for the shards and the logs of the results in outputDirectory.
func WorkDirectory(outputDirectory string) string { return filepath.Join(outputDirectory, "slurm") }

// reservedOptionPattern matches the options of sbatch that would conflict with those of the script.
var reservedOptionPattern = regexp.MustCompile(`^(-a|--array(=|$)|--wrap(=|$))`)

// NewSubmission returns the jobs that run plan. It creates no file. If config has a reserved sbatch option, or an
// OutputDirectory that Slurm cannot write logs to, the error is a [diag.Diagnostics].
func NewSubmission(plan *experiment.Plan, config Config) (*Submission, error) {
	if i := slices.IndexFunc(config.SbatchOptions, reservedOptionPattern.MatchString); i >= 0 {
		return nil, diag.Diagnostics{{
			File:    config.SbatchOptions[i],
			Message: "this sbatch option is reserved by qsim",
			Hint:    "omit it, and use --shards to set the size of the array",
		}}
	}
	program, err := resolveProgram(config)
	if err != nil {
		return nil, err
	}
	experimentPath, err := filepath.Abs(filepath.Join(filepath.Dir(config.ExperimentPath), plan.Source.File))
	if err != nil {
		return nil, err
	}
	outputDirectory, err := filepath.Abs(config.OutputDirectory)
	if err != nil {
		return nil, err
	}
	if strings.Contains(filepath.ToSlash(outputDirectory), `\`) {
		return nil, diag.Diagnostics{{
			File:    outputDirectory,
			Message: "contains a backslash, which Slurm removes from the path of a log file",
			Hint:    "choose another directory with --out",
		}}
	}
	sbatchOptions := config.SbatchOptions
	if config.CPUsPerTask > 0 {
		sbatchOptions = append([]string{"--cpus-per-task=" + strconv.Itoa(config.CPUsPerTask)}, sbatchOptions...)
	}
	return &Submission{params: scriptParams{
		Program:         program,
		JobName:         "qsim-" + plan.Name,
		ExperimentPath:  experimentPath,
		ExperimentText:  plan.Source.Text,
		ShardCount:      min(config.MaxShardCount, plan.RunCount()),
		OutputDirectory: outputDirectory,
		WorkDirectory:   WorkDirectory(outputDirectory),
		RunFlags:        config.RunFlags,
		SbatchOptions:   sbatchOptions,
	}}, nil
}

// resolveProgram returns config.Program, or the path of the current executable if that is empty.
func resolveProgram(config Config) (string, error) {
	if config.Program != "" {
		return config.Program, nil
	}
	program, err := os.Executable()
	if strings.Contains(program, "go-build") && config.Warn != nil {
		config.Warn("warning: the executable of 'go run' is temporary, so the nodes may not find it; " +
			"use 'go install', or specify --program")
	}
	return program, err
}

// Script returns the POSIX shell script that submits the jobs. It contains the text of the experiment, so editing the
// file does not affect queued jobs. Every path, flag and option reaches qsim or sbatch literally.
func (s *Submission) Script() string { return s.params.renderScript() }

// CheckSbatch returns an error if sbatch is not on PATH.
func CheckSbatch() error {
	if _, err := exec.LookPath("sbatch"); err != nil {
		return errors.New("sbatch is not on PATH; run this on the cluster's login node, or add --print to see the script")
	}
	return nil
}

// Submit runs the script, which prints the IDs of the jobs to stdout. It does not wait for the jobs.
func (s *Submission) Submit(ctx context.Context, stdout, stderr io.Writer) error {
	shell := exec.CommandContext(ctx, "sh")
	shell.Stdin = strings.NewReader(s.Script())
	shell.Stdout = stdout
	shell.Stderr = stderr
	if err := shell.Run(); err != nil {
		return fmt.Errorf("sbatch failed: %w", err)
	}
	return nil
}
