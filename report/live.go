package report

import (
	"context"
	"errors"
	"io"

	"example.com/qsim/internal/format"
	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/figures"
	"example.com/qsim/report/internal/store"
	"example.com/qsim/report/internal/summary"
	"example.com/qsim/report/internal/tables"
	"example.com/qsim/report/internal/terminal"
	"example.com/qsim/study"
	"example.com/qsim/study/agreement"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/runner"
)

const liveCommand = "live"

// LiveFormats returns the formats that a [LiveAnalysis] writes. It ignores the others.
func LiveFormats() []Format { return []Format{CSV, SVG, PNG, PDF} }

// LiveConfig says how a [LiveAnalysis] gets its live runs.
type LiveConfig struct {
	// Protocol is the display name of the servers' protocol.
	Protocol string
	// LoadGenerator is the name of the external program that sends the load, or "" if qsim does.
	LoadGenerator string
	// Run performs every run of the plan on live servers. It is called after the simulation, with its results.
	Run func(ctx context.Context, simulated *study.Results) ([]agreement.LiveRun, error)
}

// LiveAnalysis is the [Analysis] of qsim live. It runs a plan in the simulator and on live servers, and compares
// the two. Live runs are not reproducible, so it cannot be resumed, sharded or rendered again.
type LiveAnalysis struct {
	plan   *study.Plan
	config LiveConfig
	// simulatedRuns have no timelines, to save memory.
	simulatedRuns []experiment.Run
	comparison    figures.LiveComparison
}

// NewLiveAnalysis returns the analysis that compares the simulation of plan with the live runs of config.Run.
func NewLiveAnalysis(plan *study.Plan, config LiveConfig) *LiveAnalysis {
	return &LiveAnalysis{plan: plan, config: config}
}

// Results returns the live runs and their comparison with the simulation. It returns nil before the run.
func (a *LiveAnalysis) Results() *agreement.LiveResults { return a.comparison.Live }

// Plan implements [Analysis].
func (a *LiveAnalysis) Plan() *experiment.Plan { return a.plan.Plan }

// ProgressLabel returns the number of live runs.
func (a *LiveAnalysis) ProgressLabel(*runner.Shard) string {
	return format.Plural(a.plan.RunCount(), "live run")
}

// Summary returns the table of comparisons, then the checks on the live runs unless the host was overloaded.
func (a *LiveAnalysis) Summary() string { return terminal.FormatLive(a.Results(), a.describeMethod()) }

// FailureSummary returns one line for each check that failed on the live runs.
func (a *LiveAnalysis) FailureSummary() string {
	return terminal.FormatFailedChecks(a.Results().CheckResults)
}

// Failed reports whether any check failed on the live runs. That is meaningful only if the host was not overloaded.
func (a *LiveAnalysis) Failed() bool { return a.Results().HasFailedCheck() }

func (a *LiveAnalysis) describeMethod() string {
	return summary.DescribeLiveMethod(a.Plan(), a.config.Protocol, a.config.LoadGenerator)
}

func (a *LiveAnalysis) command() store.Command { return store.Command{Name: liveCommand} }

func (a *LiveAnalysis) contents() store.Contents { return store.Contents{} }

func (a *LiveAnalysis) addOutputs(outputs *outputSet) {
	figureList := figures.ForLive(a.Plan(), a.describeMethod())
	outputs.addFigures(figureList, func() *figures.LiveComparison { return &a.comparison })
	if !outputs.hasFormat(CSV) {
		return
	}
	outputs.observers = append(outputs.observers, a.keepSimulatedRun)
	outputs.addFile(tables.SummaryFile, func(out io.Writer) error {
		return tables.WriteSummary(out, a.Plan(), a.simulatedRuns)
	})
	outputs.addFile(tables.LiveFile, a.writeLiveRuns)
	outputs.addFile(tables.ComparisonFile, func(out io.Writer) error {
		return tables.WriteComparisons(out, a.Results())
	})
}

func (a *LiveAnalysis) keepSimulatedRun(run experiment.Run) {
	run.Result = &metrics.Result{Scopes: run.Scopes, Windows: run.Windows}
	a.simulatedRuns = append(a.simulatedRuns, run)
}

func (a *LiveAnalysis) writeLiveRuns(out io.Writer) error {
	var runs []experiment.Run
	for _, liveRun := range a.Results().Runs {
		runs = append(runs, liveRun.Run)
	}
	return tables.WriteSummary(out, a.Plan(), runs)
}

func (a *LiveAnalysis) run(ctx context.Context, shard *runner.Shard, options study.Options) error {
	if shard != nil {
		return errors.New("a live analysis cannot be sharded, but OutputConfig.Shard is " + shard.String())
	}
	a.simulatedRuns = nil
	simulated, err := a.plan.Run(ctx, options)
	if err != nil {
		return err
	}
	liveRuns, err := a.config.Run(ctx, simulated)
	if err != nil {
		return err
	}
	a.comparison.Simulated = simulated.Results
	a.comparison.Live = agreement.Compare(simulated.Results, liveRuns)
	return nil
}
