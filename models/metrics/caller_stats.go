package metrics

import (
	"time"

	"example.com/qsim/policies"
)

// CallerStats accumulates the measurements of one client or call until the Recorder collects them.
// The zero value is ready to use.
type CallerStats struct {
	openCount int
	totals    callerTotals
}

// RecordRequestStart counts a new request, which is open until RecordRequestEnd.
func (s *CallerStats) RecordRequestStart() {
	s.totals.counts[requestsStarted]++
	s.openCount++
}

// RecordAttempt counts an attempt that is sent: a first attempt, a retry or a hedge.
func (s *CallerStats) RecordAttempt() { s.totals.counts[attemptsSent]++ }

// RecordRetries counts count attempts as retries. Each also needs a call of RecordAttempt.
func (s *CallerStats) RecordRetries(count int) { s.totals.counts[retriesSent] += count }

// RecordHedges counts count attempts as hedges. Each also needs a call of RecordAttempt.
func (s *CallerStats) RecordHedges(count int) { s.totals.counts[hedgesSent] += count }

// RecordRequestEnd counts the outcome of a request that ended elapsed after its start. outcome must not be
// Canceled or NoOutcome. slo is the caller's current latency objective, or 0 if it has none.
func (s *CallerStats) RecordRequestEnd(outcome policies.Outcome, degraded bool, elapsed, slo time.Duration) {
	s.openCount--
	totals := &s.totals
	totals.outcomeCounts[outcome]++
	if degraded {
		totals.counts[requestsDegraded]++
	}
	if outcome == policies.Succeeded {
		totals.successTimes.record(elapsed)
	} else {
		totals.failureTimes.record(elapsed)
	}
	if slo > 0 {
		totals.counts[requestsWithSLO]++
		if outcome == policies.Succeeded && elapsed <= slo {
			totals.counts[requestsWithinSLO]++
		}
	}
}

// OpenCount returns the number of requests that have started and not ended.
func (s *CallerStats) OpenCount() int { return s.openCount }

// RecentAttemptCount returns the number of attempts sent since the last boundary of a step or a window.
func (s *CallerStats) RecentAttemptCount() int { return s.totals.counts[attemptsSent] }

// The indexes of callerTotals.counts.
const (
	requestsStarted = iota
	requestsDegraded
	requestsWithSLO // ended while the caller had an SLO
	requestsWithinSLO
	attemptsSent
	retriesSent
	hedgesSent
	callerCounterCount
)

// callerTotals holds the additive measurements of a caller over one interval.
type callerTotals struct {
	counts                     [callerCounterCount]int
	outcomeCounts              [len(outcomeColumns)]int
	successTimes, failureTimes histogram
}

var outcomeColumns = [...]Column{
	policies.TimedOut:  TimedOut,
	policies.Rejected:  Rejected,
	policies.Errored:   Errored,
	policies.Throttled: Throttled,
	policies.Succeeded: Succeeded,
}

func (t *callerTotals) add(other *callerTotals) {
	addElements(t.counts[:], other.counts[:])
	addElements(t.outcomeCounts[:], other.outcomeCounts[:])
	t.successTimes.add(&other.successTimes)
	t.failureTimes.add(&other.failureTimes)
}

// addElements adds each element of terms to the element of sums at the same index.
func addElements[N int | float64](sums, terms []N) {
	for i, term := range terms {
		sums[i] += term
	}
}

func (t *callerTotals) reset() {
	clear(t.counts[:])
	clear(t.outcomeCounts[:])
	t.successTimes.reset()
	t.failureTimes.reset()
}

// flushToRow sets the caller columns of row for an interval of the given length, and resets t.
// openCount is the number of requests that are open at the end of the interval. It overwrites snapshot.
func (t *callerTotals) flushToRow(row *Row, length time.Duration, openCount int, snapshot *histogramSnapshot) {
	endedCount := 0
	for outcome, column := range outcomeColumns {
		row[column] = float64(t.outcomeCounts[outcome])
		endedCount += t.outcomeCounts[outcome]
	}
	succeededCount := t.outcomeCounts[policies.Succeeded]
	seconds := length.Seconds()
	row[Requests] = float64(t.counts[requestsStarted])
	row[Degraded] = float64(t.counts[requestsDegraded])
	row[Unfinished] = float64(openCount)
	row[Offered] = float64(t.counts[requestsStarted]) / seconds
	row[AttemptRate] = float64(t.counts[attemptsSent]) / seconds
	row[RetryRate] = float64(t.counts[retriesSent]) / seconds
	row[HedgeRate] = float64(t.counts[hedgesSent]) / seconds
	row[Goodput] = float64(succeededCount) / seconds
	row[SuccessRatio] = ratio(succeededCount, endedCount)
	row[SLORatio] = ratio(t.counts[requestsWithinSLO], t.counts[requestsWithSLO])
	row[Amplification] = ratio(t.counts[attemptsSent], t.counts[requestsStarted])

	snapshot.load(&t.successTimes)
	row[LatencyMean] = snapshot.meanSeconds()
	row[LatencyP50] = snapshot.quantileSeconds(0.5)
	row[LatencyP90] = snapshot.quantileSeconds(0.9)
	row[LatencyP99] = snapshot.quantileSeconds(0.99)
	row[LatencyP999] = snapshot.quantileSeconds(0.999)

	// The elapsed columns cover every outcome. Without failures, the snapshot already does.
	if endedCount > succeededCount {
		t.failureTimes.add(&t.successTimes)
		snapshot.load(&t.failureTimes)
	}
	row[ElapsedMean] = snapshot.meanSeconds()
	row[ElapsedP99] = snapshot.quantileSeconds(0.99)
	t.reset()
}
