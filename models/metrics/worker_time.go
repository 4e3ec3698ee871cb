package metrics

import "time"

// TimeCategory classifies the worker time of a job, excluding the time blocked on calls.
// A job is an attempt that has a worker.
type TimeCategory uint8

const (
	timeUseful TimeCategory = iota
	// TimeAbandoned is spent on an attempt whose caller has stopped waiting.
	TimeAbandoned
	// TimeFailed is spent on an attempt that fails while its caller waits.
	TimeFailed
	// TimeRejecting is spent on sending a rejection.
	TimeRejecting
	// timeCold is the extra time that a job of any other category takes because of a cold start.
	timeCold
	timeCategoryCount
)

var timeCategoryColumns = [timeCategoryCount]Column{
	timeUseful:    UsefulRatio,
	TimeAbandoned: AbandonedRatio,
	TimeFailed:    FailedRatio,
	TimeRejecting: RejectingRatio,
	timeCold:      ColdRatio,
}

// JobTiming describes how a job used its worker.
type JobTiming struct {
	StartTime time.Duration
	// WorkEndTime is the time at which the job began to wait for calls, or policies.Never if it has not.
	WorkEndTime time.Duration
	// ColdFraction is the fraction of the job's work that a warm task would not have needed.
	ColdFraction float32
}

// Delivery says whether the response of a completed job reaches its caller.
type Delivery uint8

const (
	// DeliveryInTime means that the response will arrive while the caller waits.
	DeliveryInTime Delivery = iota
	// DeliveryLate means that the caller is waiting, but will time out while the response is on the network.
	DeliveryLate
	// DeliveryAbandoned means that the caller has already stopped waiting.
	DeliveryAbandoned
)

// RecordCompletion counts a job that ran to its end at now, and classifies its worker time.
// A late success counts toward the service's goodput, but its time is not useful.
func (s *ServiceStats) RecordCompletion(now time.Duration, job JobTiming, succeeded bool, delivery Delivery) {
	totals := &s.totals
	serviceTimeNs := float64(now - job.StartTime)
	totals.counts[attemptsCompleted]++
	totals.sums[completedServiceTime] += serviceTimeNs

	var category TimeCategory
	switch {
	case delivery == DeliveryAbandoned:
		category = TimeAbandoned
	case !succeeded:
		category = TimeFailed
	case delivery == DeliveryLate:
		category = TimeAbandoned
		totals.counts[attemptsSucceeded]++
	default:
		category = timeUseful
		totals.counts[attemptsSucceeded]++
		totals.sums[usefulServiceTime] += serviceTimeNs
	}
	totals.workerTime.record(now, job, category)
}

// RecordAborted adds the worker time of a job that ends at now without a result to category.
func (s *ServiceStats) RecordAborted(now time.Duration, job JobTiming, category TimeCategory) {
	s.totals.sums[abortedServiceTime] += float64(now - job.StartTime)
	s.totals.workerTime.record(now, job, category)
}

// workerTime holds the nanoseconds of worker time in each category. A job's time is added when the job ends.
type workerTime [timeCategoryCount]float64

func (w *workerTime) record(now time.Duration, job JobTiming, category TimeCategory) {
	workNs := float64(min(now, job.WorkEndTime) - job.StartTime)
	coldNs := float64(workNs * float64(job.ColdFraction))
	w[category] += workNs - coldNs
	w[timeCold] += coldNs
}

// setWorkerTimeRatios sets the columns that partition the time of all workers, including those of tasks that are down.
// The gauges give the time spent working, which is divided in proportion to the categories of the jobs that ended.
func (t *serviceTotals) setWorkerTimeRatios(row *Row) {
	fleetNs := t.sums[workersIntegral] + t.sums[downIntegral]
	row[BlockedRatio] = ratio(t.sums[blockedIntegral], fleetNs)
	row[DownRatio] = ratio(t.sums[downIntegral], fleetNs)

	var categorizedNs float64
	for _, ns := range t.workerTime {
		categorizedNs += ns
	}
	workingRatio := ratio(max(0, t.sums[busyIntegral]-t.sums[blockedIntegral]), fleetNs)
	for category, column := range timeCategoryColumns {
		row[column] = workingRatio
		if workingRatio > 0 {
			row[column] *= ratio(t.workerTime[category], categorizedNs)
		}
	}
}
