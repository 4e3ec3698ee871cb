package cli

import (
	"github.com/spf13/cobra"

	"example.com/qsim/report"
)

func newValidateCommand(env environment) *cobra.Command {
	flags := experimentFlags{registry: env.registry}
	command := &cobra.Command{
		Use:   "validate FILE",
		Short: "Validate an experiment, and list what it would run",
		Example: `  qsim validate my-service.toml
  qsim validate retry-storm --set service.api.workers=80`,
		RunE: func(command *cobra.Command, args []string) error {
			plan, err := flags.loadPlan(command, args[0])
			if err != nil {
				return err
			}
			printWarnings(command, plan.Warnings)
			command.Print(report.Outline(plan))
			return nil
		},
	}
	flags.register(command)
	return command
}
