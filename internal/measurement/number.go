package measurement

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"
)

// groupedNumberPatterns maps a thousands separator to the pattern of the numbers that use it.
var groupedNumberPatterns = map[byte]*regexp.Regexp{
	',': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?$`),
	'.': regexp.MustCompile(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?$`),
}

// isGroupSeparator reports whether r separates groups of digits, and is never a decimal mark.
func isGroupSeparator(r rune) bool {
	isDigit := r >= '0' && r <= '9' // This is the common case, and is faster to test.
	return !isDigit && (unicode.IsSpace(r) || r == '\'' || r == '’' || r == '_')
}

// swapMark returns ',' for '.', and '.' for ','.
func swapMark(mark byte) byte {
	if mark == '.' {
		return ','
	}
	return '.'
}

// inferDecimalMark returns the decimal mark that number implies. It returns 0 if number has no mark, or is
// ambiguous, as 1,234 is.
func inferDecimalMark(number string) byte {
	lastIndex := strings.LastIndexAny(number, ".,")
	if lastIndex < 0 {
		return 0
	}
	lastMark := number[lastIndex]
	if !groupedNumberPatterns[lastMark].MatchString(number) {
		return lastMark
	}
	if isRepeated := strings.IndexByte(number, lastMark) < lastIndex; isRepeated {
		return swapMark(lastMark)
	}
	return 0
}

// detectDecimalMark returns the first decimal mark that the sample rows imply in the columns from startIndex up to,
// but not including, endIndex. It returns 0 if they imply none.
func (t *table) detectDecimalMark(startIndex, endIndex int) byte {
	for _, row := range t.sampleRows {
		for i := startIndex; i < min(endIndex, len(row)); i++ {
			number, _ := splitQuantity(row[i])
			if mark := inferDecimalMark(number); mark != 0 && looksLikeQuantity(row[i]) {
				return mark
			}
		}
	}
	return 0
}

// normalizeNumber converts number to the syntax of strconv.ParseFloat. It sets c.decimalMark if that is still
// unknown and number implies it. It fails if number is ambiguous, or is inconsistent with c.decimalMark.
func (c *column) normalizeNumber(number string) (string, error) {
	if strings.ContainsFunc(number, isGroupSeparator) {
		number = strings.Join(strings.FieldsFunc(number, isGroupSeparator), "")
	}
	if c.decimalMark == 0 {
		if !strings.ContainsAny(number, ".,") {
			return number, nil
		}
		c.decimalMark = inferDecimalMark(number)
	}
	if c.decimalMark == 0 {
		// A point is taken as a decimal mark, unless the delimiter suggests a locale that uses the decimal comma.
		if strings.Contains(number, ",") || c.table.delimiter == ';' {
			return "", c.newError(fmt.Sprintf("the separator in %s could mark decimals or thousands", number),
				"save the numbers without thousands separators, or with more decimals")
		}
		return number, nil
	}
	if separator := swapMark(c.decimalMark); strings.IndexByte(number, separator) >= 0 {
		if !groupedNumberPatterns[separator].MatchString(number) {
			message := fmt.Sprintf("%.40s does not use the decimal mark %q of the previous rows", number, c.decimalMark)
			return "", c.newError(message, "use the same decimal mark in every row")
		}
		number = strings.ReplaceAll(number, string(separator), "")
	}
	return strings.Replace(number, ",", ".", 1), nil
}
