package measurement

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"example.com/qsim/internal/config"
	"example.com/qsim/internal/percentile"
)

// role is the kind of quantity that a column or a series holds.
type role uint8

const (
	roleUnknown role = iota
	roleStartTime
	roleEndTime
	roleLatency
	roleStatus
	roleURL
	roleFailures // an error flag or message per request, or a rate or ratio of errors per interval
	roleRate
	roleThroughput
	roleMeanLatency
	roleQuantile
)

var roleNames = [...]string{
	roleUnknown:     "unknown quantity",
	roleStartTime:   "time",
	roleEndTime:     "end time",
	roleLatency:     "latency",
	roleStatus:      "status",
	roleURL:         "URL",
	roleFailures:    "errors",
	roleRate:        "rate",
	roleThroughput:  "throughput",
	roleMeanLatency: "mean latency",
	roleQuantile:    "quantile",
}

func (r role) String() string { return roleNames[r] }

func (r role) isTime() bool { return r == roleStartTime || r == roleEndTime }

func (r role) isLatency() bool { return r == roleLatency || r == roleMeanLatency || r == roleQuantile }

// isAggregate reports whether r summarizes many requests, and so cannot describe a single one.
func (r role) isAggregate() bool {
	return r == roleRate || r == roleThroughput || r == roleMeanLatency || r == roleQuantile
}

// isSeriesValue reports whether a series can hold r.
func (r role) isSeriesValue() bool { return r.isAggregate() || r == roleLatency || r == roleFailures }

// descriptor says what a column or a series holds, and in which unit.
type descriptor struct {
	role role
	// probability is from 0 to 1 for roleQuantile, such as 0.99 for p99.
	probability float64
	// scale converts a value to seconds, to a rate per second or to a ratio. It is 0 if the unit is unknown.
	scale float64
}

// Common values of descriptor.scale.
const (
	nanosecondScale  = 1e-9
	millisecondScale = 1e-3
	percentScale     = 0.01
)

// isSameQuantity reports whether d and other differ at most in their units.
func (d descriptor) isSameQuantity(other descriptor) bool {
	return d.role == other.role && d.probability == other.probability
}

var (
	camelCaseBoundaryPattern = regexp.MustCompile(`(\p{Ll})(\p{Lu})`)
	wordPattern              = regexp.MustCompile(`[\pL\d]+|%`)
	perTimePattern           = regexp.MustCompile(`(?:/ ?|per[ _]?)(s|sec|second|m|min|minute|h|hour)\b`)
	quantileCallPattern      = regexp.MustCompile(`quantile\W*(0\.\d+)`)
	// percentilePattern captures the integer and fractional digits of "p99.9" in groups 1 and 2, and those of
	// "99.9th" or "99.9%" in groups 3 and 4.
	percentilePattern = regexp.MustCompile(`(?:^|[^\pL\d])(?:p\(?(\d\d)[._,]?(\d*)|(\d\d)[.,]?(\d*) ?(?:th|%))`)
)

// columnName is the name of a column or series in lowercase, with a space at each camel-case boundary.
type columnName struct {
	text  string
	words []string
}

// hasWord reports whether one of candidates is a word of n.
func (n columnName) hasWord(candidates ...string) bool {
	return slices.ContainsFunc(n.words, func(word string) bool { return slices.Contains(candidates, word) })
}

// parseColumnName infers a descriptor from a name such as "Latency (ms)", "p99_seconds", "req/s" or a PromQL query.
func parseColumnName(text string) descriptor {
	text = strings.ToLower(camelCaseBoundaryPattern.ReplaceAllString(text, "$1 $2"))
	name := columnName{text: text, words: wordPattern.FindAllString(text, -1)}
	if probability := parseQuantileProbability(text); probability > 0 {
		return descriptor{role: roleQuantile, probability: probability, scale: name.inferTimeScale()}
	}
	switch role := name.inferRole(); role {
	case roleFailures:
		return descriptor{role: role, scale: name.inferRatioScale()}
	case roleRate, roleThroughput:
		return descriptor{role: role, scale: name.inferRateScale()}
	default:
		return descriptor{role: role, scale: name.inferTimeScale()}
	}
}

