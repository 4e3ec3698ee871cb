package guard

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/qsim/policies"
)

// The headers that qsim defines because no standard does, in HTTP's canonical form.
const (
	// CriticalityHeader carries the criticality of a request, unless it is policies.Default.
	CriticalityHeader = "Criticality"
	// WantQueueDelayHeader asks the server to respond with QueueDelayHeader.
	WantQueueDelayHeader = "Want-Queue-Delay"
	// QueueDelayHeader carries the server's queue delay, in nanoseconds.
	QueueDelayHeader = "Queue-Delay-Ns"
)

// MaxDuration is about 36 years. Every duration from a peer is clamped to it, so that sums cannot overflow.
const MaxDuration time.Duration = 1 << 60

var criticalityNames = policies.Default.Choices()

// ParseCriticality parses the values of CriticalityHeader, ignoring case. It returns fallback unless there is
// exactly one value, and that value names a criticality.
func ParseCriticality(values []string, fallback policies.Criticality) policies.Criticality {
	if len(values) != 1 {
		return fallback
	}
	index := slices.IndexFunc(criticalityNames, func(name string) bool { return strings.EqualFold(name, values[0]) })
	if index < 0 {
		return fallback
	}
	return policies.Criticality(index)
}

// FormatCriticality is the inverse of ParseCriticality.
func FormatCriticality(criticality policies.Criticality) string { return criticalityNames[criticality] }

// ParseDuration parses digits as a decimal count of unit, and saturates at MaxDuration.
// It returns 0 and false if digits is empty or has any other character, such as a sign or a space.
func ParseDuration(digits string, unit time.Duration) (duration time.Duration, ok bool) {
	for _, digit := range []byte(digits) {
		if digit < '0' || digit > '9' {
			return 0, false
		}
		shifted := min(duration, MaxDuration/10+1) * 10
		duration = min(shifted+time.Duration(digit-'0')*unit, MaxDuration)
	}
	return duration, digits != ""
}

// FormatDuration formats duration as a decimal count of unit, rounded up. It saturates at MaxDuration.
func FormatDuration(duration, unit time.Duration) string {
	unitCount := (min(duration, MaxDuration) + unit - 1) / unit
	return strconv.FormatInt(int64(unitCount), 10)
}
