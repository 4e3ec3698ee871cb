package report

import (
	"context"

	"example.com/qsim/report/internal/store"
	"example.com/qsim/study"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/runner"
)

// Analysis is the work of one command: what it runs, what it stores and which files it derives from the results.
// Locking, resuming, sharding, merging and rendering again follow from these, and are the same for every analysis.
//
// An Analysis holds the results of its last successful [Write] or [StoredResults.Render]. Summary, FailureSummary and
// Failed must not be called before that, or after writing only a shard.
type Analysis interface {
	// Plan returns the plan of the experiment that is analyzed.
	Plan() *experiment.Plan
	// ProgressLabel names the work for a progress indicator, as in "12 runs". shard is nil for all of the work.
	ProgressLabel(shard *runner.Shard) string
	// Summary returns the results as text for a terminal.
	Summary() string
	// FailureSummary returns only the lines that say why Failed is true, or "" if it is false.
	FailureSummary() string
	// Failed reports whether the results are a failure, such as a failed check or a collapsing baseline.
	Failed() bool

	// command identifies the analysis in the manifest and in the name of the default directory.
	command() store.Command
	// contents says which data the store keeps.
	contents() store.Contents
	// addOutputs adds the files that are derived from the results to outputs.
	addOutputs(outputs *outputSet)
	// run performs the analysis, or the given shard of it, and keeps the results.
	run(ctx context.Context, shard *runner.Shard, options study.Options) error
}

// analysisPlanner recreates a stored analysis from its experiment and its command.
type analysisPlanner func(*study.Experiment, store.Command) (Analysis, error)

// plannersByCommand has an entry for each command whose stored results can be merged and rendered again.
var plannersByCommand = map[string]analysisPlanner{
	runCommand:   planRunAnalysis,
	cliffCommand: planCliffAnalysis,
}
