package config

import (
	"regexp"
	"strconv"
	"strings"
	"time"
)

// MaxDuration is the longest duration that a file may contain: ten years.
const MaxDuration = 10 * 365 * 24 * time.Hour

var unitsByName = indexUnits(map[time.Duration]string{
	time.Nanosecond:  "ns nsec nanos nanosecond nanoseconds",
	time.Microsecond: "us µs μs usec micros microsecond microseconds",
	time.Millisecond: "ms msec millis millisecond milliseconds",
	time.Second:      "s sec secs second seconds",
	time.Minute:      "m min mins minute minutes",
	time.Hour:        "h hr hrs hour hours",
	24 * time.Hour:   "d day days",
})

func indexUnits(namesByUnit map[time.Duration]string) map[string]time.Duration {
	units := map[string]time.Duration{}
	for unit, names := range namesByUnit {
		for name := range strings.FieldsSeq(names) {
			units[name] = unit
		}
	}
	return units
}

// Unit looks up a unit of time by any of its names, in any letter case.
func Unit(name string) (unit time.Duration, ok bool) {
	unit, ok = unitsByName[strings.ToLower(name)]
	return unit, ok
}

// durationTermPattern matches a number and a unit, with any Unicode spaces around them.
var durationTermPattern = regexp.MustCompile(
	`^[\s\pZ]*((?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)[\s\pZ]*(\pL+)[\s\pZ]*`)

// parseDuration sums terms such as "1.5 s" or "1h 30min". The total saturates at MaxDuration+1.
func parseDuration(text string) (total time.Duration, ok bool) {
	remaining := strings.ToLower(text)
	for remaining != "" {
		term := durationTermPattern.FindStringSubmatch(remaining)
		if term == nil || unitsByName[term[2]] == 0 {
			return 0, false
		}
		count, _ := strconv.ParseFloat(term[1], 64) // The pattern matches only numbers.
		nanoseconds := min(float64(count*float64(unitsByName[term[2]]))+0.5, float64(2*MaxDuration))
		total = min(total+time.Duration(nanoseconds), MaxDuration+1)
		remaining = remaining[len(term[0]):]
	}
	return total, text != ""
}

// FormatDuration formats duration with a single unit, as in "250ms", "90s" or "2h".
func FormatDuration(duration time.Duration) string {
	switch {
	case duration > 0 && duration%time.Hour == 0:
		return formatNumber(duration.Hours()) + "h"
	case duration >= time.Minute:
		return formatNumber(duration.Seconds()) + "s"
	}
	return duration.String()
}
