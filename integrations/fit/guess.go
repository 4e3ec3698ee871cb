package fit

import (
	"fmt"
	"math"

	"example.com/qsim/internal/config"
	"example.com/qsim/internal/format"
)

// Values of estimate.evidence and estimate.howToMeasure that several estimators use.
const (
	evidenceTotalLatency      = "the total latency, which may include queueing"
	evidenceCapacityTimesWork = "the capacity multiplied by the work"
	useProductionRate         = "use the rate that you observe in production"
	runSerialTest             = "load-test for a minute with one request at a time, and fit that file too"
)

// maxIntConversion bounds a float64 before it is converted to a count, so that the conversion cannot overflow.
const maxIntConversion = 1e9

// describeStepTest returns instructions for a load test that would identify a capacity near the given one.
func describeStepTest(capacity, meanWork float64) string {
	// Each step needs 30 s, 100 service times and 1,000 requests.
	stepDuration := secondsToDuration(roundUpToPreferredNumber(max(30, 100*meanWork, 1000/capacity)))
	return fmt.Sprintf("load-test at %s, %s and %s requests per second for %s each, keep doubling the rate until "+
		"latency grows throughout a step, and then fit all the files together",
		formatTestRate(0.3*capacity), formatTestRate(0.8*capacity), formatTestRate(1.5*capacity),
		config.FormatDuration(stepDuration))
}

// formatTestRate formats a rate that the user should test at, to two significant digits.
func formatTestRate(rate float64) string { return formatNumber(format.RoundSignificant(rate, 2)) }

// guessWorkerCount sets the smallest worker count, of at least minCount, that serves the measured throughput at no
// more than 80% utilization.
func (m *Model) guessWorkerCount(minCount int, evidence string) {
	meanWork := m.work.value.mean
	requiredCount := math.Ceil(min(maxIntConversion, 1.25*m.maxSustainedThroughput*meanWork))
	workerCount := max(1, minCount, int(requiredCount))
	m.workerCount = estimate[int]{
		value:        workerCount,
		evidence:     evidence,
		howToMeasure: describeStepTest(float64(workerCount)/meanWork, meanWork),
	}
}

// guessClientSettings runs once the service is fitted. It guesses the rate if that is unknown or is over 90% of the
// capacity, and the timeout if that is unknown.
func (m *Model) guessClientSettings() {
	capacity := m.capacity()
	if m.quotaRate != nil {
		capacity = min(capacity, m.quotaRate.value)
	}
	if m.rate.value == 0 || m.rate.value > 0.9*capacity {
		m.rate = estimate[float64]{
			value:        format.RoundSignificant(0.7*capacity, 2),
			evidence:     "about 70% of the capacity",
			howToMeasure: useProductionRate,
		}
	}
	if m.timeout.value == 0 {
		// The timeout is long enough that only a backlog causes requests to reach it.
		timeInService := max(5*m.work.value.p99, 20*m.work.value.mean, 100/capacity)
		m.timeout.value = roundUpToPreferredNumber(timeInService + m.roundTrip.value)
	}
}
