package report

import (
	"context"
	"io"

	"example.com/qsim/report/internal/explorer"
	"example.com/qsim/report/internal/figures"
	"example.com/qsim/report/internal/page"
	"example.com/qsim/report/internal/store"
	"example.com/qsim/report/internal/tables"
	"example.com/qsim/report/internal/terminal"
	"example.com/qsim/study"
	"example.com/qsim/study/cliff"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/runner"
)

const cliffCommand = "cliff"

// CliffAnalysis is the [Analysis] of qsim cliff. It finds the collapse load and the recovery load of each variant.
// One variant is the unit of resuming and sharding.
type CliffAnalysis struct {
	plan    *cliff.Plan
	results *cliff.Results
}

// NewCliffAnalysis returns the analysis that runs plan.
func NewCliffAnalysis(plan *cliff.Plan) *CliffAnalysis { return &CliffAnalysis{plan: plan} }

func planCliffAnalysis(e *study.Experiment, command store.Command) (Analysis, error) {
	plan, err := cliff.NewPlan(e.Experiment, command.Event)
	if err != nil {
		return nil, err
	}
	return NewCliffAnalysis(plan), nil
}

// Results returns the result for each variant. It returns nil before the run, and for a shard.
func (a *CliffAnalysis) Results() *cliff.Results { return a.results }

// Plan implements [Analysis].
func (a *CliffAnalysis) Plan() *experiment.Plan { return a.plan.Plan }

// ProgressLabel returns "searching", because the number of runs is not known in advance.
func (a *CliffAnalysis) ProgressLabel(*runner.Shard) string { return "searching" }

// Summary returns the verdict and the outage of each variant, then a table of the loads.
func (a *CliffAnalysis) Summary() string { return terminal.FormatCliffs(a.results) }

// FailureSummary returns the verdict of the first variant if Failed is true.
func (a *CliffAnalysis) FailureSummary() string {
	if !a.Failed() {
		return ""
	}
	return terminal.FormatCliffVerdict(a.results.Cliffs[0], a.plan.Event)
}

// Failed reports whether the baseline collapses or backlogs, or, if the plan omits it, whether any variant does.
func (a *CliffAnalysis) Failed() bool { return a.results.HasFailure() }

func (a *CliffAnalysis) command() store.Command {
	return store.Command{Name: cliffCommand, Event: a.plan.Event}
}

func (a *CliffAnalysis) contents() store.Contents { return store.Contents{Searches: true} }

func (a *CliffAnalysis) addOutputs(outputs *outputSet) {
	if outputs.hasFormat(CSV) {
		outputs.addFile(tables.CliffFile, func(out io.Writer) error { return tables.WriteCliffs(out, a.results) })
	}
	figureList := figures.ForCliffs(a.plan)
	imageFiles := outputs.addFigures(figureList, a.Results)
	buildExplorer := func() *explorer.Explorer { return explorer.ForCliffs(a.results, figureList) }
	outputs.addPage(func() *page.Page { return page.ForCliffs(a.results, imageFiles, buildExplorer) })
}

// run leaves the selection of variants to the store, which skips the searches of other shards.
func (a *CliffAnalysis) run(ctx context.Context, shard *runner.Shard, options study.Options) error {
	cliffs, err := a.plan.Run(ctx, options)
	if shard == nil {
		a.results = cliffs
	}
	return err
}
