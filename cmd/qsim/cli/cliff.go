package cli

import (
	"github.com/spf13/cobra"

	"example.com/qsim/report"
	"example.com/qsim/study"
	"example.com/qsim/study/cliff"
)

type cliffFlags struct {
	simulationFlags
	// event names the event that triggers the collapse. It is empty for a load spike.
	event string
}

func newCliffCommand(env environment) *cobra.Command {
	flags := cliffFlags{simulationFlags: newSimulationFlags(env)}
	command := &cobra.Command{
		Use:   "cliff FILE",
		Short: "Find the load at which each variant collapses, and the load at which it recovers",
		Long: `Find the load at which each variant collapses, the lower load at which it recovers,
and the cause of the collapse. The file's events, sweep and checks are ignored.

Results are written to results/NAME/cliff. The exit status is 1 if the baseline collapses or backlogs.
If --variant excludes the baseline, it is 1 if any selected variant does.`,
		Example: `  qsim cliff retry-storm
  qsim cliff my-service.toml --variant baseline
  qsim cliff cache-loss --event flush`,
		RunE: func(command *cobra.Command, args []string) error {
			inv, err := flags.prepareInvocation(command, args[0], flags.planAnalysis)
			if err != nil {
				return err
			}
			return inv.runAnalysis()
		},
	}
	flags.register(command)
	flags.registerShard(command)
	const eventUsage = "trigger the collapse with the file's event of this `NAME`, instead of a load spike"
	command.Flags().StringVar(&flags.event, "event", "", eventUsage)
	return command
}

func (f *cliffFlags) planAnalysis(experiment *study.Experiment) (report.Analysis, error) {
	plan, err := cliff.NewPlan(experiment.Experiment, f.event)
	if err != nil {
		return nil, err
	}
	return report.NewCliffAnalysis(plan), nil
}
