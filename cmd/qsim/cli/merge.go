package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"example.com/qsim/report"
)

func newMergeCommand(env environment) *cobra.Command {
	var flags outputFlags
	command := &cobra.Command{
		Use:   "merge DIR...",
		Short: "Merge shards into the results of one unsharded command",
		Long: `Merge the directories that 'qsim run --shard' or 'qsim cliff --shard' wrote, in any order,
and evaluate the checks.

The files, and the default output directory, are those of the unsharded command. The default formats are those
that the shards were run with. If a DIR contains directories named shard-I-of-N, all of them are merged.`,
		Example: `  qsim merge results/my-service
  qsim merge part0 part1 part2 --out review`,
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return errors.New("expected the directories of the shards; got no arguments")
			}
			return nil
		},
		ValidArgsFunction: completeDirectories,
		RunE: func(command *cobra.Command, directories []string) error {
			inv, err := flags.newInvocation(command)
			if err != nil {
				return err
			}
			shards, err := report.OpenShards(directories, env.registry)
			if err != nil {
				return err
			}
			return inv.renderStored(shards)
		},
	}
	flags.register(command, nil)
	return command
}
