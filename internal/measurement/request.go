package measurement

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"example.com/qsim/internal/config"
	"example.com/qsim/internal/format"
)

// addRequestIfMatches calls addRequest if Options.Match selects url.
func (p *fileParser) addRequestIfMatches(request Request, url string) error {
	if !p.options.matches(url) {
		p.unmatchedCount++
		return nil
	}
	return p.addRequest(request)
}

// addRequest validates and stores request. Its Start is the file's timestamp until normalizeStartTimes runs.
func (p *fileParser) addRequest(request Request) error {
	const hint = "check its unit, or remove the row"
	switch {
	case request.Latency < 0 || request.Latency > config.MaxDuration:
		return p.newError(fmt.Sprintf("latency (%v) is negative or longer than 10 years", request.Latency), hint)
	case request.Start < 0 || request.Start > maxAbsoluteTime:
		return p.newError("the timestamp is before 1970 or after 2200", hint)
	case len(p.source.Requests) == maxRecordCount:
		return p.newRecordCountError("request")
	}
	p.source.Requests = append(p.source.Requests, request)
	return nil
}

// newRecordCountError reports a file with over maxRecordCount records. The noun says what a record is.
func (p *fileParser) newRecordCountError(noun string) error {
	return p.newError("exceeds the limit of "+format.Plural(maxRecordCount, noun), "use a part of the file")
}

func compareStarts(a, b Request) int { return cmp.Compare(a.Start, b.Start) }

// normalizeStartTimes converts the file's timestamps to start times, sorts the requests by them, and sets
// HasAbsoluteTime and TimeResolution. It fails if the timestamps are implausible or too coarse to use.
func (p *fileParser) normalizeStartTimes() error {
	requests := p.source.Requests
	if !p.source.HasTimes || len(requests) == 0 {
		return nil
	}
	slices.SortStableFunc(requests, compareStarts)
	timeRange := requests[len(requests)-1].Start - requests[0].Start
	if timeRange > config.MaxDuration {
		return p.newError("has timestamps that span more than 10 years",
			"write all the timestamps in one unit, and remove any that are zero")
	}
	p.source.HasAbsoluteTime = requests[0].Start > minAbsoluteTime
	p.source.TimeResolution = findTimeResolution(requests)

	if p.source.HasAbsoluteTime && timeRange > 0 && isRoundedTo(requests, time.Minute) {
		return p.newError("has timestamps that are rounded to minutes", roundedTimeHint)
	}
	if p.source.HasAbsoluteTime && isRoundedTo(requests, time.Second) {
		spreadWithinSeconds(requests)
		p.addWarning("", "has timestamps that are rounded to seconds, so requests were spaced evenly within each second",
			"for precise timestamps from k6, set K6_CSV_TIME_FORMAT=unix_micro or use --out json")
	}
	if p.hasEndTimestamps {
		for i := range requests {
			requests[i].Start -= requests[i].Latency
		}
		slices.SortStableFunc(requests, compareStarts)
	}
	return nil
}

// findTimeResolution returns the largest power of ten, up to one second, that divides every Start in requests.
func findTimeResolution(requests []Request) time.Duration {
	resolution := time.Second
	for _, request := range requests {
		for request.Start%resolution != 0 {
			resolution /= 10
		}
	}
	return resolution
}

// isRoundedTo reports whether every Start in requests, which must be sorted, is a multiple of unit, although there
// are over two requests per unit on average. Sparser requests may really have been sent at those times.
func isRoundedTo(requests []Request, unit time.Duration) bool {
	unitCount := int((requests[len(requests)-1].Start-requests[0].Start)/unit + 1)
	hasRemainder := func(request Request) bool { return request.Start%unit != 0 }
	return len(requests) > 2*unitCount && !slices.ContainsFunc(requests, hasRemainder)
}

// spreadWithinSeconds spaces the sorted requests that share a timestamp evenly over that second. A test covers only
// part of its first and last seconds, so those use the spacing of the adjacent second.
func spreadWithinSeconds(requests []Request) {
	var groups [][]Request
	for len(requests) > 0 {
		groupSize, _ := slices.BinarySearchFunc(requests, Request{Start: requests[0].Start + 1}, compareStarts)
		groups = append(groups, requests[:groupSize])
		requests = requests[groupSize:]
	}
	hasFullSecond := len(groups) > 2
	for groupIndex, group := range groups {
		slotCount := len(group)
		firstSlot := 0
		switch {
		case hasFullSecond && groupIndex == 0:
			slotCount = max(slotCount, len(groups[1]))
			firstSlot = slotCount - len(group)
		case hasFullSecond && groupIndex == len(groups)-1:
			slotCount = max(slotCount, len(groups[groupIndex-1]))
		}
		for i := range group {
			group[i].Start += time.Second * time.Duration(firstSlot+i) / time.Duration(slotCount)
		}
	}
}
