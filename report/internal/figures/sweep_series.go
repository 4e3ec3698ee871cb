package figures

import (
	"fmt"
	"math"
	"slices"

	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/outage"
	"example.com/qsim/study/results"
)

// BuildSeries returns the series that plot line for each curve of column. Where the replications of a point are
// bimodal, the collapsed ones form a separate series. A plot of total goodput against load also has the ideal.
//
// If isFirstRow is true, the series take the names of their curves, and each bimodal point is labeled with the
// number of replications that collapsed.
func (s *Sweep) BuildSeries(
	planResults *results.Results, column SweepColumn, line Line, isFirstRow bool,
) []chart.Series {
	xAxis := s.XAxis(column.Window)
	var panel []chart.Series
	if xAxis.isLoad && line.Metric == labels.TotalMetric(metrics.Goodput) {
		panel = s.buildIdealSeries(column)
	}
	for _, curve := range column.Curves {
		healthy := chart.Series{
			Name:       line.Name,
			Style:      (line.Style + curve.Style) % chart.StyleCount,
			HasMarkers: curve.hasMarkers(xAxis),
		}
		if isFirstRow && curve.Name != "" {
			healthy.Name = curve.Name
		}
		collapsed := chart.Series{Name: healthy.Name, Style: healthy.Style, Role: chart.Collapsed, HasMarkers: true}

		hasBimodalPoint := false
		for x, point := range curve.pointsAlong(xAxis) {
			healthyValues := planResults.Values(point, column.Window, line.Metric)
			var collapsedValues []float64
			mask := planResults.CollapseMask(point, column.Window)
			if mask != nil {
				hasBimodalPoint = true
				collapsedValues = outage.FilterByCollapse(mask, healthyValues, true)
				healthyValues = outage.FilterByCollapse(mask, healthyValues, false)
			}
			appendEstimate(&healthy, x, results.Summarize(healthyValues))
			appendEstimate(&collapsed, x, results.Summarize(collapsedValues))

			label := ""
			if collapsedValues != nil && isFirstRow && line.Style == 0 { // Only the row's first line has labels.
				label = fmt.Sprintf("%d/%d", len(collapsedValues), len(mask))
			}
			collapsed.PointLabels = append(collapsed.PointLabels, label)
		}

		panel = append(panel, clampBand(healthy, line.Metric.Column))
		if hasBimodalPoint {
			panel = append(panel, clampBand(collapsed, line.Metric.Column))
		}
	}
	return panel
}

// buildIdealSeries returns the ideal goodput of the first curve of column, and of each other curve whose capacity or
// load gives it a different ideal.
func (s *Sweep) buildIdealSeries(column SweepColumn) []chart.Series {
	isClose := func(a, b float64) bool { return math.Abs(a-b) <= 0.005*max(a, b) }
	var ideals []chart.Series
	for _, curve := range column.Curves {
		ideal := chart.Series{Name: "ideal", Style: chart.GuideStyle}
		if len(ideals) > 0 {
			ideal = chart.Series{
				Name:  "ideal for " + curve.Name,
				Style: curve.Style % chart.StyleCount,
				Role:  chart.Reference,
			}
		}
		for x, point := range curve.pointsAlong(s.XAxis(column.Window)) {
			ideal.X = append(ideal.X, x)
			ideal.Y = append(ideal.Y, point.NominalLoad(column.Window).IdealGoodput)
		}
		hasWindow := !math.IsNaN(ideal.Y[0])
		isDuplicate := slices.ContainsFunc(ideals, func(other chart.Series) bool {
			return slices.EqualFunc(other.Y, ideal.Y, isClose) && slices.EqualFunc(other.X, ideal.X, isClose)
		})
		if hasWindow && !isDuplicate {
			ideals = append(ideals, ideal)
		}
	}
	return ideals
}

// appendEstimate adds a point to s at x, with the estimate's confidence interval as its band.
func appendEstimate(s *chart.Series, x float64, estimate results.Estimate) {
	s.X = append(s.X, x)
	s.Y = append(s.Y, estimate.Mean)
	s.Low = append(s.Low, estimate.Mean-estimate.HalfWidth)
	s.High = append(s.High, estimate.Mean+estimate.HalfWidth)
}

// clampBand limits the band of s to the possible values of column: at least 0 and, for a ratio, at most 1.
// It returns s.
func clampBand(s chart.Series, column metrics.Column) chart.Series {
	for i := range s.Low {
		s.Low[i] = max(s.Low[i], 0)
		if column.Unit() == metrics.Ratio {
			s.High[i] = min(s.High[i], 1)
		}
	}
	return s
}
