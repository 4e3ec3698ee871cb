package measurement

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"example.com/qsim/internal/config"
)

// splitQuantity splits a cell such as "1,5 ms" into its number and its unit suffix. Either may be empty.
func splitQuantity(cell string) (number, suffix string) {
	numberEnd := 0
	for i, r := range cell {
		isDigitOrMark := r >= '0' && r <= '9' || r == '.' || r == ','
		if isDigitOrMark || isSignAt(cell, i) || i == numberEnd && isExponentAt(cell, i) {
			numberEnd = i + 1
		} else if !isGroupSeparator(r) {
			break
		}
	}
	return cell[:numberEnd], strings.TrimSpace(cell[numberEnd:])
}

// isSignAt reports whether cell[i] is the sign of a number or of its exponent.
func isSignAt(cell string, i int) bool {
	return (cell[i] == '-' || cell[i] == '+') && (i == 0 || cell[i-1] == 'e' || cell[i-1] == 'E')
}

// isExponentAt reports whether cell[i] is the E of a number in scientific notation.
func isExponentAt(cell string, i int) bool {
	isInterior := i > 0 && i+1 < len(cell)
	return (cell[i] == 'e' || cell[i] == 'E') && isInterior && strings.IndexByte("+-0123456789", cell[i+1]) >= 0
}

// looksLikeQuantity reports whether cell is a number, with or without a unit of time or rate.
func looksLikeQuantity(cell string) bool {
	number, suffix := splitQuantity(cell)
	if !strings.ContainsAny(number, "0123456789") {
		return false
	}
	_, isTime := parseTimeUnit(suffix)
	_, isRate := parseRateUnit(suffix)
	return isTime || isRate
}

// parseTimeUnit returns the length in seconds of a unit such as "ms".
func parseTimeUnit(suffix string) (seconds float64, ok bool) {
	unit, ok := config.Unit(suffix)
	return unit.Seconds(), ok
}

var (
	rateUnitPattern = regexp.MustCompile(
		`^([KkM]?) ?(?:(?i:(?:req|reqs|requests|ops|c)?/(s|sec|m|min)|rps|qps|reqps))?$`)
	multipliersByPrefix = map[string]float64{"": 1, "k": 1e3, "K": 1e3, "M": 1e6}
)

// parseRateUnit returns the rate per second of a unit such as Grafana's "K req/s". The empty suffix is 1.
func parseRateUnit(suffix string) (perSecond float64, ok bool) {
	match := rateUnitPattern.FindStringSubmatch(suffix)
	if match == nil {
		return 0, false
	}
	perSecond = multipliersByPrefix[match[1]]
	if seconds, ok := parseTimeUnit(match[2]); ok {
		perSecond /= seconds
	}
	return perSecond, true
}

// parseQuantity parses the cell of c in row as seconds, a rate per second or a ratio. It fails if the value is
// negative, or has no known unit.
func (c *column) parseQuantity(row csvRow) (float64, error) {
	cell := row.cell(c.index)
	number, suffix := splitQuantity(cell)
	number, err := c.normalizeNumber(number)
	if err != nil {
		return 0, err
	}
	scale, isKnownUnit := c.resolveScale(suffix)
	if !isKnownUnit && !c.holdsRates() {
		// The cell may be a duration with several units, such as 1m2.5s.
		if duration, err := time.ParseDuration(cell); err == nil && duration >= 0 {
			return duration.Seconds(), nil
		}
	}
	value, err := strconv.ParseFloat(number, 64)
	switch {
	case err != nil || value < 0:
		return 0, c.newError(fmt.Sprintf("%.40q is not a non-negative number", cell), "correct it, or remove the row")
	case !isKnownUnit:
		return 0, c.newError(fmt.Sprintf("%.40q has an unknown unit", cell),
			`use ns, us, ms, s or req/s; in Grafana, export with "Formatted data" off`)
	case scale != 0:
		return value * scale, nil
	case value != 0 && c.role != roleFailures:
		return 0, c.newMissingUnitError(cell)
	}
	return value, nil
}

// holdsRates reports whether the unit suffixes in c are those of rates, rather than of times.
func (c *column) holdsRates() bool {
	return c.role == roleRate || c.role == roleThroughput || c.role == roleFailures
}

// resolveScale returns the scale of a cell that has the given unit suffix, which overrides the unit of the column.
// The result ok is false if the suffix is not a valid unit for the role of c.
func (c *column) resolveScale(suffix string) (scale float64, ok bool) {
	switch {
	case suffix == "":
		return c.scale, true
	case suffix == "%" && c.role == roleFailures:
		return percentScale, true
	case !c.holdsRates():
		return parseTimeUnit(suffix)
	}
	scale, ok = parseRateUnit(suffix)
	if isPrefixOnly := len(suffix) == 1; isPrefixOnly && c.scale > 0 {
		scale *= c.scale // A suffix such as K multiplies the unit of the column.
	}
	return scale, ok
}

// unitSuffixHint is the hint for a column whose unit is unknown.
const unitSuffixHint = "add a unit to the column's name, such as _ms or _s"

func (c *column) newMissingUnitError(cell string) error {
	options := c.table.parser.options
	hint := unitSuffixHint
	if c.role.isLatency() || options.Required == TimesOnly {
		hint += ", or use " + options.formatOption(optionUnit, "ms")
	}
	return c.newError(fmt.Sprintf("%.40s has no unit", cell), hint)
}

// parseDuration is parseQuantity for a column of latencies or offsets.
func (c *column) parseDuration(row csvRow) (time.Duration, error) {
	seconds, err := c.parseQuantity(row)
	return secondsToDuration(seconds), err
}

// secondsToDuration rounds seconds to a nanosecond. To avoid overflow it saturates, just outside the range of valid
// times and latencies, so that validation still rejects the result.
func secondsToDuration(seconds float64) time.Duration {
	const maxNs = float64(maxAbsoluteTime + time.Hour)
	return time.Duration(math.Round(max(-1, min(seconds*1e9, maxNs))))
}
