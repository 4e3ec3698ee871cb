package figures

import (
	"slices"

	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/agreement"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/results"
)

const liveName = "live"

var (
	simulatedLine = Line{Name: "simulated", Style: 0}
	liveLine      = Line{Name: "live", Style: 1}
)

// LiveComparison holds the simulated and the live results of one plan.
type LiveComparison struct {
	Simulated *results.Results
	Live      *agreement.LiveResults
}

// ForLive returns the pages of the figure that draws live results over simulated ones: along the sweep if plan has
// one, and otherwise over time. note is the subtitle.
func ForLive(plan *experiment.Plan, note string) []Figure[*LiveComparison] {
	f := &liveFigure{plan: plan, note: note, rows: buildLiveRows(plan)}
	if len(plan.Axes) == 0 {
		return f.paginateOverTime()
	}
	return f.paginateOverSweep()
}

type liveFigure struct {
	plan *experiment.Plan
	note string
	rows []row // each has one line
}

// buildLiveRows returns a goodput row for each client, or for the total if there is one client or more than
// maxClientRows, followed by the p50 and p99 latency of all clients together.
func buildLiveRows(plan *experiment.Plan) []row {
	scopes := labels.ScopeNamesOfKind(experiment.UnionScopes(plan.Points), metrics.ClientScope)
	if len(scopes) == 1 || len(scopes) > maxClientRows {
		scopes = []string{metrics.Total}
	}
	var rows []row
	for _, scope := range scopes {
		rows = append(rows, newMetricRow(experiment.Metric{Scope: scope, Column: metrics.Goodput}))
	}
	return append(rows,
		newMetricRow(labels.TotalMetric(metrics.LatencyP50)),
		newMetricRow(labels.TotalMetric(metrics.LatencyP99)))
}

func isLiveMetric(scope metrics.Scope, column metrics.Column) bool {
	isPlotted := column == metrics.Offered || slices.Contains(agreement.ComparedColumns, column)
	return isPlotted && (scope.Kind == metrics.ClientScope || scope.Kind == metrics.TotalScope)
}

func (f *liveFigure) paginateOverTime() []Figure[*LiveComparison] {
	simulatedView := newPagedTimeView(f.plan, maxColumns, isLiveMetric)
	var liveView *TimeView // built for the first page, since the live runs are not passed to Observe
	drawPage := func(comparison *LiveComparison, points []*experiment.Point) *chart.Figure {
		if liveView == nil {
			liveView = newPagedTimeView(f.plan, maxColumns, isLiveMetric)
			for _, run := range comparison.Live.Runs {
				liveView.Observe(run.Run)
			}
		}
		page := f.drawOverTime(simulatedView, liveView, points)
		page.Subtitle = f.formatSubtitle(comparison)
		return page
	}
	return paginateTimeView(simulatedView, liveName, maxColumns, drawPage)
}

func (f *liveFigure) drawOverTime(simulatedView, liveView *TimeView, points []*experiment.Point) *chart.Figure {
	simulatedRows := make([]row, len(f.rows))
	for i, r := range f.rows {
		metric := r.lines[0].Metric
		var lines []Line
		if metric.Column == metrics.Goodput {
			lines = append(lines, offeredLine.withMetric(experiment.Metric{Scope: metric.Scope, Column: metrics.Offered}))
		}
		simulatedRows[i] = row{axis: r.axis, lines: append(lines, simulatedLine.withMetric(metric))}
	}
	page := simulatedView.drawSideBySide(points, simulatedRows)

	for columnIndex, point := range points {
		_, unit := simulatedView.BuildColumn(point)
		for rowIndex, r := range f.rows {
			panel := &page.Rows[rowIndex].Panels[columnIndex]
			*panel = append(*panel, liveView.BuildSeries(point, unit, liveLine.withMetric(r.lines[0].Metric))...)
		}
	}
	return page
}

func (f *liveFigure) paginateOverSweep() []Figure[*LiveComparison] {
	sweep := newPrimarySweep(f.plan)
	var allColumns []SweepColumn
	for _, window := range experiment.UnionWindowNames(f.plan.Points) {
		allColumns = append(allColumns, sweep.separateCurves(window)...)
	}
	return paginateFigure(pagedFigure[*LiveComparison, []SweepColumn]{
		name:  liveName,
		pages: splitEvenly(allColumns, maxColumns),
		drawPage: func(comparison *LiveComparison, columns []SweepColumn) *chart.Figure {
			return f.drawOverSweep(sweep, comparison, columns)
		},
	})
}

func (f *liveFigure) drawOverSweep(sweep *Sweep, comparison *LiveComparison, columns []SweepColumn) *chart.Figure {
	page := sweep.drawGrid(columns, f.rows, func(column SweepColumn, line Line, isFirstRow bool) []chart.Series {
		simulated := sweep.BuildSeries(comparison.Simulated, column, simulatedLine.withMetric(line.Metric), isFirstRow)
		live := sweep.BuildSeries(comparison.Live.Results, column, liveLine.withMetric(line.Metric), isFirstRow)
		// The simulated series already include the ideal line.
		live = slices.DeleteFunc(live, func(s chart.Series) bool { return s.Style == chart.GuideStyle })
		return append(simulated, live...)
	})
	page.Subtitle = f.formatSubtitle(comparison)
	return page
}

func (f *liveFigure) formatSubtitle(comparison *LiveComparison) string {
	if comparison.Live.HasHostOverload() {
		return f.note + " THE MACHINE FELL BEHIND, so the live curves are not valid."
	}
	return f.note
}
