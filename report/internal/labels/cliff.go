package labels

import (
	"slices"

	"example.com/qsim/internal/format"
	"example.com/qsim/models/spec"
	"example.com/qsim/study/cliff"
)

var loadUnitSuffixes = [...]string{
	cliff.RequestsPerSecond: "/s",
	cliff.Users:             " users",
	cliff.LoadMultiplier:    " × load",
}

// FormatLoad formats load to 3 significant digits, followed by unit.
func FormatLoad(unit cliff.LoadUnit, load float64) string {
	return format.Number(load, significantDigits) + loadUnitSuffixes[unit]
}

// DescribeWaitLimit completes the phrase "callers wait ..." for a variant that backlogs.
func DescribeWaitLimit(result *cliff.Cliff) string {
	if slices.ContainsFunc(result.Point.Clients, func(client *spec.Client) bool { return !client.HasTimeout() }) {
		return "without limit"
	}
	return "longer than a run"
}
