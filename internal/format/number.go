// Package format formats numbers and text for terminals, figures, pages and shell commands.
package format

import (
	"math"
	"strconv"
	"strings"

	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

var printer = message.NewPrinter(language.English)

// Decimal formats x with decimalCount decimals and with commas between thousands.
func Decimal(x float64, decimalCount int) string { return printer.Sprintf("%.*f", decimalCount, x) }

// DecimalCount returns the number of decimals needed to show x to significantDigits.
func DecimalCount(x float64, significantDigits int) int {
	if x == 0 || math.IsInf(x, 0) || math.IsNaN(x) {
		return 0
	}
	return max(0, significantDigits-1-int(math.Floor(math.Log10(math.Abs(x)))))
}

// Number formats x to significantDigits, without trailing zeros. It never rounds the integer part to fewer digits.
func Number(x float64, significantDigits int) string {
	text := Decimal(x, DecimalCount(x, significantDigits))
	if strings.Contains(text, ".") {
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

// RoundSignificant rounds x to significantDigits decimal digits. The result is the same on every processor.
func RoundSignificant(x float64, significantDigits int) float64 {
	text := strconv.FormatFloat(x, 'e', significantDigits-1, 64)
	rounded, _ := strconv.ParseFloat(text, 64) // The output of FormatFloat always parses.
	return rounded
}

// TimeUnit returns the unit in which to show a time of the given seconds, and the number of those units per second.
func TimeUnit(seconds float64) (unit string, unitsPerSecond float64) {
	magnitude := math.Abs(seconds)
	switch {
	case magnitude >= 3*3600:
		return "h", 1.0 / 3600
	case magnitude >= 600:
		return "min", 1.0 / 60
	case magnitude == 0 || magnitude >= 1:
		return "s", 1
	case magnitude >= 1e-3:
		return "ms", 1e3
	case magnitude >= 1e-6:
		return "µs", 1e6
	}
	return "ns", 1e9
}

// Seconds formats a time to significantDigits, in the unit that TimeUnit selects.
func Seconds(seconds float64, significantDigits int) string {
	unit, unitsPerSecond := TimeUnit(seconds)
	return Number(seconds*unitsPerSecond, significantDigits) + " " + unit
}
