package measurement

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/prometheus/common/model"
)

// convertMetrics converts r.metrics to series of rates and latencies, and to r.data.Histogram.
func (r *Reader) convertMetrics() error {
	metrics := mergeScrapes(r.metrics)
	if len(metrics) == 0 {
		return nil
	}
	family, err := r.selectHistogramFamily(metrics)
	if err != nil {
		return err
	}
	if len(family) > 0 {
		if err := r.addHistogram(family); err != nil {
			return err
		}
	}
	latestSeries := map[descriptor]*series{}
	for _, m := range metrics {
		// Beside a histogram, named metrics are the unrelated rest of a scrape. Unnamed ones are the results of queries.
		if slices.Contains(family, m) || len(family) > 0 && m.name() != "" {
			continue
		}
		converted, err := r.convertMetric(m)
		if err != nil {
			return err
		}
		for _, s := range converted {
			r.addOrSumSeries(s, latestSeries)
		}
	}
	if len(r.series) == 0 && r.data.Histogram == nil {
		return newDiagnostics(metrics[0].fileName, 0, "", "has no latency histogram and no rate",
			"use a scrape that has NAME_bucket lines, or the responses to queries")
	}
	return nil
}

// addOrSumSeries adds s to r.series and latestSeries. If s is a rate that differs from the latest series with its
// descriptor only in its labels, it adds the values of s to that series instead.
func (r *Reader) addOrSumSeries(s *series, latestSeries map[descriptor]*series) {
	sum := latestSeries[s.descriptor]
	isSameMetric := sum != nil && sum.fileName == s.fileName && sum.name == s.name
	switch {
	case isSameMetric && !s.role.isLatency():
		sum.points = sumPoints(sum.points, s.points)
	case len(s.points) > 0:
		latestSeries[s.descriptor] = s
		r.series = append(r.series, s)
	}
}

// sumPoints returns the points of a and b in order of time, with one sum for the values at each time.
func sumPoints(a, b []point) []point {
	points := slices.Concat(a, b)
	slices.SortStableFunc(points, comparePointTimes)
	var sums []point
	for _, p := range points {
		if last := len(sums) - 1; last >= 0 && sums[last].time == p.time {
			sums[last].value += p.value
		} else {
			sums = append(sums, p)
		}
	}
	return sums
}

var counterSuffixPattern = regexp.MustCompile(`_(total|count)$`)

// convertMetric returns the series for m. A rate with a failure status gives a second series, of failures.
// An unrelated metric in a scrape gives none. It fails if m is the result of a query and its meaning is unknown.
func (r *Reader) convertMetric(m *metric) ([]*series, error) {
	fileAlias := r.Aliases[strings.ToLower(filepath.Base(m.fileName))]
	name := cmp.Or(fileAlias, r.resolveAlias(m.displayName()))
	isRuntimeMetric := strings.HasPrefix(name, "go_") || strings.HasPrefix(name, "process_")
	if isRuntimeMetric || strings.HasSuffix(m.name(), "_sum") {
		return nil, nil
	}

	s := &series{descriptor: describeMetric(m, name), fileName: m.fileName, name: m.displayName()}
	isCounter := counterSuffixPattern.MatchString(m.name())
	switch {
	case isCounter && m.lacksTimestamps:
		return nil, nil
	case isCounter && s.role == roleFailures:
		s.points = m.counterRates()
		s.scale = 0 // The values are rates, even if the name suggests a ratio.
	case isCounter:
		s.points = m.counterRates()
		s.role = roleRate
		s.scale = 1
	case s.role.isSeriesValue():
		s.points = scalePoints(m.points, r.resolveSeriesScale(s))
	case m.name() != "" && m.lacksTimestamps:
		return nil, nil
	default:
		return nil, s.newError("has a name that does not identify a rate or a latency",
			"give the file a name such as rate.json, mean_seconds.json or p99_seconds.json"+
				r.formatAliasHint(escapeText(s.name), "rate"))
	}
	if s.role == roleRate && m.countsFailures() {
		failures := &series{descriptor: descriptor{role: roleFailures}, fileName: s.fileName, name: s.name, points: s.points}
		return []*series{s, failures}, nil
	}
	return []*series{s}, nil
}

// describeMetric infers a descriptor from name or, if that is not recognized, from the values of the labels of m.
// A quantile label overrides both.
func describeMetric(m *metric, name string) descriptor {
	result := parseColumnName(name)
	if !result.role.isSeriesValue() && !counterSuffixPattern.MatchString(name) {
		for _, label := range slices.Sorted(maps.Keys(m.labels)) {
			if fromLabel := parseColumnName(string(m.labels[label])); fromLabel.role.isAggregate() {
				result = fromLabel
				break
			}
		}
	}
	if probability := parseQuantileProbability("quantile " + string(m.labels[model.QuantileLabel])); probability > 0 {
		result.role = roleQuantile
		result.probability = probability
	}
	return result
}

// resolveSeriesScale returns the scale of s. For a latency with no unit and no Options.DefaultUnit, it warns and
// assumes seconds, which is the convention of Prometheus.
func (r *Reader) resolveSeriesScale(s *series) float64 {
	switch {
	case s.scale != 0:
		return s.scale
	case !s.role.isLatency():
		return 1
	case r.DefaultUnit != 0:
		return r.DefaultUnit.Seconds()
	}
	hint := "for another unit, use " + r.formatOption(optionUnit, "ms")
	r.addWarnings(newDiagnostics(s.fileName, 0, s.name, assumedSecondsMessage, hint))
	return 1
}

// scalePoints removes the negative values from points and multiplies the others by scale, in place.
func scalePoints(points []point, scale float64) []point {
	points = slices.DeleteFunc(points, func(p point) bool { return p.value < 0 })
	for i := range points {
		points[i].value *= scale
	}
	return points
}
