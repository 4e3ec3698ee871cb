package cli

import (
	"strings"

	"github.com/spf13/cobra"

	"example.com/qsim/diag"
	"example.com/qsim/experiments"
)

const defaultExperiment = "retry-storm"

// newNewCommand returns "qsim new".
func newNewCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "new [NAME]",
		Short: "Print a built-in experiment to use as a template",
		Long:  "Print the built-in experiment NAME, to use as a template. The default is " + defaultExperiment + ".",
		Example: `  qsim new > my-service.toml
  qsim new 9k-vs-1k > my-fleet.toml`,
		Args:      cobra.MaximumNArgs(1),
		ValidArgs: experiments.Names(),
		RunE:      printBuiltInExperiment,
	}
}

func printBuiltInExperiment(command *cobra.Command, args []string) error {
	name := defaultExperiment
	if len(args) > 0 {
		name = strings.TrimSuffix(args[0], ".toml")
	}
	text, found := experiments.Read(name)
	if !found {
		return diag.NewError(name, "no such built-in experiment", diag.Suggest(name, experiments.Names()))
	}
	_, err := command.OutOrStdout().Write(text)
	return err
}
