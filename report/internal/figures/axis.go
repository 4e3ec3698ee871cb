package figures

import (
	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/chart"
)

// The labels of a horizontal axis that shows load.
const (
	offeredLoadLabel = "Offered load (requests per second)"
	usersLabel       = "Users"
)

// ColumnAxis returns the vertical axis for column. Its label is the column's title, then titleSuffix, then the unit.
func ColumnAxis(column metrics.Column, titleSuffix string) chart.Axis {
	axis := chart.Axis{Label: column.Title() + titleSuffix}
	switch column.Unit() {
	case metrics.PerSecond:
		axis.Label += " (per second)"
	case metrics.Ratio:
		axis.Unit = chart.Ratio
	case metrics.Seconds:
		axis.Unit = chart.Seconds
		axis.AllowLog = true
	case metrics.Count:
		axis.Unit = chart.Integer
	default:
	}
	if column == metrics.TasksUp {
		axis.Unit = chart.Integer
	}
	return axis
}

// DifferenceAxis is like [ColumnAxis], for the difference between a variant and the baseline.
func DifferenceAxis(column metrics.Column, titleSuffix string) chart.Axis {
	axis := ColumnAxis(column, titleSuffix+", minus the baseline's")
	axis.AllowLog = false
	if axis.Unit == chart.Ratio {
		axis.Label += " (percentage points)"
		axis.Unit = chart.RatioDifference
	}
	return axis
}
