package fit

import (
	"fmt"
	"math"

	"example.com/qsim/internal/format"
)

// fitFailures sets the timeout, the error rate, and the queue limit or quota that explains the rejections, for each of
// those that test shows. It runs after the workers are fitted.
func (m *Model) fitFailures(test *loadTest) {
	var timeoutLatencies []float64
	errorCount := 0
	for _, j := range test.jobs {
		switch {
		case j.timedOut:
			timeoutLatencies = append(timeoutLatencies, j.latency())
		case j.isFailed:
			errorCount++
		}
	}
	m.fitTimeout(newSample(timeoutLatencies))
	m.fitErrorRate(errorCount, len(test.jobs)-len(timeoutLatencies))
	if len(test.rejections) > 0 {
		m.fitRejections(test)
	}
}

// fitTimeout sets the timeout if at least three requests timed out, with quartiles within 10% of each other.
func (m *Model) fitTimeout(latencies sample) {
	if len(latencies) < 3 || latencies.quantile(0.75) >= 1.1*latencies.quantile(0.25) {
		return
	}
	m.timeout = estimate[float64]{
		value: format.RoundSignificant(latencies.quantile(0.25), 2),
		evidence: "the latency of " + format.Plural(len(latencies), "request") +
			" that timed out; your clients may use another timeout",
	}
}

// fitErrorRate sets the error rate, unless it is negligible. The completedCount includes the errors.
func (m *Model) fitErrorRate(errorCount, completedCount int) {
	const minErrorRate = 0.0005
	if errorRate := float64(errorCount) / float64(completedCount); errorRate >= minErrorRate {
		m.errorRate = &estimate[float64]{
			value:    format.RoundSignificant(errorRate, 2),
			evidence: format.Plural(errorCount, "request") + " failed with a latency like that of a success",
		}
	}
}

// fitRejections explains the rejections in test by a queue limit or else by a quota, or warns that it cannot.
func (m *Model) fitRejections(test *loadTest) {
	if limit, ok := test.findConcurrencyLimit(); ok {
		m.applyConcurrencyLimit(test, limit)
		return
	}
	if rate, ok := m.findQuotaRate(test); ok {
		m.quotaRate = &estimate[float64]{
			value:        format.RoundSignificant(rate, printedDigits),
			evidence:     "requests above this rate were rejected while workers were idle",
			howToMeasure: "look for a rate limiter in front of the service",
		}
		return
	}
	message := "the model omits the rejection of " + format.Plural(len(test.rejections), "request") +
		", which no fixed limit on concurrency or rate explains"
	m.addWarning(m.sources[0].Name, message, "if the service sheds load, add its policy")
}

// findConcurrencyLimit looks for a concurrency at which requests were rejected, and above which few were admitted.
func (t *loadTest) findConcurrencyLimit() (limit float64, ok bool) {
	const minRejectionCount = 20
	if len(t.rejections) < minRejectionCount {
		return 0, false
	}
	values := make([]float64, len(t.rejections))
	for i, r := range t.rejections {
		values[i] = float64(r.concurrency)
	}
	concurrencies := newSample(values)
	limit = concurrencies.median()
	tolerance := max(1, 0.1*limit)
	isConsistent := concurrencies.quantile(0.75)-concurrencies.quantile(0.25) <= tolerance
	admittedP98 := float64(t.concurrencyAtRank(len(t.jobs) * 98 / 100))
	return limit, limit > 0 && isConsistent && admittedP98 <= limit-1+tolerance
}

// applyConcurrencyLimit sets the queue limit from limit, which also counts the requests in service and in the network.
// If no estimator found any queueing, limit is the worker count.
func (m *Model) applyConcurrencyLimit(test *loadTest, limit float64) {
	evidence := fmt.Sprintf("%s were rejected with %s in flight",
		format.Plural(len(test.rejections), "request"), formatNumber(limit))
	if m.workerCount.isGuess() && m.relativeError == 0 {
		m.workerCount = estimate[int]{value: int(limit), evidence: "no request queued, and " + evidence}
		m.isCapacityIdentified = true
		m.relativeError = 2 * m.work.value.coefficientOfVariation / math.Sqrt(float64(len(test.jobs)))
	}
	inNetworkCount := m.capacity() * m.roundTrip.value
	queueLimit := int(math.Round(limit-inNetworkCount)) - m.workerCount.value
	m.queueLimit = &estimate[int]{value: max(0, queueLimit), evidence: evidence}
}

// findQuotaRate looks for a steady throughput, below the capacity, at which over a tenth of the requests were rejected.
func (m *Model) findQuotaRate(test *loadTest) (rate float64, ok bool) {
	throughputs := collectSample(test.intervals, func(i interval) (float64, bool) {
		return i.throughput(), i.rejectedCount > 0.1*i.arrivedCount
	})
	if len(throughputs) < 3 || throughputs.quantile(0.75) > 1.15*throughputs.quantile(0.25) {
		return 0, false
	}
	rate = throughputs.median()
	return rate, rate <= 0.9*m.capacity() && rate >= 0.9*m.maxSustainedThroughput
}
