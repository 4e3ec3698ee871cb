package measurement

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A time between these bounds, which are in the years 2001 and 2199, is a Unix time. A smaller one is an offset.
const (
	minAbsoluteTime = 1e9 * time.Second
	maxAbsoluteTime = 230 * 365 * 24 * time.Hour
)

const roundedTimeHint = "use the original file, because a spreadsheet rounds times to the precision that it displays"

func sinceEpoch(t time.Time) time.Duration { return t.Sub(time.Unix(0, 0)) }

// parseTime parses the cell of c in row as a date, a Unix time in any unit, or an offset.
func (c *column) parseTime(row csvRow) (time.Duration, error) {
	cell := row.cell(c.index)
	number, suffix := splitQuantity(cell)
	_, hasTimeUnit := parseTimeUnit(suffix)
	isDottedDate := strings.Count(number, ".") == 2 && looksLikeDate(cell)
	if cell == "" || suffix != "" && !hasTimeUnit || isDottedDate {
		return c.parseDate(cell)
	}
	number, err := c.normalizeNumber(number)
	if err != nil {
		return 0, err
	}
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || value < 0 || suffix != "" {
		return c.parseDuration(row) // This applies the unit in the cell, or reports the invalid number.
	}
	if value >= minAbsoluteTime.Seconds() && hasShortMantissa(number) {
		return 0, c.newError(cell+" has too few digits to give the time in seconds", roundedTimeHint)
	}
	scale, err := c.resolveTimeScale(cell, value)
	if err != nil {
		return 0, err
	}
	return scaleTimestamp(number, value, scale), nil
}

// hasShortMantissa reports whether number is in scientific notation, with fewer than the 10 digits of a Unix time
// in seconds.
func hasShortMantissa(number string) bool {
	exponentIndex := strings.IndexAny(number, "eE")
	return exponentIndex > 0 && exponentIndex < len("1.700000000")
}

// resolveTimeScale returns the factor that converts value, which was parsed from cell, to seconds. If the column has
// no unit, the magnitude of a Unix time implies it.
func (c *column) resolveTimeScale(cell string, value float64) (float64, error) {
	switch {
	case c.scale != 0:
		return c.scale, nil
	case c.assumesSeconds:
		return 1, nil
	case value < minAbsoluteTime.Seconds():
		return 1, c.assumeSeconds(cell)
	}
	scale := 1.0
	for value*scale > maxAbsoluteTime.Seconds() && scale > 2*nanosecondScale {
		scale /= 1000
	}
	return scale, nil
}

// assumeSeconds accepts offsets that have no unit as seconds, with a warning, if no other unit is likely: they have
// decimals, or are the times of monitoring data that is not replayed. Otherwise it fails. The cell is the first offset.
func (c *column) assumeSeconds(cell string) error {
	// Spreadsheets store a date as the days since 1900. These bounds are in the years 2009 and 2064.
	const minSerialDate, maxSerialDate = 40_000, 60_000
	parser := c.table.parser
	value, _ := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64)
	hasDecimals := slices.ContainsFunc(c.table.sampleRows, func(row csvRow) bool {
		return strings.ContainsAny(row.cell(c.index), ".,")
	})
	if hasDecimals && value > minSerialDate && value < maxSerialDate {
		return c.newError(fmt.Sprintf("%.40s could be seconds, or a spreadsheet's serial date", cell),
			"save it as a date and time, or add _s to the column's name")
	}
	if !hasDecimals && (!c.isSeriesTime || parser.options.Required == TimesOnly) {
		return c.newMissingUnitError(cell)
	}
	c.assumesSeconds = true
	parser.addWarning(c.name, assumedSecondsMessage, unitSuffixHint)
	return nil
}

// assumedSecondsMessage is the warning for a column or series that has no unit.
const assumedSecondsMessage = "has no unit, so it was read as seconds"

// scaleTimestamp returns value × scale seconds, where value was parsed from number. A float64 cannot represent a Unix
// time to the nanosecond, so the integer and fractional digits are scaled separately if possible.
func scaleTimestamp(number string, value, scale float64) time.Duration {
	integerDigits, fractionDigits, _ := strings.Cut(number, ".")
	integer, err := strconv.ParseInt(integerDigits, 10, 64)
	if err != nil || value*scale > maxAbsoluteTime.Seconds() || strings.ContainsAny(fractionDigits, "eE") {
		return secondsToDuration(value * scale)
	}
	timestamp := time.Duration(integer) * secondsToDuration(scale)
	if fractionDigits != "" {
		fraction, _ := strconv.ParseFloat("0."+fractionDigits, 64) // These digits are part of a valid number.
		timestamp += secondsToDuration(fraction * scale)
	}
	return timestamp
}
