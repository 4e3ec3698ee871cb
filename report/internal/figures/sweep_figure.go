package figures

import (
	"cmp"
	"slices"
	"strings"

	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/results"
)

// minOverviewCurves is the number of curves in a panel at which they hide each other, so that an overview figure
// also gives each its own panel.
const minOverviewCurves = 6

// The ends of a subtitle, which explain the intervals.
const (
	errorBarNote = "bars are 95% confidence intervals."
	bandNote     = "bands are 95% confidence intervals."
)

// listSweepFigures returns the default figures along the sweep, or nil if plan has no sweep.
func listSweepFigures(plan *experiment.Plan) []Figure[*results.Results] {
	if len(plan.Axes) == 0 {
		return nil
	}
	sweep := newPrimarySweep(plan)
	windows := experiment.UnionWindowNames(plan.Points)
	var rows []row // built for the first page, since they depend on the results
	figures := paginateFigure(pagedFigure[*results.Results, []SweepColumn]{
		name:  "sweep",
		pages: sweep.paginateCurves(windows),
		drawPage: func(planResults *results.Results, columns []SweepColumn) *chart.Figure {
			if rows == nil {
				rows = sweep.buildDefaultRows(planResults)
			}
			return sweep.drawResults(planResults, columns, rows)
		},
	})
	if sweep.countStyles() >= minOverviewCurves {
		figures = append(figures, Figure[*results.Results]{
			Name: overviewName,
			Draw: func(planResults *results.Results) *chart.Figure {
				return sweep.drawOverview(planResults, windows[len(windows)-1])
			},
		})
	}
	return figures
}

// drawOverview returns a grid with the goodput of each curve in its own panel.
func (s *Sweep) drawOverview(planResults *results.Results, window string) *chart.Figure {
	allColumns := s.separateCurves(window)
	columns := allColumns[:min(len(allColumns), MaxPages*maxColumns)]
	goodputRow := row{axis: ColumnAxis(metrics.Goodput, ""), lines: []Line{goodputLine}}
	return finishOverview(s.drawResults(planResults, columns, []row{goodputRow}), len(allColumns))
}

func (s *Sweep) countStyles() int {
	return slices.MaxFunc(s.curves, func(a, b Curve) int { return cmp.Compare(a.Style, b.Style) }).Style + 1
}

// paginateCurves returns pages of columns in which each panel has at most [chart.StyleCount] curves.
// It stops once there are more than MaxPages pages.
func (s *Sweep) paginateCurves(windows []string) [][]SweepColumn {
	var pages [][]SweepColumn
	for _, styles := range splitEvenly(listIndexes(s.countStyles()), chart.StyleCount) {
		columns := s.groupCurves(styles[0], len(styles), windows)
		pages = append(pages, splitEvenly(columns, maxColumns)...)
		if len(pages) > MaxPages {
			break
		}
	}
	return pages
}

// groupCurves returns a column for each group of curves in each of windows. It includes the curves of styleCount
// styles, starting at firstStyle, and renumbers their styles from 0.
func (s *Sweep) groupCurves(firstStyle, styleCount int, windows []string) []SweepColumn {
	var columns []SweepColumn
	firstColumnByGroup := map[string]int{}
	for _, curve := range s.curves {
		curve.Style -= firstStyle
		if curve.Style < 0 || curve.Style >= styleCount {
			continue
		}
		key := strings.Join(curve.group, "\n")
		if _, exists := firstColumnByGroup[key]; !exists {
			firstColumnByGroup[key] = len(columns)
			for _, window := range windows {
				headingLines := slices.Concat(curve.group, formatWindowHeading(window, len(windows)))
				columns = append(columns, SweepColumn{Window: window, headingLines: headingLines})
			}
		}
		for i := range windows {
			column := &columns[firstColumnByGroup[key]+i]
			column.Curves = append(column.Curves, curve)
		}
	}
	return columns
}

