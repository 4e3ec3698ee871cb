package cli

import (
	"fmt"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"example.com/qsim/experiments"
	"example.com/qsim/internal/config"
)

func newListCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "list",
		Short:             "List the built-in experiments",
		Example:           "  qsim list",
		Args:              cobra.NoArgs,
		ValidArgsFunction: cobra.NoFileCompletions,
		RunE:              listExperiments,
	}
}

// listExperiments prints the name and the title of each built-in experiment.
func listExperiments(command *cobra.Command, _ []string) error {
	table := tabwriter.NewWriter(command.OutOrStdout(), 0, 0, 2, ' ', 0)
	for _, name := range experiments.Names() {
		text, _ := experiments.Read(name)
		root, _ := config.Parse(name, text) // The tests of package experiments parse every built-in file.
		if _, err := fmt.Fprintf(table, "%s\t%s\n", name, root.At("title").Text); err != nil {
			return err
		}
	}
	return table.Flush()
}
