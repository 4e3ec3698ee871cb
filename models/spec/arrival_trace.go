package spec

import (
	"math"
	"slices"
	"sort"
	"time"

	"example.com/qsim/sim"
)

// ArrivalTrace is measured traffic, as a cumulative count of requests over time. A load factor scales the count and
// not the time, so a spike stays at its recorded time.
type ArrivalTrace struct {
	// Times is in ascending order. The last element is the end of the trace.
	Times []time.Duration
	// Counts holds the number of requests before each of Times. Between two times they arrive as a Poisson process.
	// If Counts is nil, one request arrived at each time but the last.
	Counts []float64
}

// Duration returns the time at which the trace ends.
func (t *ArrivalTrace) Duration() time.Duration { return t.Times[len(t.Times)-1] }

// MeanRate returns the mean number of requests per second.
func (t *ArrivalTrace) MeanRate() float64 { return t.RequestCount() / t.Duration().Seconds() }

// RequestCount returns the number of requests in the trace.
func (t *ArrivalTrace) RequestCount() float64 { return t.countAtIndex(len(t.Times) - 1) }

func (t *ArrivalTrace) countAtIndex(i int) float64 {
	if t.Counts == nil {
		return float64(i)
	}
	return t.Counts[i]
}

// CountAtTime returns the cumulative count at now, by linear interpolation. The trace repeats without end.
func (t *ArrivalTrace) CountAtTime(now time.Duration) float64 {
	cycleCount := now / t.Duration()
	offset := now % t.Duration()
	countOfCycles := float64(float64(cycleCount) * t.RequestCount())
	i, _ := slices.BinarySearch(t.Times, offset)
	if i == 0 {
		return countOfCycles
	}
	fraction := float64(offset-t.Times[i-1]) / float64(t.Times[i]-t.Times[i-1])
	segmentCount := t.countAtIndex(i) - t.countAtIndex(i-1)
	return countOfCycles + t.countAtIndex(i-1) + float64(fraction*segmentCount)
}

// TimeAtCount is the inverse of CountAtTime.
func (t *ArrivalTrace) TimeAtCount(count float64) time.Duration {
	remainder := math.Mod(count, t.RequestCount())
	i := int(remainder)
	if t.Counts != nil {
		i = sort.Search(len(t.Counts), func(i int) bool { return t.Counts[i] > remainder }) - 1
	}
	fraction := (remainder - t.countAtIndex(i)) / (t.countAtIndex(i+1) - t.countAtIndex(i))
	cycleCount := math.Round((count - remainder) / t.RequestCount())
	cyclesNs := float64(cycleCount * float64(t.Duration()))
	segmentNs := float64(fraction * float64(t.Times[i+1]-t.Times[i]))
	return t.Times[i] + sim.DurationFromNanos(cyclesNs+segmentNs)
}
