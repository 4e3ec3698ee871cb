package tables

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// significantDigits is the precision of a cell that is not an integer.
const significantDigits = 8

// formulaPrefixes are the characters that make a spreadsheet evaluate a cell, in their ASCII and full-width forms.
const formulaPrefixes = "=+-@＝＋－＠"

var powersOfTen = [...]float64{1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11}

// FormatNumber returns the cell for value. An integer from 0 up to 1e15 is exact, any other value has
// 8 significant digits, and NaN is the empty cell.
func FormatNumber(value float64) string {
	cell, _ := appendNumber(nil, value)
	return string(cell)
}

// appendNumber appends the cell for value to buffer. It also returns the value that parsing the cell gives.
//
// A timeline has tens of thousands of cells per run, so common magnitudes are formatted with integer
// arithmetic, which is several times faster than formatting and parsing a float.
func appendNumber(buffer []byte, value float64) (extended []byte, rounded float64) {
	integer := math.RoundToEven(value)
	switch {
	case math.IsNaN(value):
		return buffer, value
	case value == 0:
		return append(buffer, '0'), 0
	case value < 1e-4 || integer >= 1e15:
		start := len(buffer)
		buffer = strconv.AppendFloat(buffer, value, 'g', significantDigits, 64)
		rounded, _ = strconv.ParseFloat(string(buffer[start:]), 64) // AppendFloat's output always parses.
		return buffer, rounded
	case value == integer || value >= 1e7:
		return strconv.AppendUint(buffer, uint64(integer), 10), integer
	}
	decimalCount := len(powersOfTen) - 1
	for value*powersOfTen[decimalCount] >= powersOfTen[significantDigits] {
		decimalCount--
	}
	scale := powersOfTen[decimalCount]
	significand := math.RoundToEven(value * scale)
	// significand and scale are both exact, so their quotient equals the result of ParseFloat.
	return appendDecimal(buffer, uint32(significand), decimalCount), significand / scale
}

// appendDecimal appends significand / 10^decimalCount to buffer, without trailing zeros after the decimal point.
func appendDecimal(buffer []byte, significand uint32, decimalCount int) []byte {
	for decimalCount > 0 && significand%10 == 0 {
		significand /= 10
		decimalCount--
	}
	var text [16]byte
	start := len(text)
	for digitCount := 1; digitCount <= decimalCount+1 || significand > 0; digitCount++ {
		start--
		text[start] = '0' + byte(significand%10)
		significand /= 10
		if digitCount == decimalCount {
			start--
			text[start] = '.'
		}
	}
	return append(buffer, text[start:]...)
}

// escapeFormula prefixes text with an apostrophe if a spreadsheet would evaluate it as a formula.
func escapeFormula(text string) string {
	first, _ := utf8.DecodeRuneInString(strings.TrimLeftFunc(text, unicode.IsSpace))
	if strings.ContainsRune(formulaPrefixes, first) {
		return "'" + text
	}
	return text
}

// appendText appends text and a comma to buffer. Unlike encoding/csv, it also quotes text that contains
// a semicolon or a tab, which are the separators in some locales.
func appendText(buffer []byte, text string) []byte {
	if strings.ContainsAny(text, "\",;\t\r\n") {
		text = `"` + strings.ReplaceAll(text, `"`, `""`) + `"`
	}
	buffer = append(buffer, text...)
	return append(buffer, ',')
}
