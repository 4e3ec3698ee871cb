package outage

import (
	"math"

	"example.com/qsim/models/metrics"
)

// AverageColumn returns the mean over steps of one column of the scope at scopeIndex.
// It is NaN if any step has no data.
func AverageColumn(steps []metrics.Interval, scopeIndex int, column metrics.Column) float64 {
	sum := 0.0
	for _, step := range steps {
		sum += step.Rows[scopeIndex][column]
	}
	return sum / float64(len(steps))
}

// averageRow returns the mean of each column of the scope at scopeIndex, over those of steps that have data for it.
func averageRow(steps []metrics.Interval, scopeIndex int) metrics.Row {
	var mean metrics.Row
	for column := range mean {
		var sum, count float64
		for _, step := range steps {
			if value := step.Rows[scopeIndex][column]; !math.IsNaN(value) {
				sum += value
				count++
			}
		}
		mean[column] = sum / count
	}
	return mean
}