// inferRole returns the role of a name that is not a quantile. The first rule that matches applies.
func (n columnName) inferRole() role {
	isPerTime := perTimePattern.MatchString(n.text)
	isIgnoredStatistic := n.hasWord("min", "max", "stddev", "std") && !isPerTime // "req/min" is a rate.
	hasRateWord := n.hasWord("rate", "irate", "rps", "qps", "tps", "rpm", "reqps", "throughput", "goodput", "offered")
	isRate := isPerTime || hasRateWord && !n.hasWord("success", "hit")
	isResponseTime := n.hasWord("time") && n.hasWord("response", "resp", "service", "request", "taken") &&
		!n.hasWord("start", "end", "arrival")
	switch {
	case n.hasWord("error", "errors", "failed", "failures", "5xx"):
		return roleFailures
	case isIgnoredStatistic || n.hasWord("bytes", "size", "cpu", "memory", "users", "vus", "id"):
		return roleUnknown
	case n.hasWord("sum") && n.hasWord("count") && strings.Contains(n.text, "/"):
		return roleMeanLatency
	case isRate && n.hasWord("throughput", "goodput", "achieved", "actual", "completed", "served", "successful"):
		return roleThroughput
	case isRate:
		return roleRate
	case n.hasWord("mean", "avg", "average"):
		return roleMeanLatency
	case isResponseTime,
		n.hasWord("latency", "latencies", "lat", "duration", "elapsed", "rt", "rtt", "took", "work", "responsetime"):
		return roleLatency
	case n.hasWord("end", "ended", "finish", "finished", "completed"):
		return roleEndTime
	case n.hasWord("time", "timestamp", "ts", "t", "date", "datetime", "epoch", "offset"),
		n.hasWord("start", "started", "begin", "arrival", "arrivals", "at", "sent"):
		return roleStartTime
	case n.hasWord("status", "code", "success", "ok", "outcome", "result"):
		return roleStatus
	case n.hasWord("url", "path", "route", "endpoint"):
		return roleURL
	}
	return roleUnknown
}

// inferTimeScale returns the last unit of at most one second in n, in seconds, or 0 if there is none.
func (n columnName) inferTimeScale() float64 {
	for _, word := range slices.Backward(n.words) {
		if unit, ok := config.Unit(word); ok && unit <= time.Second {
			return unit.Seconds()
		}
	}
	return 0
}

// inferRatioScale returns the factor that converts a value to a ratio, or 0 if n does not name a ratio.
func (n columnName) inferRatioScale() float64 {
	switch {
	case n.hasWord("%", "percent", "pct"):
		return percentScale
	case n.hasWord("ratio", "share", "fraction"):
		return 1
	}
	return 0
}

// inferRateScale returns the factor that converts a value to a rate per second, which is also the default unit.
func (n columnName) inferRateScale() float64 {
	if match := perTimePattern.FindStringSubmatch(n.text); match != nil {
		unitSeconds, _ := parseTimeUnit(match[1]) // The pattern matches only known units.
		return 1 / unitSeconds
	}
	if n.hasWord("rpm") {
		return 1.0 / 60
	}
	return 1
}

// parseQuantileProbability returns 0.999 for a lowercase name that contains p999, p99.9, 99.9th or quantile(0.999).
// It returns 0 if name has no quantile, or has p100, which is the maximum.
func parseQuantileProbability(name string) float64 {
	callMatch := quantileCallPattern.FindStringSubmatch(name)
	digitsMatch := percentilePattern.FindStringSubmatch(name)
	probability := 0.0
	switch {
	case callMatch != nil:
		probability, _ = strconv.ParseFloat(callMatch[1], 64) // The pattern matches only numbers.
	case digitsMatch != nil && !strings.Contains(name, "p100"):
		integerDigits := digitsMatch[1] + digitsMatch[3]
		fractionDigits := digitsMatch[2] + digitsMatch[4]
		probability, _ = percentile.Parse("p" + integerDigits + "." + fractionDigits)
	case strings.Contains(name, "median"):
		probability = 0.5
	}
	if probability >= 1 {
		return 0
	}
	return probability
}
