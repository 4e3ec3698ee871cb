package cli

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"example.com/qsim/diag"
	"example.com/qsim/integrations/live"
	"example.com/qsim/internal/format"
	"example.com/qsim/report"
	"example.com/qsim/study"
	"example.com/qsim/study/agreement"
)

type liveFlags struct {
	simulationFlags
	protocol string
	// loadGenerator is the value of --load-with. It is empty if qsim sends the load.
	loadGenerator string
}

func newLiveCommand(env environment) *cobra.Command {
	f := liveFlags{simulationFlags: newSimulationFlags(env)}
	command := &cobra.Command{
		Use:   "live FILE",
		Short: "Run an experiment on live servers on loopback, and compare it with the simulation",
		Long: `Start servers behind httpguard or grpcguard on 127.0.0.1, send them the experiment's load
in real time, and compare the results with the simulation. Each handler sleeps for its service time.

Results are written to results/NAME/live. The checks are evaluated on the live runs.
If this host cannot sustain the load, qsim reports that and exits with status 2.`,
		Example: `  qsim live my-service.toml --set replications=1
  qsim live my-service.toml --protocol grpc --variant short_queue
  qsim live steady.toml --load-with vegeta`,
		RunE: func(command *cobra.Command, args []string) error { return f.runExperiment(command, args[0]) },
	}
	f.register(command)
	flags := command.Flags()
	flags.StringVar(&f.protocol, "protocol", "http", "use this `PROTOCOL`: http or grpc")
	flags.StringVar(&f.loadGenerator, "load-with", "", "send and measure the load with this `PROGRAM`: vegeta or k6")
	flags.Lookup("jobs").Usage = "execute `N` live runs concurrently (default: up to 1,000 attempts per second in total)"
	formatsFlag := flags.Lookup("formats")
	formatsFlag.Usage = describeFormatsFlag(listLiveFormatNames())
	formatsFlag.DefValue = "[csv,svg]" // The live analysis ignores the other default formats.
	registerFlagChoices(command, "protocol", slices.Sorted(maps.Keys(live.Protocols)))
	registerFlagChoices(command, "load-with", slices.Sorted(maps.Keys(live.LoadGenerators)))
	return command
}

// runExperiment runs the experiment called name in the simulator and on live servers, and prints the comparison.
func (f *liveFlags) runExperiment(command *cobra.Command, name string) error {
	config, err := f.parseConfig()
	if err != nil {
		return err
	}
	inv := &liveInvocation{flags: f, config: config}
	inv.invocation, err = f.prepareInvocation(command, name, inv.planAnalysis)
	if err != nil {
		return err
	}
	if command.Flags().Changed("formats") {
		if err := validateLiveFormats(inv.output.Formats); err != nil {
			return err
		}
	}
	if err := config.ValidatePlan(inv.analysis.Plan()); err != nil {
		return err
	}
	if f.directory == "" { // Each protocol and load generator has its own default directory.
		inv.output.Directory += config.DirectorySuffix()
	}

	fileNames, err := report.Write(command.Context(), inv.analysis, inv.output, inv.options)
	if err != nil {
		return err
	}
	for _, run := range inv.liveAnalysis.Results().Runs {
		if run.HostOverload != "" { // The measurements are invalid, so no check counts as passed or failed.
			inv.printSummary(fileNames)
			return live.NewHostOverloadError(run)
		}
	}
	return inv.printResults(fileNames)
}

// liveInvocation is one execution of qsim live.
type liveInvocation struct {
	*invocation
	flags  *liveFlags
	config live.Config
	// liveAnalysis is the analysis of the invocation, with its concrete type.
	liveAnalysis *report.LiveAnalysis
}

func (inv *liveInvocation) planAnalysis(experiment *study.Experiment) (report.Analysis, error) {
	plan, err := experiment.Plan()
	if err != nil {
		return nil, err
	}
	inv.liveAnalysis = report.NewLiveAnalysis(plan, report.LiveConfig{
		Protocol:      inv.config.Protocol.String(),
		LoadGenerator: strings.ToLower(inv.flags.loadGenerator),
		Run:           inv.executeLiveRuns,
	})
	return inv.liveAnalysis, nil
}

// executeLiveRuns prints the expected duration, and then repeats every simulated run on live servers.
func (inv *liveInvocation) executeLiveRuns(ctx context.Context, simulated *study.Results) ([]agreement.LiveRun, error) {
	jobCount, err := inv.flags.parseJobs()
	if err != nil {
		return nil, err
	}
	if jobCount == 0 {
		jobCount = live.DefaultJobCount(simulated.Results)
	}
	plan := inv.analysis.Plan()
	durationSeconds := live.EstimateDurationSeconds(plan, jobCount)
	inv.printInfo(fmt.Sprintf("%s, %d at a time, will take about %s.",
		format.Plural(plan.RunCount(), "live run"), min(jobCount, plan.RunCount()), format.Seconds(durationSeconds, 2)))
	stopProgress := startTimedProgress(inv.newProgressBar(), durationSeconds)
	defer stopProgress()
	return inv.config.RunPlan(ctx, plan, jobCount)
}

// parseConfig validates --protocol and --load-with.
func (f *liveFlags) parseConfig() (live.Config, error) {
	protocol, err := lookUpChoice("--protocol", f.protocol, live.Protocols)
	if err != nil {
		return live.Config{}, err
	}
	config := live.Config{Protocol: protocol}
	if f.loadGenerator == "" {
		return config, nil
	}
	if protocol != live.Protocols["http"] {
		message := fmt.Sprintf("supports only HTTP, but --protocol is %s", f.protocol)
		return live.Config{}, diag.NewError("--load-with", message, "omit one of the two flags")
	}
	config.LoadGenerator, err = lookUpChoice("--load-with", f.loadGenerator, live.LoadGenerators)
	return config, err
}

// lookUpChoice returns the entry of choices for the value of flag, ignoring its case and surrounding spaces.
func lookUpChoice[T any](flag, value string, choices map[string]T) (T, error) {
	choice, found := choices[strings.ToLower(strings.TrimSpace(value))]
	if !found {
		hint := diag.Suggest("", slices.Sorted(maps.Keys(choices)))
		return choice, diag.NewError(flag, fmt.Sprintf("%q is not a valid choice", value), hint)
	}
	return choice, nil
}

func validateLiveFormats(formats []report.Format) error {
	for _, requested := range formats {
		if !slices.Contains(report.LiveFormats(), requested) {
			message := fmt.Sprintf("%q is not supported by qsim live", requested)
			return diag.NewError("--formats", message, diag.Suggest("", listLiveFormatNames()))
		}
	}
	return nil
}

func listLiveFormatNames() (names []string) {
	for _, liveFormat := range report.LiveFormats() {
		names = append(names, string(liveFormat))
	}
	return names
}
