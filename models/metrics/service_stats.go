package metrics

import (
	"time"
)

// ServiceStats accumulates the measurements of one service until the Recorder collects them.
// Its user keeps the gauges up to date. The zero value is ready to use.
type ServiceStats struct {
	// Waiting counts the attempts that are queued, or blocked on a full queue.
	Waiting Gauge
	// Busy counts the workers that have an attempt.
	Busy Gauge
	// Stalled counts the busy workers that are not on a core, for any reason.
	Stalled Gauge
	// Blocked counts the busy workers that wait for calls.
	Blocked Gauge
	// Workers counts the workers that are available or busy, and Cores their cores.
	Workers, Cores Gauge
	// Down counts the workers of the tasks that are down.
	Down Gauge
	// TasksUp counts the tasks that accept attempts.
	TasksUp Gauge

	totals serviceTotals
}

// RecordArrival counts an attempt that reaches the service.
func (s *ServiceStats) RecordArrival() { s.totals.counts[attemptsReceived]++ }

// RecordRejection counts an attempt that a policy rejects for a reason other than its deadline.
func (s *ServiceStats) RecordRejection() { s.totals.counts[attemptsRejected]++ }

// RecordExpiry counts an attempt that is dropped or aborted because of its deadline, or that its caller withdraws
// while it is blocked on a full queue.
func (s *ServiceStats) RecordExpiry() { s.totals.counts[attemptsExpired]++ }

// RecordWait records the time from the arrival of an attempt to the start of its work.
func (s *ServiceStats) RecordWait(wait time.Duration) { s.totals.waitTimes.record(wait) }

// RecordCrash counts the crash of a task.
func (s *ServiceStats) RecordCrash() { s.totals.counts[tasksCrashed]++ }

// RecordCacheLookup counts a lookup in one of the service's caches.
func (s *ServiceStats) RecordCacheLookup(isHit bool) {
	s.totals.counts[cacheLookups]++
	if isHit {
		s.totals.counts[cacheHits]++
	}
}

// collectGauges moves the integrals of the gauges up to now into s.totals.
func (s *ServiceStats) collectGauges(now time.Duration) {
	sums := &s.totals.sums
	sums[waitingIntegral] = s.Waiting.takeIntegral(now)
	sums[busyIntegral] = s.Busy.takeIntegral(now)
	sums[stalledIntegral] = s.Stalled.takeIntegral(now)
	sums[blockedIntegral] = s.Blocked.takeIntegral(now)
	sums[workersIntegral] = s.Workers.takeIntegral(now)
	sums[coresIntegral] = s.Cores.takeIntegral(now)
	sums[downIntegral] = s.Down.takeIntegral(now)
	sums[tasksUpIntegral] = s.TasksUp.takeIntegral(now)
}

// The indexes of serviceTotals.counts.
const (
	attemptsReceived = iota
	attemptsCompleted
	attemptsSucceeded // completed successfully before the caller abandoned them
	attemptsRejected
	attemptsExpired
	tasksCrashed
	cacheLookups
	cacheHits
	serviceCounterCount
)

// The indexes of serviceTotals.sums. The service times are in nanoseconds, and are added when a job ends.
const (
	completedServiceTime = iota
	usefulServiceTime    // the part of completedServiceTime whose responses reached their callers in time
	abortedServiceTime   // of the jobs that were aborted, or that sent a rejection
	waitingIntegral
	busyIntegral
	stalledIntegral
	blockedIntegral
	workersIntegral
	coresIntegral
	downIntegral
	tasksUpIntegral
	serviceSumCount
)

// serviceTotals holds the additive measurements of a service over one interval.
type serviceTotals struct {
	counts     [serviceCounterCount]int
	sums       [serviceSumCount]float64
	workerTime workerTime
	waitTimes  histogram
}

func (t *serviceTotals) add(other *serviceTotals) {
	addElements(t.counts[:], other.counts[:])
	addElements(t.sums[:], other.sums[:])
	addElements(t.workerTime[:], other.workerTime[:])
	t.waitTimes.add(&other.waitTimes)
}

func (t *serviceTotals) reset() {
	clear(t.counts[:])
	clear(t.sums[:])
	clear(t.workerTime[:])
	t.waitTimes.reset()
}

// meanServiceTimeNs returns the mean over the completed attempts, or fallbackNs if there are none.
func (t *serviceTotals) meanServiceTimeNs(fallbackNs float64) float64 {
	if t.counts[attemptsCompleted] == 0 {
		return fallbackNs
	}
	return t.sums[completedServiceTime] / float64(t.counts[attemptsCompleted])
}

// flushToRow sets the service columns of row for an interval of the given length, and resets t. If no attempt
// completed in the interval, the queue delay is estimated from lastServiceTimeNs. It overwrites snapshot.
func (t *serviceTotals) flushToRow(
	row *Row, length time.Duration, lastServiceTimeNs float64, snapshot *histogramSnapshot,
) {
	counts := &t.counts
	sums := &t.sums
	seconds := length.Seconds()
	row[AttemptRate] = float64(counts[attemptsReceived]) / seconds
	row[Throughput] = float64(counts[attemptsCompleted]) / seconds
	row[Goodput] = float64(counts[attemptsSucceeded]) / seconds
	row[Rejected] = float64(counts[attemptsRejected])
	row[Expired] = float64(counts[attemptsExpired])
	row[Crashes] = float64(counts[tasksCrashed])
	row[HitRatio] = ratio(counts[cacheHits], counts[cacheLookups])
	row[Utilization] = ratio(sums[busyIntegral], sums[workersIntegral])
	row[CPUUtilization] = ratio(max(0, sums[busyIntegral]-sums[stalledIntegral]), sums[coresIntegral])
	row[QueueMean] = sums[waitingIntegral] / float64(length)
	row[TasksUp] = sums[tasksUpIntegral] / float64(length)

	wastedNs := sums[completedServiceTime] - sums[usefulServiceTime] + sums[abortedServiceTime]
	row[WastedRatio] = ratio(wastedNs, sums[completedServiceTime]+sums[abortedServiceTime])
	t.setWorkerTimeRatios(row)

	row[QueueDelay] = 0
	if sums[waitingIntegral] > 0 {
		waitingPerWorker := ratio(sums[waitingIntegral], sums[workersIntegral])
		row[QueueDelay] = waitingPerWorker * t.meanServiceTimeNs(lastServiceTimeNs) / float64(time.Second)
	}
	snapshot.load(&t.waitTimes)
	row[WaitMean] = snapshot.meanSeconds()
	row[WaitP99] = snapshot.quantileSeconds(0.99)
	t.reset()
}
