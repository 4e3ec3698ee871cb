package cli

import (
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"example.com/qsim/experiments"
)

var completeDirectories = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)

// completeExperiment completes the first argument with the built-in experiments and the TOML files whose names start
// with prefix. If there are none, the shell falls back to its file name completion.
func completeExperiment(_ *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	var completions []string
	for _, name := range experiments.Names() {
		if strings.HasPrefix(name, prefix) {
			completions = append(completions, name)
		}
	}
	paths, _ := filepath.Glob(prefix + "*.toml") // A malformed pattern matches nothing.
	return append(completions, paths...), cobra.ShellCompDirectiveDefault
}

// registerFlagCompletion completes the flag flagName with the result of listChoices, which receives the positional
// arguments that precede the cursor.
func registerFlagCompletion(command *cobra.Command, flagName string, listChoices func(args []string) []string) {
	complete := func(_ *cobra.Command, args []string, _ string) ([]string, cobra.ShellCompDirective) {
		return listChoices(args), cobra.ShellCompDirectiveNoFileComp
	}
	cobra.CheckErr(command.RegisterFlagCompletionFunc(flagName, complete))
}

// registerFlagChoices completes the flag flagName with a fixed list of choices.
func registerFlagChoices(command *cobra.Command, flagName string, choices []string) {
	registerFlagCompletion(command, flagName, func([]string) []string { return choices })
}
