package figures

import (
	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/results"
)

const (
	differenceName = "difference"
	pairingNote    = " Each replication is paired with the baseline replication that used the same random numbers."
)

// listDifferenceFigures returns the pages that compare each variant with the baseline: along the sweep if there is
// one, and otherwise window by window. It returns nil if plan has no such comparison.
func listDifferenceFigures(plan *experiment.Plan) []Figure[*results.Results] {
	if !plan.HasBaselineComparison() {
		return nil
	}
	if len(plan.Axes) == 0 {
		return paginateFigure(pagedFigure[*results.Results, []*experiment.Point]{
			name:     differenceName,
			pages:    splitEvenly(plan.Points, chart.StyleCount),
			drawPage: drawDifferencesByWindow,
		})
	}
	sweep := newPrimarySweep(plan)
	return paginateFigure(pagedFigure[*results.Results, []SweepColumn]{
		name:     differenceName,
		pages:    sweep.paginateCurves(experiment.UnionWindowNames(plan.Points)),
		drawPage: sweep.drawDifferences,
	})
}

func (s *Sweep) drawDifferences(planResults *results.Results, columns []SweepColumn) *chart.Figure {
	var rows []row
	for _, column := range labels.ComparedColumns {
		rows = append(rows, row{axis: DifferenceAxis(column, ""), lines: []Line{{Metric: labels.TotalMetric(column)}}})
	}
	f := s.drawGrid(columns, rows, func(column SweepColumn, line Line, isFirstRow bool) []chart.Series {
		return s.BuildDifferenceSeries(planResults, column, line.Metric, isFirstRow)
	})
	f.Subtitle += pairingNote
	return f
}

// BuildDifferenceSeries returns the difference from the baseline in metric, for each curve of column except the
// baseline's own. The series have names only if isFirstRow is true.
func (s *Sweep) BuildDifferenceSeries(
	planResults *results.Results, column SweepColumn, metric experiment.Metric, isFirstRow bool,
) []chart.Series {
	xAxis := s.XAxis(column.Window)
	var panel []chart.Series
	for _, curve := range column.Curves {
		if curve.Points[0].Variant == experiment.Baseline {
			continue
		}
		series := chart.Series{Style: curve.Style % chart.StyleCount, HasMarkers: curve.hasMarkers(xAxis)}
		if isFirstRow {
			series.Name = curve.Name
		}
		for x, point := range curve.pointsAlong(xAxis) {
			appendEstimate(&series, x, planResults.EstimateDifference(point, column.Window, metric))
		}
		panel = append(panel, series)
	}
	return panel
}

func drawDifferencesByWindow(planResults *results.Results, points []*experiment.Point) *chart.Figure {
	windows := experiment.UnionWindowNames(planResults.Points)
	f := &chart.Figure{
		Title:    planResults.Title,
		Subtitle: labels.ReplicationNote(planResults.Plan, errorBarNote) + pairingNote,
		Columns:  []chart.Column{{Axis: chart.Axis{Label: "Window", Categories: windows}}},
	}
	for rowIndex, column := range labels.ComparedColumns {
		var panel []chart.Series
		for style, point := range points {
			if point.Variant == experiment.Baseline {
				continue
			}
			series := chart.Series{Style: style, HasMarkers: true}
			if rowIndex == 0 {
				series.Name = point.Variant
			}
			for x, window := range windows {
				appendEstimate(&series, float64(x), planResults.EstimateDifference(point, window, labels.TotalMetric(column)))
			}
			panel = append(panel, series)
		}
		f.Rows = append(f.Rows, chart.Row{
			Axis:   DifferenceAxis(column, ""),
			Panels: [][]chart.Series{panel},
			IsTall: rowIndex == 0,
		})
	}
	return f
}
