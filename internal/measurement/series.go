package measurement

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"sort"
	"time"
)

// series is one quantity over time. Its values are in seconds, rates per second or ratios. For roleFailures, they are
// ratios if the scale is nonzero, and otherwise rates.
type series struct {
	descriptor
	fileName, name string
	// points is in ascending order of time.
	points []point
	// histograms has one entry per point if the series is a mean latency that was computed from buckets.
	histograms []*Histogram
}

type point struct {
	time  time.Duration
	value float64
}

func comparePointTimes(a, b point) int { return cmp.Compare(a.time, b.time) }

func (s *series) newError(message, hint string) error {
	return newDiagnostics(s.fileName, 0, s.name, message, hint)
}

// findNearestPoint returns the index of the point nearest to target, and whether it is within maxDistance.
func (s *series) findNearestPoint(target, maxDistance time.Duration) (index int, ok bool) {
	index = sort.Search(len(s.points), func(i int) bool { return s.points[i].time >= target })
	if index == len(s.points) || index > 0 && target-s.points[index-1].time < s.points[index].time-target {
		index--
	}
	return index, (s.points[index].time - target).Abs() <= maxDistance
}

// medianInterval returns the typical time between consecutive points, or 0 if there is only one point.
func (s *series) medianInterval() time.Duration {
	intervals := []time.Duration{0}
	for i := 1; i < len(s.points); i++ {
		intervals = append(intervals, s.points[i].time-s.points[i-1].time)
	}
	slices.Sort(intervals)
	return intervals[len(intervals)/2]
}

var errorRatePattern = regexp.MustCompile(`(?i)^(error|failure)[ _]?rate$`)

// holdsErrorRatio reports whether s holds failures as a fraction of the requests. That includes a series called
// "error rate" with no unit and no value above 1, which is the meaning of qsim's own error_rate.
func (s *series) holdsErrorRatio() bool {
	if s.scale != 0 {
		return true
	}
	exceedsOne := func(p point) bool { return p.value > 1 }
	return errorRatePattern.MatchString(s.name) && !slices.ContainsFunc(s.points, exceedsOne)
}

// joinOrder is the order in which series are joined. The first provides the times of the samples. Failures are last,
// because they are subtracted from the rate.
var joinOrder = []role{roleRate, roleThroughput, roleMeanLatency, roleQuantile, roleLatency, roleFailures}

func compareJoinOrder(a, b *series) int {
	return cmp.Or(
		cmp.Compare(slices.Index(joinOrder, a.role), slices.Index(joinOrder, b.role)),
		cmp.Compare(a.probability, b.probability))
}

// joinSeries sorts allSeries by joinOrder, and returns one sample per point of the first. Each other series provides
// its nearest point. It fails if two series hold the same quantity, or if one has no point near any sample.
func (r *Reader) joinSeries(allSeries []*series) ([]MonitoringSample, error) {
	if len(allSeries) == 0 {
		return nil, nil
	}
	slices.SortStableFunc(allSeries, compareJoinOrder)
	primary := allSeries[0]
	samples := make([]MonitoringSample, len(primary.points))
	for i, p := range primary.points {
		samples[i] = MonitoringSample{Time: p.time, Rate: math.NaN(), Throughput: math.NaN(), MeanLatency: math.NaN()}
	}
	for i, s := range allSeries {
		if i > 0 && s.isSameQuantity(allSeries[i-1].descriptor) {
			return nil, r.newDuplicateSeriesError(s, allSeries[i-1])
		}
		joinedCount := s.copyToSamples(samples, primary)
		if joinedCount == 0 {
			return nil, s.newError("covers none of the times in "+primary.fileName,
				"export both for the same time range, in the same time zone")
		}
	}
	return samples, nil
}

func (r *Reader) newDuplicateSeriesError(s, other *series) error {
	message := fmt.Sprintf("holds the %s, but so does %.60q in %s", s.role, other.name, other.fileName)
	return s.newError(message, "select one with "+r.formatOption(optionMatch, "NAME")+", or sum them in the query")
}

// copyToSamples sets the quantity of s in samples, which have the times of primary. It skips a sample that is over
// half an interval from every point of s, and returns the number that it set.
func (s *series) copyToSamples(samples []MonitoringSample, primary *series) (joinedCount int) {
	maxDistance := max(s.medianInterval(), primary.medianInterval()) / 2
	isErrorRatio := s.role == roleFailures && s.holdsErrorRatio()
	for i := range samples {
		pointIndex := i
		if s != primary {
			nearestIndex, ok := s.findNearestPoint(samples[i].Time, maxDistance)
			if !ok {
				continue
			}
			pointIndex = nearestIndex
		}
		value := s.points[pointIndex].value
		if isErrorRatio {
			value = float64(value * samples[i].Rate)
		}
		samples[i].setValue(s.descriptor, value)
		if s.histograms != nil {
			samples[i].Histogram = s.histograms[pointIndex]
		}
		joinedCount++
	}
	return joinedCount
}

// setValue sets the field for quantity. A rate of failures sets Throughput, and roleLatency sets MeanLatency, unless
// those fields were measured directly.
func (s *MonitoringSample) setValue(quantity descriptor, value float64) {
	switch quantity.role {
	case roleRate:
		s.Rate = value
	case roleThroughput:
		s.Throughput = value
	case roleFailures:
		if math.IsNaN(s.Throughput) && value > 0 {
			s.Throughput = max(0, s.Rate-value)
		}
	case roleQuantile:
		s.Quantiles = append(s.Quantiles, Quantile{Probability: quantity.probability, Value: secondsToDuration(value)})
	case roleMeanLatency, roleLatency:
		if math.IsNaN(s.MeanLatency) {
			s.MeanLatency = value
		}
	}
}
