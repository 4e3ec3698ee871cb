package measurement

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// datePattern matches the start of a cell that is probably a date or a time of day, with an optional bracket.
var datePattern = regexp.MustCompile(`^\[?(` +
	`\d{1,2}:\d\d|` + // a time of day
	`(\pL{3,9},? )?` + // a weekday
	`(\d{1,4}[-/. ]+(\d{1,2}|\pL{3,9})[-/. ]+\d{2,4}|` + // 2023-11-14, 14/11/23 or 14 Nov 2023
	`\pL{3,9} +\d{1,2},? \d{4})` + // Nov 14, 2023
	`(\D|$))`)

func looksLikeDate(cell string) bool { return datePattern.MatchString(cell) }

// listTimeLayouts returns the supported layouts for time.Parse, in order of preference: a date, a time of day, or both.
var listTimeLayouts = sync.OnceValue(func() []string {
	dates := []string{
		"2006-1-2", "2006/1/2", "2006.1.2", "Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "2 Jan 2006",
		"2 January 2006", "Mon, 2 Jan 2006", "2/Jan/2006", "2-Jan-2006", "2-Jan-06", "2.1.2006", "2.1.06",
		"2/1/2006", "1/2/2006", "2/1/06", "1/2/06", "2-1-2006", "1-2-2006",
	}
	timesOfDay := []string{"15:04:05", "15:04", "3:04:05 PM", "3:04 PM", "3:04:05 pm"}
	zones := []string{"", "Z07:00", "Z0700", "Z07", " Z07:00", " Z0700", " MST", " -0700 MST"}

	prefixes := []string{""}
	for _, date := range dates {
		prefixes = append(prefixes, date+"T", date+" ", date+", ", date+":")
	}
	layouts := slices.Clone(dates)
	for _, prefix := range prefixes {
		for _, timeOfDay := range timesOfDay {
			for _, zone := range zones {
				layouts = append(layouts, prefix+timeOfDay+zone)
			}
		}
	}
	return layouts
})

func isTimeOfDayLayout(layout string) bool {
	return strings.HasPrefix(layout, "15:") || strings.HasPrefix(layout, "3:")
}

// parseWithLayout returns text as a time since the Unix epoch. A time of day without a date is put on the first day
// of 2002, so that it is after minAbsoluteTime.
func parseWithLayout(layout, text string) (timestamp time.Duration, ok bool) {
	t, err := time.Parse(layout, text)
	if t.Year() == 0 {
		t = t.AddDate(2002, 0, 0)
	}
	return sinceEpoch(t), err == nil
}

// timestampParser is the state for parsing the dates in one column.
type timestampParser struct {
	// candidates holds the layouts that have parsed every row since they were selected. There are two for as long as
	// a date such as 1/2 could have the day or the month first.
	candidates []candidateLayout
	// previousTimeOfDay and dayOffset unwrap times of day that have no date, when they pass midnight.
	previousTimeOfDay, dayOffset time.Duration
}

type candidateLayout struct {
	layout string
	// origin is the time that layout gave for the row at which it was selected.
	origin time.Duration
}

// parseDate parses cell as a date or a time of day. If no candidate layout parses it, it selects new candidates.
func (c *column) parseDate(cell string) (time.Duration, error) {
	const narrowNoBreakSpace = "\u202f" // Browsers write it before AM and PM.
	text := strings.Trim(strings.ReplaceAll(cell, narrowNoBreakSpace, " "), "[]")
	timestamp, isAmbiguous := c.dates.parseWithCandidates(text)
	if len(c.dates.candidates) == 0 {
		c.dates.candidates = c.findCandidateLayouts(text)
		timestamp, isAmbiguous = c.dates.parseWithCandidates(text)
	}
	switch {
	case isAmbiguous:
		return 0, c.newError(fmt.Sprintf("%.40q could have the day or the month first", text), "write dates as 2024-02-01")
	case len(c.dates.candidates) == 0:
		return 0, c.newError(fmt.Sprintf("%.40q is not a timestamp", text),
			"write it as 2023-11-14 22:13:20.25 or as a Unix time, or remove the row")
	case isTimeOfDayLayout(c.dates.candidates[0].layout):
		return c.dates.unwrapTimeOfDay(timestamp), nil
	}
	return timestamp, nil
}

// parseWithCandidates removes the candidates that do not parse text, and returns the timestamp from the first that
// does. The text is ambiguous only if the candidates disagree on the time elapsed since their origins.
func (p *timestampParser) parseWithCandidates(text string) (timestamp time.Duration, isAmbiguous bool) {
	var elapsed time.Duration
	remaining := p.candidates[:0]
	for _, candidate := range p.candidates {
		parsed, ok := parseWithLayout(candidate.layout, text)
		if !ok {
			continue
		}
		if len(remaining) == 0 {
			timestamp = parsed
			elapsed = parsed - candidate.origin
		} else if parsed-candidate.origin != elapsed {
			isAmbiguous = true
		}
		remaining = append(remaining, candidate)
	}
	p.candidates = remaining
	return timestamp, isAmbiguous
}

// unwrapTimeOfDay adds to timeOfDay the number of days that brings it closest to the previous row.
func (p *timestampParser) unwrapTimeOfDay(timeOfDay time.Duration) time.Duration {
	const day = 24 * time.Hour
	if p.previousTimeOfDay > 0 {
		p.dayOffset += (p.previousTimeOfDay - timeOfDay).Round(day)
	}
	p.previousTimeOfDay = timeOfDay
	return timeOfDay + p.dayOffset
}

// findCandidateLayouts returns the layouts that parse text to distinct times and fail on the fewest sample rows.
// The sample decides between day and month order if it has a day above 12.
func (c *column) findCandidateLayouts(text string) []candidateLayout {
	var candidates []candidateLayout
	minFailureCount := len(c.table.sampleRows) + 1
	for _, layout := range listTimeLayouts() {
		origin, ok := parseWithLayout(layout, text)
		hasSameOrigin := func(candidate candidateLayout) bool { return candidate.origin == origin }
		if !ok || slices.ContainsFunc(candidates, hasSameOrigin) {
			continue
		}
		failureCount := c.countLayoutFailures(layout)
		if failureCount < minFailureCount {
			candidates = nil
			minFailureCount = failureCount
		}
		if failureCount == minFailureCount {
			candidates = append(candidates, candidateLayout{layout: layout, origin: origin})
		}
	}
	return candidates
}

// countLayoutFailures tries layout on up to 100 evenly spaced sample rows, including the last.
func (c *column) countLayoutFailures(layout string) int {
	rows := c.table.sampleRows
	stride := 1 + len(rows)/100
	failureCount := 0
	for i := len(rows) - 1; i >= 0; i -= stride {
		if _, ok := parseWithLayout(layout, rows[i].cell(c.index)); !ok {
			failureCount++
		}
	}
	return failureCount
}
