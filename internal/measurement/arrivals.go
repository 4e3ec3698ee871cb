package measurement

import (
	"fmt"
	"math"
	"time"
)

// maxCount bounds a count of requests, far above any real one, so that it converts to an int64.
const maxCount = 1e18

// Arrivals returns the arrival process of the first source. The last of times is the end of the trace.
// Absolute times are made relative to the first one, and offsets are unchanged.
//
// For individual requests, each of the other times is one request, and cumulativeCounts is nil. For a rate over time,
// cumulativeCounts[i] is the number of requests before times[i]. Arrivals fails if the source has neither.
func (d *Data) Arrivals() (times []time.Duration, cumulativeCounts []float64, err error) {
	requests := d.Sources[0].Requests
	if len(requests) == 0 {
		return d.integrateRates()
	}
	for _, request := range requests {
		times = append(times, request.Start)
	}
	makeRelative(times)
	// If the trace repeats, the delay before its first request is part of the gap after its last one.
	finalGap := max(1, computeMeanGap(times)-times[0])
	return append(times, times[len(times)-1]+finalGap), nil, nil
}

// integrateRates implements Arrivals for monitoring data. Each rate applies until the next sample.
func (d *Data) integrateRates() (times []time.Duration, cumulativeCounts []float64, err error) {
	var rates []float64
	for _, sample := range d.Samples {
		if rate := sample.OfferedRate(); !math.IsNaN(rate) {
			times = append(times, sample.Time)
			rates = append(rates, rate)
		}
	}
	// In a CSV with no time column, the times of the samples are only row numbers.
	hasTimes := d.Sources[0].HasTimes || d.Sources[0].Format == formatPrometheus
	if !hasTimes || len(times) < 2 || times[0] == times[len(times)-1] {
		return nil, nil, d.newError("contains no request times and no rate over time",
			"use a load test, or a CSV with the header time_s or time_s,rate")
	}
	makeRelative(times)
	times = append(times, times[len(times)-1]+max(1, computeMeanGap(times)))

	cumulativeCounts = make([]float64, len(times))
	for i, rate := range rates {
		intervalSeconds := (times[i+1] - times[i]).Seconds()
		cumulativeCounts[i+1] = cumulativeCounts[i] + float64(rate*intervalSeconds)
	}
	if total := cumulativeCounts[len(rates)]; total == 0 || total > maxCount {
		message := fmt.Sprintf("has rates that add up to %g requests, expected more than 0 and at most %g", total, maxCount)
		return nil, nil, d.newError(message, "export a time range that has traffic, and check the unit of the rate")
	}
	return times, cumulativeCounts, nil
}

// makeRelative subtracts the first of times from all of them, if they are absolute. The threshold has a margin,
// because a start time that was computed from an end timestamp can precede minAbsoluteTime.
func makeRelative(times []time.Duration) {
	if origin := times[0]; origin > minAbsoluteTime/2 {
		for i := range times {
			times[i] -= origin
		}
	}
}

// computeMeanGap returns the mean interval between the sorted times, or one second if they are all equal.
func computeMeanGap(times []time.Duration) time.Duration {
	timeRange := times[len(times)-1] - times[0]
	if timeRange <= 0 {
		return time.Second
	}
	return timeRange / time.Duration(len(times)-1)
}
