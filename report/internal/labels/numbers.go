package labels

import (
	"math"

	"example.com/qsim/internal/format"
)

// significantDigits is the precision of a number that is shown to a reader.
const significantDigits = 3

// FormatRate formats a rate to 3 significant digits, without a unit. It formats +Inf as "∞".
func FormatRate(rate float64) string {
	if math.IsInf(rate, 1) {
		return "∞"
	}
	return format.Number(rate, significantDigits)
}

// FormatPercent formats fraction as an integer percentage: "25%" for 0.25.
func FormatPercent(fraction float64) string { return format.Decimal(100*fraction, 0) + "%" }
