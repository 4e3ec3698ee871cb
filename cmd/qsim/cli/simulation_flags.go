package cli

import (
	"cmp"

	"github.com/spf13/cobra"

	"example.com/qsim/report"
	"example.com/qsim/study"
	"example.com/qsim/study/runner"
)

// simulationFlags are the flags of every command that simulates an experiment.
type simulationFlags struct {
	experimentFlags
	outputFlags
	resourceFlags
	// shard is the value of --shard, for the commands that call registerShard.
	shard          string
	setMemoryLimit func(maxBytes int64)
}

func newSimulationFlags(env environment) simulationFlags {
	return simulationFlags{registry: env.registry, setMemoryLimit: env.setMemoryLimit}
}

func (f *simulationFlags) register(command *cobra.Command) {
	f.experimentFlags.register(command)
	f.outputFlags.register(command, report.DefaultFormatNames())
	f.resourceFlags.register(command)
}

func (f *simulationFlags) registerShard(command *cobra.Command) {
	const usage = "run only shard `I/N` of the work, counting I from 0; 'qsim merge' combines the shards"
	command.Flags().StringVar(&f.shard, "shard", "", usage)
}

// analysisPlanner plans the analysis of an experiment. Its error is a diag.Diagnostics.
type analysisPlanner func(*study.Experiment) (report.Analysis, error)

// prepareInvocation validates the flags, loads the experiment called name, plans its analysis and prints the warnings.
// It writes no file.
func (f *simulationFlags) prepareInvocation(
	command *cobra.Command, name string, planAnalysis analysisPlanner,
) (*invocation, error) {
	inv, err := f.newInvocation(command)
	if err != nil {
		return nil, err
	}
	inv.options, err = f.parseOptions()
	if err != nil {
		return nil, err
	}
	experiment, err := f.loadModified(command, name)
	if err != nil {
		return nil, err
	}
	inv.analysis, err = planAnalysis(experiment)
	if err != nil {
		return nil, err
	}
	printWarnings(command, inv.analysis.Plan().Warnings)

	defaultDirectory := report.DefaultDirectory(inv.analysis)
	if command.Flags().Changed("shard") {
		shard, err := runner.ParseShard(f.shard)
		if err != nil {
			return nil, err
		}
		inv.output.Shard = &shard
		defaultDirectory = report.ShardDirectory(defaultDirectory, shard)
	}
	inv.output.Directory = cmp.Or(f.directory, defaultDirectory)
	f.setMemoryLimit(inv.options.MaxMemory)
	return inv, nil
}
