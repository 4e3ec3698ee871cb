package labels

import (
	"math"
	"strings"

	"example.com/qsim/internal/format"
	"example.com/qsim/models/metrics"
	"example.com/qsim/study/results"
)

// NoData is shown in place of a value that is undefined.
const NoData = "n/a"

// The footnote marks that can follow a formatted estimate.
const (
	// MissingDataMark means that some replications had no value.
	MissingDataMark = "†"
	// NotSignificantMark means that the confidence interval of a difference includes zero.
	NotSignificantMark = "?"
)

// notation holds the scale, precision and unit that a mean and its half-width share.
type notation struct {
	scale        float64
	decimalCount int
	unitSuffix   string
}

func chooseNotation(value float64, column metrics.Column) notation {
	switch column.Unit() {
	case metrics.Ratio:
		decimalCount := 1
		if column == metrics.SuccessRatio {
			decimalCount = countSuccessRatioDecimals(value)
		}
		return notation{scale: 100, decimalCount: decimalCount, unitSuffix: "%"}
	case metrics.Seconds:
		unit, scale := format.TimeUnit(value)
		decimalCount := format.DecimalCount(value*scale, significantDigits)
		return notation{scale: scale, decimalCount: decimalCount, unitSuffix: " " + unit}
	case metrics.Count:
		return notation{scale: 1}
	default:
		return notation{scale: 1, decimalCount: min(3, format.DecimalCount(value, significantDigits))}
	}
}

// countSuccessRatioDecimals returns the number of decimals, from 1 to 4, that keeps ratio as a percentage from being
// rounded to 0% or 100%.
func countSuccessRatioDecimals(ratio float64) int {
	const maxDecimalCount, negligibleDistance = 4, 1e-7
	distanceToBound := min(math.Abs(ratio), 1-ratio)
	decimalCount := 1
	for decimalCount < maxDecimalCount && distanceToBound > negligibleDistance {
		roundingThreshold := 0.5 * math.Pow10(-decimalCount-2)
		if distanceToBound >= roundingThreshold {
			break
		}
		decimalCount++
	}
	return decimalCount
}

// FormatMean formats the mean of estimate in the unit of column. It appends MissingDataMark where that applies.
func FormatMean(estimate results.Estimate, column metrics.Column) string {
	return formatEstimate(estimate, column, false)
}

// FormatEstimate is like FormatMean, but adds the half-width if it is positive, as in "12.5 ± 0.3 ms".
func FormatEstimate(estimate results.Estimate, column metrics.Column) string {
	return formatEstimate(estimate, column, true)
}

func formatEstimate(estimate results.Estimate, column metrics.Column, showsInterval bool) string {
	if math.IsNaN(estimate.Mean) {
		return NoData
	}
	magnitude := estimate.Mean
	if showsInterval && estimate.HalfWidth > estimate.Mean {
		magnitude = estimate.HalfWidth
	}
	style := chooseNotation(magnitude, column)

	hasSpread := estimate.HalfWidth > 0 // HalfWidth is NaN for one replication.
	isAllOrNone := column == metrics.SuccessRatio && (estimate.Mean == 0 || estimate.Mean == 1)
	text := format.Decimal(estimate.Mean*style.scale, style.decimalCount)
	switch {
	case !hasSpread && (column.Unit() != metrics.Ratio || isAllOrNone):
		text = format.Number(estimate.Mean*style.scale, significantDigits) // without trailing zeros
	case hasSpread && showsInterval:
		text += " ± " + format.Decimal(estimate.HalfWidth*style.scale, style.decimalCount)
	}
	text += style.unitSuffix
	if estimate.MissingCount > 0 {
		text += MissingDataMark
	}
	return text
}

// FormatDifference is like FormatEstimate, but always has a sign, and uses percentage points for a ratio.
// It appends NotSignificantMark if the difference IsInconclusive.
func FormatDifference(difference results.Estimate, column metrics.Column) string {
	if math.IsNaN(difference.Mean) {
		return NoData
	}
	if IsExactlyZero(difference) {
		return "0"
	}
	sign := "+"
	if difference.Mean < 0 {
		sign = "-"
	}
	magnitude := difference
	magnitude.Mean = math.Abs(difference.Mean)
	text := sign + strings.Replace(FormatEstimate(magnitude, column), "%", " pts", 1)
	if IsInconclusive(difference) {
		text += " " + NotSignificantMark
	}
	return text
}

// IsExactlyZero reports whether difference is zero in every replication.
func IsExactlyZero(difference results.Estimate) bool {
	return difference.Mean == 0 && !(difference.HalfWidth > 0)
}

// IsInconclusive reports whether difference has a confidence interval, and that interval includes zero.
func IsInconclusive(difference results.Estimate) bool {
	return !math.IsNaN(difference.HalfWidth) && !difference.IsSignificant()
}