// separateCurves returns a column for each curve.
func (s *Sweep) separateCurves(window string) []SweepColumn {
	var columns []SweepColumn
	for _, curve := range s.curves {
		headingLines := slices.Concat([]string{curve.Name}, curve.group, formatWindowHeading(window, 1))
		columns = append(columns, SweepColumn{
			Window:       window,
			Curves:       []Curve{{Points: curve.Points}},
			headingLines: slices.DeleteFunc(headingLines, func(line string) bool { return line == "" }),
		})
	}
	return columns
}

// formatWindowHeading returns the heading line that names window, or nil if the figure shows only the whole run.
func formatWindowHeading(window string, windowCount int) []string {
	if windowCount > 1 || window != experiment.AllWindow {
		return []string{"window " + window}
	}
	return nil
}

// buildDefaultRows returns rows for the total goodput, the success ratio of each client if there are a few, the p99
// latency, and the utilization of the bottlenecks.
func (s *Sweep) buildDefaultRows(planResults *results.Results) []row {
	rows := []row{newMetricRow(labels.TotalMetric(metrics.Goodput))}
	clients := labels.ScopeNamesOfKind(experiment.UnionScopes(s.plan.Points), metrics.ClientScope)
	if len(clients) > 1 && len(clients) <= maxClientRows {
		for _, client := range clients {
			rows = append(rows, newMetricRow(experiment.Metric{Scope: client, Column: metrics.SuccessRatio}))
		}
	}
	rows = append(rows, newMetricRow(labels.TotalMetric(metrics.LatencyP99)))
	bottlenecks := s.findBottlenecks(planResults)
	for _, metric := range bottlenecks[:min(len(bottlenecks), maxServiceRows)] {
		rows = append(rows, newMetricRow(metric))
	}
	return rows
}

// findBottlenecks returns the utilization metric of each curve's busiest service, without duplicates.
func (s *Sweep) findBottlenecks(planResults *results.Results) []experiment.Metric {
	var bottlenecks []experiment.Metric
	for _, curve := range s.curves {
		if metric := planResults.FindBottleneck(curve.Points); !slices.Contains(bottlenecks, metric) {
			bottlenecks = append(bottlenecks, metric)
		}
	}
	return bottlenecks
}

// drawResults returns a figure of the estimates in planResults.
func (s *Sweep) drawResults(planResults *results.Results, columns []SweepColumn, rows []row) *chart.Figure {
	return s.drawGrid(columns, rows, func(column SweepColumn, line Line, isFirstRow bool) []chart.Series {
		return s.BuildSeries(planResults, column, line, isFirstRow)
	})
}

// seriesBuilder returns the series that plot line in one panel of column.
type seriesBuilder func(column SweepColumn, line Line, isFirstRow bool) []chart.Series

// drawGrid returns a figure with a panel for each of rows in each of columns.
func (s *Sweep) drawGrid(columns []SweepColumn, rows []row, buildSeries seriesBuilder) *chart.Figure {
	f := &chart.Figure{Title: s.plan.Title, Subtitle: s.Note()}
	for _, column := range columns {
		f.Columns = append(f.Columns, chart.Column{
			Heading: strings.Join(column.headingLines, "\n"),
			Axis:    s.XAxis(column.Window).Axis,
		})
	}
	for rowIndex, r := range rows {
		chartRow := chart.Row{Axis: r.axis, IsTall: rowIndex == 0}
		for _, column := range columns {
			var panel []chart.Series
			for _, line := range r.lines {
				panel = append(panel, buildSeries(column, line, rowIndex == 0)...)
			}
			chartRow.Panels = append(chartRow.Panels, panel)
		}
		f.Rows = append(f.Rows, chartRow)
	}
	return f
}

// Note returns a sentence that gives the number of replications and explains the intervals.
func (s *Sweep) Note() string {
	if s.XAxis(experiment.AllWindow).Categories != nil {
		return labels.ReplicationNote(s.plan, errorBarNote)
	}
	return labels.ReplicationNote(s.plan, bandNote)
}
