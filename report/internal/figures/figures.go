// Package figures decides which figures a report has, and builds each one as a [chart.Figure].
//
// [ForRun], [ForCliffs] and [ForLive] list the figures of the three analyses. [Sweep] and [TimeView] build the
// series along a swept setting and over time, and are shared with the interactive charts of package explorer.
package figures

import (
	"slices"
	"strings"

	"example.com/qsim/report/internal/chart"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/results"
)

// Figure is a chart that is named before the runs and drawn after them, from results of type R.
type Figure[R any] struct {
	// Name is the preferred file name, without an extension. It may contain characters that are unsafe in a path,
	// and all pages of one figure have the same Name.
	Name string
	// Observe, if not nil, must be called once with each simulated run, in order, before Draw.
	Observe func(experiment.Run)
	// Draw builds the chart. The caller must not modify the result, which later calls may share.
	Draw func(R) *chart.Figure
}

// ForRun returns the figures of plan. The first customCount come from the experiment's [figure] tables. The rest
// are the default figures, except any that a custom figure replaces by having the same name.
func ForRun(plan *experiment.Plan) (all []Figure[*results.Results], customCount int) {
	custom := listCustomFigures(plan)
	isReplaced := func(f Figure[*results.Results]) bool {
		return slices.ContainsFunc(custom, func(c Figure[*results.Results]) bool {
			return strings.EqualFold(c.Name, f.Name)
		})
	}
	defaults := slices.Concat(listSweepFigures(plan), listTimeFigures(plan), listDifferenceFigures(plan))
	return slices.Concat(custom, slices.DeleteFunc(defaults, isReplaced)), len(custom)
}
