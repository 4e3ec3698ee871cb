package measurement

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

// latencyNamePatterns select among several histograms. Each is applied in turn, unless it matches none of them.
var latencyNamePatterns = []*regexp.Regexp{
	regexp.MustCompile(`duration|latency|seconds|time`),
	regexp.MustCompile(`request|http|rpc`),
	regexp.MustCompile(`server`),
}

// selectHistogramFamily returns the buckets, sums and counts of the histogram of request latency. The result is empty
// if metrics has no histogram. It fails if several histograms are equally likely.
func (r *Reader) selectHistogramFamily(metrics []*metric) ([]*metric, error) {
	var names []string
	for _, m := range metrics {
		if m.isBucket() && !slices.Contains(names, m.familyName()) {
			names = append(names, m.familyName())
		}
	}
	for _, pattern := range latencyNamePatterns {
		if slices.ContainsFunc(names, pattern.MatchString) {
			names = slices.DeleteFunc(names, func(name string) bool { return !pattern.MatchString(name) })
		}
	}
	if len(names) > 1 {
		message := fmt.Sprintf("has several histograms: %.300q", strings.Join(names, ", "))
		hint := "select one with " + r.formatOption(optionMatch, "NAME")
		return nil, newDiagnostics(metrics[0].fileName, 0, "", message, hint)
	}
	isOtherFamily := func(m *metric) bool { return !slices.Contains(names, m.familyName()) }
	return slices.DeleteFunc(slices.Clone(metrics), isOtherFamily), nil
}

// addHistogram adds the latencies in family to r.data.Histogram, and their mean over time to r.series.
// If the times give the length of each interval, it also adds the rates of requests and of failures.
func (r *Reader) addHistogram(family []*metric) error {
	first := family[0]
	// A named metric is a raw counter. An unnamed one is the result of rate(), and is already per second.
	isCounter := first.name() != ""
	hasSeveralScrapes := slices.ContainsFunc(family, func(m *metric) bool { return len(m.points) > 1 })
	countsByTime, err := sumBucketCounts(family, isCounter && hasSeveralScrapes)
	if err != nil {
		return err
	}
	newSeries := func(role role) *series {
		return &series{descriptor: descriptor{role: role}, fileName: first.fileName, name: first.familyName()}
	}
	rates := newSeries(roleRate)
	failures := newSeries(roleFailures)
	means := newSeries(roleMeanLatency)
	means.scale = r.describeName(first.familyName()).scale
	scale := r.resolveSeriesScale(means)

	bounds := listBounds(countsByTime)
	intervalStart := findEarliestTime(family)
	for _, intervalEnd := range slices.Sorted(maps.Keys(countsByTime)) {
		counts := countsByTime[intervalEnd]
		histogram, err := counts.buildHistogram(bounds, scale)
		if err != nil {
			return means.newError(err.Error(), "include every bucket unmodified, and list the scrapes in order")
		}
		intervalSeconds := 1.0
		if isCounter {
			intervalSeconds = (intervalEnd - intervalStart).Seconds()
		}
		intervalStart = intervalEnd
		requestCount := histogram.totalCount() + counts.failureCount
		rates.points = append(rates.points, point{time: intervalEnd, value: requestCount / intervalSeconds})
		failures.points = append(failures.points, point{time: intervalEnd, value: counts.failureCount / intervalSeconds})
		if histogram.totalCount() > 0 {
			r.data.Histogram = r.data.Histogram.Merge(histogram)
			means.points = append(means.points, point{time: intervalEnd, value: histogram.interpolatedMean()})
			means.histograms = append(means.histograms, histogram)
		}
	}
	if r.data.Histogram == nil {
		return means.newError("counts no successful request", "scrape the service while it is under load")
	}
	r.series = append(r.series, means)
	if !isCounter || hasSeveralScrapes && !first.lacksTimestamps {
		r.series = append(r.series, rates, failures)
	}
	return nil
}

func findEarliestTime(family []*metric) time.Duration {
	earliest := maxAbsoluteTime
	for _, m := range family {
		earliest = min(earliest, m.points[0].time)
	}
	return earliest
}

// markResets sets the resetTimes of each metric in family. If one counter decreased, the process restarted, so the
// other buckets with the same labels were also reset, even those that have since passed their previous values.
func markResets(family []*metric) {
	resetTimesByLabels := map[model.Fingerprint]map[time.Duration]bool{}
	for _, m := range family {
		labels := m.labels.Clone()
		delete(labels, model.BucketLabel)
		delete(labels, model.MetricNameLabel)
		fingerprint := labels.Fingerprint()
		if resetTimesByLabels[fingerprint] == nil {
			resetTimesByLabels[fingerprint] = map[time.Duration]bool{}
		}
		m.resetTimes = resetTimesByLabels[fingerprint]
		for i := 1; i < len(m.points); i++ {
			if m.points[i].value < m.points[i-1].value {
				m.resetTimes[m.points[i].time] = true
			}
		}
	}
}

