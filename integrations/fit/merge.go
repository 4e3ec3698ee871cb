package fit

import (
	"cmp"
	"slices"
	"time"

	"example.com/qsim/internal/measurement"
)

// mergeSources returns the requests of all the sources in order of Start, on one time axis that starts at 0 and has
// no long idle gaps. It modifies the sources' requests in place. It fails if two sources hold the same test.
func (m *Model) mergeSources() ([]measurement.Request, error) {
	sharesTimeAxis := true
	for i, source := range m.sources {
		for _, earlier := range m.sources[:i] {
			if isSameTest(source.Requests, earlier.Requests) {
				return nil, m.newError(earlier.Name+" and "+source.Name+" are two copies of one test", "pass each test once")
			}
			hasAbsoluteTimes := source.HasAbsoluteTime && earlier.HasAbsoluteTime
			sharesTimeAxis = sharesTimeAxis && hasAbsoluteTimes && couldShareService(source.Requests, earlier.Requests)
		}
	}
	if !sharesTimeAxis {
		m.addWarning(m.sources[0].Name, "this file and the others were treated as separate, consecutive tests",
			"if they ran concurrently, combine them into one file")
	}
	merged := m.sources[0].Requests
	for _, source := range m.sources[1:] {
		if !sharesTimeAxis {
			shiftStarts(source.Requests, findLastEnd(merged)-source.Requests[0].Start)
		}
		merged = append(merged, source.Requests...)
	}
	slices.SortStableFunc(merged, func(a, b measurement.Request) int { return cmp.Compare(a.Start, b.Start) })
	removeIdleGaps(merged)
	return merged, nil
}

// isSameTest reports whether a and b have the same length and the same slowest request, to within the precision of
// different file formats. That is no evidence if the first request is as slow as any, as it is with constant latency.
func isSameTest(a, b []measurement.Request) bool {
	if len(a) != len(b) {
		return false
	}
	slowestA := findSlowest(a)
	slowestB := findSlowest(b)
	return (slowestA.Latency-slowestB.Latency).Abs() < 2*time.Microsecond &&
		(slowestA.Start-slowestB.Start).Abs() < 2*time.Second &&
		a[0].Latency != slowestA.Latency
}

func findSlowest(requests []measurement.Request) measurement.Request {
	return slices.MaxFunc(requests, func(a, b measurement.Request) int { return cmp.Compare(a.Latency, b.Latency) })
}

func findLastEnd(requests []measurement.Request) time.Duration {
	return slices.MaxFunc(requests, func(a, b measurement.Request) int { return cmp.Compare(a.End(), b.End()) }).End()
}

func shiftStarts(requests []measurement.Request, offset time.Duration) {
	for i := range requests {
		requests[i].Start += offset
	}
}

// couldShareService returns false if tests a and b cannot have used one queue: they start at exactly the same time,
// or their mean latencies differ by 30% or more while they overlap.
func couldShareService(a, b []measurement.Request) bool {
	const minOverlapCount = 200 // requests, below which the means are too noisy to compare
	if a[0].Start == b[0].Start {
		return false
	}
	overlapStart := max(a[0].Start, b[0].Start)
	overlapEnd := min(a[len(a)-1].Start, b[len(b)-1].Start)
	latencyInOverlap := func(r measurement.Request) (float64, bool) {
		return r.Latency.Seconds(), r.Start >= overlapStart && r.Start <= overlapEnd
	}
	latenciesA := collectSample(a, latencyInOverlap)
	latenciesB := collectSample(b, latencyInOverlap)
	if min(len(latenciesA), len(latenciesB)) < minOverlapCount {
		return true
	}
	return max(latenciesA.mean(), latenciesB.mean()) < 1.3*min(latenciesA.mean(), latenciesB.mean())
}

// removeIdleGaps shifts the sorted requests to start at 0, and removes the pauses between tests, which would otherwise
// count as time under no load.
func removeIdleGaps(requests []measurement.Request) {
	maxGap := computeMaxIdleGap(requests)
	removedTime := requests[0].Start
	busyUntil := requests[0].Start
	for i, request := range requests {
		if gap := request.Start - busyUntil; gap > maxGap {
			removedTime += gap
		}
		busyUntil = max(busyUntil, request.End())
		requests[i].Start -= removedTime
	}
}

// computeMaxIdleGap returns the longest idle time that is still part of a test: the typical time for 100 requests to
// arrive, and at least a second. It is a minute if there are too few requests to tell.
func computeMaxIdleGap(requests []measurement.Request) time.Duration {
	const groupSize = 20
	var groupDurations []float64
	for i := groupSize; i < len(requests); i += groupSize {
		groupDurations = append(groupDurations, (requests[i].Start - requests[i-groupSize].Start).Seconds())
	}
	if len(groupDurations) == 0 {
		return time.Minute
	}
	return max(time.Second, secondsToDuration(5*newSample(groupDurations).median()))
}
