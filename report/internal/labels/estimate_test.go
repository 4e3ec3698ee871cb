package labels

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/results"
)

func TestFormatEstimateSharesPrecisionAndUnit(t *testing.T) {
	for _, c := range []struct {
		mean, halfWidth float64
		missingCount    int
		column          metrics.Column
		expected        string
	}{
		{mean: 0.0125, halfWidth: 0.0003, column: metrics.LatencyP99, expected: "12.5 ± 0.3 ms"},
		{mean: 1234.4, halfWidth: 5.6, column: metrics.Goodput, expected: "1,234 ± 6"},
		{mean: 50, missingCount: 1, column: metrics.Goodput, expected: "50†"},
		{mean: 1, column: metrics.SuccessRatio, expected: "100%"},
		{mean: 0.9999, column: metrics.SuccessRatio, expected: "99.99%"},
		{mean: 0.9999, column: metrics.Utilization, expected: "100.0%"},
		{mean: math.NaN(), column: metrics.Goodput, expected: "n/a"},
	} {
		estimate := results.Estimate{Mean: c.mean, HalfWidth: c.halfWidth, MissingCount: c.missingCount}
		assert.Equal(t, c.expected, FormatEstimate(estimate, c.column))
	}
}

func TestFormatDifferenceShowsSignAndSignificance(t *testing.T) {
	for expected, difference := range map[string]results.Estimate{
		"0":                {},
		"-25.0 ± 1.0 pts":  {Mean: -0.25, HalfWidth: 0.01},
		"+1.0 ± 2.0 pts ?": {Mean: 0.01, HalfWidth: 0.02},
		"+10.0 pts":        {Mean: 0.1, HalfWidth: math.NaN()},
	} {
		assert.Equal(t, expected, FormatDifference(difference, metrics.SuccessRatio))
	}
}
