package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"example.com/qsim/policies"
	"example.com/qsim/report"
)

func newReportCommand(env environment) *cobra.Command {
	var flags outputFlags
	var revisedFile string
	command := &cobra.Command{
		Use:   "report DIR",
		Short: "Render stored results again",
		Long: `Render the figures and pages of a results directory again, and evaluate its checks, without simulating.

It reads only the directory's tables and manifest. Without --formats, it writes the default formats
and those that the directory already contains.`,
		Example: `  qsim report results/my-service --formats pdf
  qsim report results/my-service --with my-service.toml`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) != 1 {
				return fmt.Errorf("expected one results directory; got %d arguments", len(args))
			}
			return nil
		},
		ValidArgsFunction: completeDirectories,
		RunE: func(command *cobra.Command, args []string) error {
			inv, err := flags.newInvocation(command)
			if err != nil {
				return err
			}
			stored, err := openResults(args[0], revisedFile, env.registry)
			if err != nil {
				return err
			}
			return inv.renderStored(stored)
		},
	}
	flags.register(command, nil)
	const withUsage = "take the title, description, checks and figures from this `FILE`"
	command.Flags().StringVar(&revisedFile, "with", "", withUsage)
	return command
}

// openResults opens the results in directory. If revisedFile is not empty, their title, description, checks and
// figures come from that experiment. Both may name policy kinds that registry lacks, because rendering runs no policy.
func openResults(directory, revisedFile string, registry *policies.Registry) (*report.StoredResults, error) {
	stored, err := report.OpenResults(directory, registry)
	if err != nil || revisedFile == "" {
		return stored, err
	}
	revised, err := loadExperiment(revisedFile, registry.WithPlaceholders())
	if err != nil {
		return nil, err
	}
	if err := stored.ReplacePresentation(revised); err != nil {
		return nil, err
	}
	return stored, nil
}
