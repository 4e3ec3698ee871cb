package fit

import (
	"context"
	"math"
	"slices"

	"example.com/qsim/internal/format"
	"example.com/qsim/internal/measurement"
)

// The number of load levels that are used to fit a latency curve, and to report the goodness of fit.
const (
	maxFittedLevelCount   = 60
	maxComparedLevelCount = 6
)

// defaultMeanWork is the guess for data that has no latency.
const defaultMeanWork = 0.01

// fitAggregates fits m to data that has no timestamped requests: the monitoring samples, and any sources that have
// only latencies or only times.
func (m *Model) fitAggregates(ctx context.Context, samples []measurement.MonitoringSample) error {
	rates := m.collectRates(samples)
	if len(rates) > 0 {
		m.rate = estimate[float64]{
			value:    format.RoundSignificant(rates.median(), printedDigits),
			evidence: "the median rate in the data",
		}
		m.maxSustainedThroughput = rates.quantile(0.99)
	}

	levels := buildLoadLevels(samples)
	slices.SortStableFunc(levels, compareConcurrency)
	ratedLevels := slices.DeleteFunc(slices.Clone(levels), func(l loadLevel) bool { return math.IsNaN(l.rate) })
	latencies := m.collectSuccessLatencies()
	m.work = estimate[distribution]{evidence: evidenceTotalLatency, howToMeasure: runSerialTest}
	switch {
	case len(levels) > 0:
		m.fitLoadLevels(ratedLevels, estimateNoLoadLatency(levels))
	case latencies.mean() > 0:
		m.work.value = fitDistribution(latencies, latencies.mean())
	case len(rates) > 0:
		m.work.value = fitDistribution(sampleQuantiles(unitExponential.Quantile), defaultMeanWork)
		m.work.evidence = "the data has no latency"
	default:
		return m.newError("has no rate, and no latency of a successful request",
			"use a load test, or monitoring data from a time range that has traffic")
	}
	if m.workerCount.value == 0 {
		m.guessWorkerCount(1, "latency does not rise with the rate in this data, so there may be far more workers")
	}
	if err := m.validateMagnitudes(); err != nil {
		return err
	}
	m.guessClientSettings()
	return m.compareWithLoadLevels(ctx, downsampleLevels(ratedLevels, maxComparedLevelCount))
}

// collectRates returns the positive rates in samples, and the mean rate of each source that has request times.
func (m *Model) collectRates(samples []measurement.MonitoringSample) sample {
	rates := collectSample(samples, func(s measurement.MonitoringSample) (float64, bool) {
		return s.OfferedRate(), s.OfferedRate() > 0
	})
	for _, source := range m.sources {
		if rate, ok := computeMeanRate(source.Requests); ok && source.HasTimes {
			rates = append(rates, rate)
		}
	}
	return newSample(rates)
}

func (m *Model) collectSuccessLatencies() sample {
	var latencies []float64
	for _, source := range m.sources {
		if source.HasLatency {
			latencies = append(latencies, collectLatencies(source.Requests, measurement.Succeeded)...)
		}
	}
	return newSample(latencies)
}

// fitLoadLevels sets the work and, if latency rises with the rate, the workers. The levels must have rates and be
// sorted by compareConcurrency. There may be none.
func (m *Model) fitLoadLevels(levels []loadLevel, noLoad noLoadEstimate) {
	m.work.value = fitDistribution(noLoad.shape, noLoad.mean)
	m.fitLatencyCurve(downsampleLevels(levels, maxFittedLevelCount), noLoad)
	if noLoad.isShapeMeasured {
		return
	}
	m.work.evidence = "one latency statistic, with an assumed exponential distribution"
	m.work.howToMeasure = runSerialTest
	// The worker count is proportional to the mean work, so it is a guess if the mean was derived from a quantile.
	if m.isCapacityIdentified && math.IsNaN(levels[0].source.MeanLatency) {
		m.workerCount.evidence = evidenceCapacityTimesWork
		m.workerCount.howToMeasure = "measure the work"
	}
}