// bucketCounts is the content of a histogram for one interval, summed over all labels, in the unit of the metric.
type bucketCounts struct {
	// cumulativeCounts maps each upper bound to the number of successful requests at or below it.
	cumulativeCounts map[float64]float64
	failureCount     float64
	// latencySum is valid if hasSum is true.
	latencySum float64
	hasSum     bool
}

// sumBucketCounts returns the counts of family at each time. If subtractsScrapes is true, they are the increases since
// the previous scrape, and a metric that is absent from the first scrape counts from zero.
func sumBucketCounts(family []*metric, subtractsScrapes bool) (map[time.Duration]*bucketCounts, error) {
	markResets(family)
	earliestTime := findEarliestTime(family)
	countsByTime := map[time.Duration]*bucketCounts{}
	for _, m := range family {
		bound, err := m.parseBound()
		if err != nil {
			return nil, err
		}
		points := m.points
		if subtractsScrapes {
			points = m.counterIncreases()
			if m.points[0].time > earliestTime {
				points = append(points, m.points[0])
			}
		}
		for _, p := range points {
			if countsByTime[p.time] == nil {
				countsByTime[p.time] = &bucketCounts{cumulativeCounts: map[float64]float64{}}
			}
			countsByTime[p.time].addValue(m, bound, p.value)
		}
	}
	return countsByTime, nil
}

// parseBound returns the upper bound of m, or 0 if m is not a bucket.
func (m *metric) parseBound() (float64, error) {
	if !m.isBucket() {
		return 0, nil
	}
	label := string(m.labels[model.BucketLabel])
	bound, err := strconv.ParseFloat(label, 64)
	if err != nil || math.IsNaN(bound) || bound < 0 {
		message := fmt.Sprintf("le=%.40q is not a latency", label)
		return 0, newDiagnostics(m.fileName, 0, m.displayName(), message, "write a non-negative number, or +Inf")
	}
	return bound, nil
}

// addValue adds one value of m, whose upper bound is bound. Failed requests are counted, but not their latencies.
func (c *bucketCounts) addValue(m *metric, bound, value float64) {
	switch {
	case m.countsFailures():
		if math.IsInf(bound, 1) {
			c.failureCount += value
		}
	case m.isBucket():
		c.cumulativeCounts[bound] += value
	case strings.HasSuffix(m.displayName(), "_sum"):
		c.latencySum += value
		c.hasSum = true
	}
}

// listBounds returns the upper bounds that occur at any time, in ascending order.
func listBounds(countsByTime map[time.Duration]*bucketCounts) []float64 {
	union := map[float64]float64{}
	for _, counts := range countsByTime {
		maps.Copy(union, counts.cumulativeCounts)
	}
	return slices.Sorted(maps.Keys(union))
}

// buildHistogram converts c to a histogram with the given bounds. The scale converts the metric's unit to seconds.
// It fails if the last bound is finite, or if the counts are not cumulative.
func (c *bucketCounts) buildHistogram(bounds []float64, scale float64) (*Histogram, error) {
	// rate() rounds each bucket separately, so a bucket can be slightly below the previous one.
	const minRatioToPrevious = 0.999
	if len(bounds) == 0 || !math.IsInf(bounds[len(bounds)-1], 1) {
		return nil, errors.New(`has no bucket le="+Inf" for successful requests`)
	}
	histogram := &Histogram{Sum: math.NaN()}
	if c.hasSum {
		histogram.Sum = c.latencySum * scale
	}
	previousCount := 0.0
	for _, bound := range bounds {
		count := c.cumulativeCounts[bound]
		if math.IsNaN(count) || count > maxCount {
			return nil, fmt.Errorf(`the count of bucket le="%g" (%g) is over the limit of %g`, bound, count, maxCount)
		}
		if count < previousCount*minRatioToPrevious {
			return nil, fmt.Errorf(`the count of bucket le="%g" (%g) is less than that of the previous bucket (%g)`,
				bound, count, previousCount)
		}
		histogram.Bounds = append(histogram.Bounds, bound*scale)
		histogram.Counts = append(histogram.Counts, max(0, count-previousCount))
		previousCount = max(previousCount, count)
	}
	return histogram, nil
}
