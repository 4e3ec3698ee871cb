package report

import (
	"context"
	"errors"
	"slices"

	"example.com/qsim/report/internal/store"
	"example.com/qsim/study"
	"example.com/qsim/study/runner"
)

// OutputConfig says where results are written, and in which formats.
type OutputConfig struct {
	// Directory is created if it does not exist. Only files that qsim wrote there are replaced.
	Directory string
	Formats   []Format
	// Shard, if not nil, selects one part of the analysis. Only its data is written, and Formats is recorded
	// for the merge.
	Shard *runner.Shard
	// Info receives messages about resumed and replaced results. Warn receives messages about files that are moved,
	// deleted or found to be modified, and about a checkpoint that is left after an error. Either may be nil.
	Info, Warn func(message string)
}

// DefaultDirectory returns the directory in which the command line stores the results of analysis: results/NAME,
// with a subdirectory for any variant filter or override, for a command other than run, and for a trigger event.
func DefaultDirectory(analysis Analysis) string {
	return store.DefaultDirectory(analysis.Plan(), analysis.command())
}

// ShardDirectory returns the directory for one shard of the results that belong in parent.
// Given parent, [OpenShards] finds all such directories.
func ShardDirectory(parent string, shard runner.Shard) string {
	return store.ShardDirectory(parent, shard)
}

// Write runs analysis and commits its files to config.Directory. It returns their names, with the manifest last.
//
// If it fails or ctx is canceled, the previous results in the directory are unchanged, and calling Write again with
// the same experiment resumes after the finished runs. It ignores options.Store.
func Write(ctx context.Context, analysis Analysis, config OutputConfig, options study.Options) ([]string, error) {
	return write(ctx, analysis, config, nil, options)
}

// CheckOutput returns the error that would prevent [Write] from using config.Directory, without running analysis.
func CheckOutput(analysis Analysis, config OutputConfig) error {
	return store.Check(newStoreConfig(analysis, config, listOutputs(analysis, config)))
}

// write is the sequence of every command. If source is not nil, the results are loaded from it instead of simulated.
func write(
	ctx context.Context, analysis Analysis, config OutputConfig, source *store.Source, options study.Options,
) (fileNames []string, err error) {
	outputs := listOutputs(analysis, config)
	storeConfig := newStoreConfig(analysis, config, outputs)
	storeConfig.Source = source
	session, err := store.Open(storeConfig)
	if err != nil {
		return nil, err
	}
	defer func() {
		err = errors.Join(err, session.Close())
		if err != nil && session.IsResumable() && config.Warn != nil {
			config.Warn("The finished runs are kept; repeat the command to resume.")
		}
	}()

	options.Store = session
	// SaveRun rounds each run, so the outputs see the same values as when they are rendered from the tables.
	options.Observers = slices.Concat(options.Observers, []runner.Observer{session.SaveRun, outputs.observeRun})
	if err := analysis.run(ctx, config.Shard, options); err != nil {
		return nil, err
	}
	return session.Commit()
}

// listOutputs returns the outputs of analysis in config.Formats. A shard has none.
func listOutputs(analysis Analysis, config OutputConfig) *outputSet {
	outputs := &outputSet{formats: config.Formats}
	if config.Shard == nil {
		analysis.addOutputs(outputs)
	}
	return outputs
}

func newStoreConfig(analysis Analysis, config OutputConfig, outputs *outputSet) store.Config {
	return store.Config{
		Path:     config.Directory,
		Formats:  toNames(config.Formats),
		Info:     config.Info,
		Warn:     config.Warn,
		Plan:     analysis.Plan(),
		Command:  analysis.command(),
		Shard:    config.Shard,
		Contents: analysis.contents(),
		Outputs:  outputs.files,
	}
}
