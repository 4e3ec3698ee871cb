package explorer

import (
	"slices"
	"strings"

	"example.com/qsim/report/internal/chart"
)

// addFigureSection adds a section with a chart for each panel of f. These charts depend on no control.
func (e *Explorer) addFigureSection(f *chart.Figure) {
	s := &section{Title: f.Title, Note: f.Subtitle}
	for rowIndex, row := range f.Rows {
		// The panels become separate charts, which must keep the row's common scale.
		yAxis := row.Axis
		yAxis.IncludeValues = slices.Concat(yAxis.IncludeValues, chart.MinMax(slices.Concat(row.Panels...)))
		for columnIndex, column := range f.Columns {
			p := panel{
				xAxis:  column.Axis,
				yAxis:  yAxis,
				series: inheritNames(row.Panels[columnIndex], f.Rows[0].Panels[columnIndex]),
				spans:  column.Spans,
			}
			p.yAxis.Label = formatPanelTitle(column.Heading, yAxis.Label)
			if rowIndex == 0 {
				p.callouts = column.Callouts
			}
			s.Charts = append(s.Charts, e.buildChart(interactiveChart{}, func(controlState) panel { return p }))
		}
	}
	e.Sections = append(e.Sections, s)
}

// inheritNames returns series with each unnamed one named after the series of the same style and role in
// firstRowSeries. In a figure the first row's legend applies to every row, but each chart has its own legend.
// A single series needs no legend, and stays unnamed.
func inheritNames(series, firstRowSeries []chart.Series) []chart.Series {
	if len(series) <= 1 {
		return series
	}
	named := slices.Clone(series)
	for i, s := range named {
		matchIndex := slices.IndexFunc(firstRowSeries, func(other chart.Series) bool {
			return other.Style == s.Style && other.Role == s.Role
		})
		if s.Name == "" && matchIndex >= 0 {
			named[i].Name = firstRowSeries[matchIndex].Name
		}
	}
	return named
}

// formatPanelTitle joins a column's heading and a row's axis label on one line. Either may be empty.
func formatPanelTitle(heading, axisLabel string) string {
	heading = strings.ReplaceAll(heading, "\n", ", ")
	if heading == "" || axisLabel == "" {
		return heading + axisLabel
	}
	return heading + " · " + axisLabel
}
