package measurement

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

// metric is one Prometheus time series, before its meaning is known.
type metric struct {
	fileName string
	// labels includes the metric's name, unless a PromQL function removed it.
	labels model.Metric
	points []point
	// lacksTimestamps is true if the times of the points give only the order of the scrapes.
	lacksTimestamps bool
	// resetTimes is the set of times by which the process that exports the metric had restarted its counters.
	resetTimes map[time.Duration]bool
}

// name returns the name of m, or "" if m is the result of a PromQL function.
func (m *metric) name() string { return string(m.labels[model.MetricNameLabel]) }

// displayName returns the name of m or, if it has none, the base name of its file without the extension.
func (m *metric) displayName() string {
	baseName := filepath.Base(m.fileName)
	return cmp.Or(m.name(), strings.TrimSuffix(baseName, filepath.Ext(baseName)))
}

var histogramSuffixPattern = regexp.MustCompile(`_(bucket|sum|count)$`)

// familyName returns the name that the buckets, sum and count of a histogram share.
func (m *metric) familyName() string {
	return histogramSuffixPattern.ReplaceAllString(m.displayName(), "")
}

func (m *metric) isBucket() bool { return m.labels[model.BucketLabel] != "" }

// statusLabels lists the labels that may hold a status, in order of preference.
var statusLabels = []model.LabelName{
	"code", "status", "status_code", "response_code", "http_response_status_code", "grpc_code",
}

// countsFailures reports whether m has a status label for a failure. Statuses 400 to 409 and 4xx are not failures.
func (m *metric) countsFailures() bool {
	for _, label := range statusLabels {
		if status := strings.ReplaceAll(string(m.labels[label]), "xx", "00"); status != "" {
			outcome, ok := parseOutcome(status)
			return ok && outcome != Succeeded && !strings.HasPrefix(status, "40")
		}
	}
	return false
}

// mergeScrapes merges the metrics that have the same labels, and sorts their points. Metrics without a name are merged
// only within a file, because the file's name identifies them. Of points with the same time, it keeps the first.
func mergeScrapes(metrics []*metric) []*metric {
	var merged []*metric
	metricsByKey := map[string]*metric{}
	for _, m := range metrics {
		key := m.labels.String()
		if m.name() == "" {
			key += m.fileName
		}
		if first := metricsByKey[key]; first != nil {
			first.points = append(first.points, m.points...)
			continue
		}
		metricsByKey[key] = m
		merged = append(merged, m)
	}
	for _, m := range merged {
		slices.SortStableFunc(m.points, comparePointTimes)
		m.points = slices.CompactFunc(m.points, func(a, b point) bool { return a.time == b.time })
	}
	return merged
}

// counterIncreases returns, for each point of m but the first, the increase since the previous point.
// A decrease, or a time in m.resetTimes, means that the counter restarted from zero.
func (m *metric) counterIncreases() []point {
	var increases []point
	for i := 1; i < len(m.points); i++ {
		increase := m.points[i]
		if previous := m.points[i-1]; increase.value >= previous.value && !m.resetTimes[increase.time] {
			increase.value -= previous.value
		}
		increases = append(increases, increase)
	}
	return increases
}

// counterRates returns counterIncreases as rates per second.
func (m *metric) counterRates() []point {
	rates := m.counterIncreases()
	for i := range rates {
		rates[i].value /= (m.points[i+1].time - m.points[i].time).Seconds()
	}
	return rates
}
