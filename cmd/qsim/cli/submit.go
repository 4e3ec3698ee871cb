package cli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"example.com/qsim/diag"
	"example.com/qsim/integrations/slurm"
	"example.com/qsim/report"
	"example.com/qsim/study/runner"
)

func newSubmitCommand(env environment) *cobra.Command {
	command := &cobra.Command{
		Use:   "submit",
		Short: "Run a sweep on a cluster",
		Args: func(*cobra.Command, []string) error {
			return errors.New("expected a scheduler, as in 'qsim submit slurm FILE'")
		},
		Run: func(*cobra.Command, []string) {}, // Cobra calls Args only if the command has a Run function.
	}
	command.AddCommand(newSlurmCommand(env))
	return command
}

type slurmFlags struct {
	simulationFlags
	shardCount  string
	program     string
	printScript bool
}

func newSlurmCommand(env environment) *cobra.Command {
	f := slurmFlags{simulationFlags: newSimulationFlags(env)}
	command := &cobra.Command{
		Use:   "slurm FILE [-- SBATCH-OPTIONS]",
		Short: "Run a sweep as a Slurm job array, and merge its shards",
		Long: `Submit a job array of shards, and a merge job that depends on it. Arguments after -- are passed to sbatch.

The nodes must see qsim, the output directory and any input files at the same paths as this host.
The shards and the logs are written to the subdirectory slurm. --jobs sets the processors per shard.`,
		Example: `  qsim submit slurm my-service.toml --shards 50 -- --partition=batch --time=2:00:00
  qsim submit slurm my-service.toml --print > submit.sh`,
		RunE: func(command *cobra.Command, args []string) error { return f.submitSweep(command, args[0], args[1:]) },
	}
	f.register(command)
	command.Args = func(command *cobra.Command, args []string) error {
		if dashIndex := command.ArgsLenAtDash(); dashIndex >= 0 {
			args = args[:dashIndex]
		}
		return requireOneExperiment(command, args)
	}
	flags := command.Flags()
	flags.StringVar(&f.shardCount, "shards", "16", "split the runs into `N` array tasks")
	flags.StringVar(&f.program, "program", "", "run the qsim at this `PATH` on the nodes (default: this executable)")
	flags.BoolVar(&f.printScript, "print", false, "print the script that submits the jobs, without running it")
	flags.Lookup("jobs").Usage = "request `N` processors for each array task (default: that of sbatch)"
	return command
}

// submitSweep submits the experiment called name to Slurm or, with --print, prints the script that does.
func (f *slurmFlags) submitSweep(command *cobra.Command, name string, sbatchOptions []string) error {
	inv, err := f.prepareInvocation(command, name, planRunAnalysis)
	if err != nil {
		return err
	}
	shardCount, err := f.parseShardCount()
	if err != nil {
		return err
	}
	config := slurm.Config{
		ExperimentPath:  name,
		OutputDirectory: inv.output.Directory,
		Program:         f.program,
		MaxShardCount:   shardCount,
		RunFlags:        f.formatRunFlags(),
		SbatchOptions:   sbatchOptions,
		Warn:            inv.printWarning,
	}
	if f.jobs != "" {
		config.CPUsPerTask = inv.options.Jobs
	}
	submission, err := slurm.NewSubmission(inv.analysis.Plan(), config)
	if err != nil {
		return err
	}
	if f.printScript {
		command.Print(submission.Script())
		return nil
	}

	if err := slurm.CheckSbatch(); err != nil {
		return err
	}
	if err := report.CheckOutput(inv.analysis, inv.output); err != nil {
		return err
	}
	if err := submission.Submit(command.Context(), command.OutOrStdout(), command.ErrOrStderr()); err != nil {
		return err
	}
	inv.printInfo(fmt.Sprintf("The results will be written to %s, and the logs to %s.",
		inv.output.Directory, slurm.WorkDirectory(inv.output.Directory)))
	return nil
}

func (f *slurmFlags) parseShardCount() (int, error) {
	shardCount, err := strconv.Atoi(strings.TrimSpace(f.shardCount))
	if err != nil || shardCount < 1 || shardCount > runner.MaxShards {
		hint := fmt.Sprintf("specify an integer from 1 to %d", runner.MaxShards)
		return 0, diag.NewError("--shards", fmt.Sprintf("%q is not a valid shard count", f.shardCount), hint)
	}
	return shardCount, nil
}

// formatRunFlags returns the flags that are forwarded to the qsim run of each shard.
func (f *slurmFlags) formatRunFlags() []string {
	runFlags := []string{"--formats=" + strings.Join(f.formatNames, ",")}
	if f.maxMemory != "" {
		runFlags = append(runFlags, "--max-memory="+f.maxMemory)
	}
	for _, override := range f.overrides {
		runFlags = append(runFlags, "--set="+override)
	}
	for _, variant := range f.variants {
		runFlags = append(runFlags, "--variant="+variant)
	}
	return runFlags
}
