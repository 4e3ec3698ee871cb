package cli

import (
	"github.com/spf13/cobra"

	"example.com/qsim/report"
	"example.com/qsim/study"
)

func newRunCommand(env environment) *cobra.Command {
	flags := newSimulationFlags(env)
	command := &cobra.Command{
		Use:   "run FILE",
		Short: "Run an experiment, and write its tables and figures",
		Long: `Run an experiment file, or a built-in experiment by name.

Results are written to results/NAME, or to a subdirectory of it with --set or --variant.
After an interruption, repeat the command to resume from the finished runs.`,
		Example: `  qsim run 9k-vs-1k
  qsim run my-service.toml --formats csv,png --out review
  qsim run retry-storm --variant baseline --set service.api.queue.order=lifo`,
		RunE: func(command *cobra.Command, args []string) error {
			inv, err := flags.prepareInvocation(command, args[0], planRunAnalysis)
			if err != nil {
				return err
			}
			return inv.runAnalysis()
		},
	}
	flags.register(command)
	flags.registerShard(command)
	const stdinUsage = "read the experiment from standard input, as if it were the content of FILE"
	command.Flags().BoolVar(&flags.fromStdin, "stdin", false, stdinUsage)
	return command
}

func planRunAnalysis(experiment *study.Experiment) (report.Analysis, error) {
	plan, err := experiment.Plan()
	if err != nil {
		return nil, err
	}
	return report.NewRunAnalysis(plan), nil
}
