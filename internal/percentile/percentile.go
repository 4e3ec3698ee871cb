// Package percentile parses the names of percentiles, such as p50 and p999.
package percentile

import (
	"regexp"
	"strconv"
)

var namePattern = regexp.MustCompile(`^p(100|\d\d?)\.?(\d*)$`)

// Parse returns the probability, from 0 to 1, of a percentile's name. Digits after the first two are decimals,
// with or without a point: p999 and p99.9 are both 99.9%. The exception is p100, which is the maximum.
func Parse(name string) (probability float64, ok bool) {
	digits := namePattern.FindStringSubmatch(name)
	if digits == nil {
		return 0, false
	}
	probability, err := strconv.ParseFloat(digits[1]+"."+digits[2]+"e-2", 64)
	if err != nil || probability > 1 {
		return 0, false
	}
	return probability, true
}
