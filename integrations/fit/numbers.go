package fit

import (
	"math"
	"time"

	"example.com/qsim/internal/config"
	"example.com/qsim/internal/format"
)

// printedDigits is the number of significant digits in printed values.
const printedDigits = 3

// secondsToDuration rounds seconds to a nanosecond, and saturates at config.MaxDuration.
func secondsToDuration(seconds float64) time.Duration {
	return time.Duration(math.Round(min(seconds, config.MaxDuration.Seconds()) * 1e9))
}

// roundUpToPreferredNumber returns the first of 1, 2, 3, 5, 10, 20 and so on, in any decade, that is at least x.
func roundUpToPreferredNumber(x float64) float64 {
	const roundingTolerance = 1.000001
	decade := math.Pow10(int(math.Floor(math.Log10(x))))
	for _, mantissa := range []float64{1, 2, 3, 5} {
		if x <= mantissa*decade*roundingTolerance {
			return mantissa * decade
		}
	}
	return 10 * decade
}

func formatNumber(x float64) string { return format.Number(x, printedDigits) }

func formatPercent(fraction float64) string { return format.Number(100*fraction, 2) + "%" }
