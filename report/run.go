package report

import (
	"context"
	"io"

	"example.com/qsim/internal/format"
	"example.com/qsim/report/internal/explorer"
	"example.com/qsim/report/internal/figures"
	"example.com/qsim/report/internal/page"
	"example.com/qsim/report/internal/store"
	"example.com/qsim/report/internal/tables"
	"example.com/qsim/report/internal/terminal"
	"example.com/qsim/study"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/results"
	"example.com/qsim/study/runner"
)

const runCommand = store.DefaultCommand

// RunAnalysis is the [Analysis] of qsim run. It simulates every run of a plan, and evaluates its checks and searches.
type RunAnalysis struct {
	plan    *study.Plan
	results *study.Results
}

// NewRunAnalysis returns the analysis that runs plan.
func NewRunAnalysis(plan *study.Plan) *RunAnalysis { return &RunAnalysis{plan: plan} }

func planRunAnalysis(e *study.Experiment, _ store.Command) (Analysis, error) {
	plan, err := e.Plan()
	if err != nil {
		return nil, err
	}
	return NewRunAnalysis(plan), nil
}

// Outline returns text for a terminal that says what plan would run, and estimates the load on each service.
// It simulates nothing.
func Outline(plan *study.Plan) string { return terminal.FormatOutline(plan.Plan) }

// Results returns the results, at the precision of the tables. It returns nil before the run, and for a shard.
func (a *RunAnalysis) Results() *study.Results { return a.results }

// Plan implements [Analysis].
func (a *RunAnalysis) Plan() *experiment.Plan { return a.plan.Plan }

// ProgressLabel returns the number of runs in shard, or in the plan if shard is nil.
func (a *RunAnalysis) ProgressLabel(shard *runner.Shard) string {
	if shard != nil {
		return format.Plural(shard.RunCount(a.Plan()), "run")
	}
	return format.Plural(a.plan.RunCount(), "run")
}

// Summary returns the tables of clients, services, calls and differences, then the outages, searches and checks.
func (a *RunAnalysis) Summary() string { return terminal.FormatRun(a.results) }

// FailureSummary returns one line for each failed check.
func (a *RunAnalysis) FailureSummary() string {
	return terminal.FormatFailedChecks(a.results.CheckResults)
}

// Failed reports whether any check failed.
func (a *RunAnalysis) Failed() bool { return a.results.HasFailedCheck() }

func (a *RunAnalysis) command() store.Command { return store.Command{Name: runCommand} }

func (a *RunAnalysis) contents() store.Contents {
	return store.Contents{Runs: true, Searches: len(a.plan.Searches) > 0}
}

func (a *RunAnalysis) addOutputs(outputs *outputSet) {
	if len(a.plan.Searches) > 0 {
		outputs.addFile(tables.SearchFile, func(out io.Writer) error {
			return tables.WriteSearches(out, a.results.SearchResults)
		})
	}
	figureList, customCount := figures.ForRun(a.Plan())
	imageFiles := outputs.addFigures(figureList, func() *results.Results { return a.results.Results })

	var buildExplorer func() *explorer.Explorer
	if outputs.hasFormat(HTML) {
		customFigures := figureList[:customCount]
		if !outputs.hasFigureFormat() { // The page shows the custom figures even if no file does.
			outputs.observeFigures(customFigures)
		}
		charts := explorer.NewRunCharts(a.Plan())
		outputs.observers = append(outputs.observers, charts.Observe)
		buildExplorer = func() *explorer.Explorer { return charts.Build(a.results.Results, customFigures) }
	}
	outputs.addPage(func() *page.Page { return page.ForRun(a.results, imageFiles, buildExplorer) })
}

func (a *RunAnalysis) run(ctx context.Context, shard *runner.Shard, options study.Options) (err error) {
	if shard != nil {
		return a.plan.RunShard(ctx, *shard, options)
	}
	a.results, err = a.plan.Run(ctx, options)
	return err
}
