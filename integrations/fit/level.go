package fit

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"example.com/qsim/internal/measurement"
)

// unitExponential is the assumed shape of the latency if the data has only its mean, or only one quantile.
var unitExponential = distuv.Exponential{Rate: 1}

// loadLevel is a rate and the mean latency at that rate.
type loadLevel struct {
	source *measurement.MonitoringSample
	// rate is NaN if the data has only latencies.
	rate, latency float64
	// isThroughput is true if rate is known to count responses, and so cannot exceed the capacity.
	isThroughput bool
}

// buildLoadLevels returns a level for each of samples that has a positive latency and whose rate is not zero.
func buildLoadLevels(samples []measurement.MonitoringSample) []loadLevel {
	var levels []loadLevel
	for i := range samples {
		source := &samples[i]
		level := loadLevel{
			source:       source,
			rate:         source.Rate,
			latency:      estimateMeanLatency(source),
			isThroughput: source.Histogram != nil,
		}
		if !math.IsNaN(source.Throughput) {
			level.rate = source.Throughput
			level.isThroughput = true
		}
		if level.latency > 0 && level.rate != 0 {
			levels = append(levels, level)
		}
	}
	return levels
}

// estimateMeanLatency returns the measured mean, or else the mean of an exponential through one quantile or of a
// log-normal through several. It returns NaN if source has no latency.
func estimateMeanLatency(source *measurement.MonitoringSample) float64 {
	quantiles := source.Quantiles
	switch {
	case !math.IsNaN(source.MeanLatency) || len(quantiles) == 0 || quantiles[0].Value == 0:
		return source.MeanLatency
	case len(quantiles) == 1:
		return quantiles[0].Value.Seconds() / unitExponential.Quantile(quantiles[0].Probability)
	}
	return fitLogNormal(quantiles).Mean()
}

// fitLogNormal returns the log-normal distribution through two of quantiles: the highest, and the highest other one
// that is at most the median, or else the lowest. There must be at least two, in ascending order.
func fitLogNormal(quantiles []measurement.Quantile) distuv.LogNormal {
	const minSigma, maxSigma = 0.01, 3
	low := quantiles[0]
	high := quantiles[len(quantiles)-1]
	for _, quantile := range quantiles[:len(quantiles)-1] {
		if quantile.Probability <= 0.5 {
			low = quantile
		}
	}
	logValue := func(q measurement.Quantile) float64 { return math.Log(max(1e-9, q.Value.Seconds())) }
	zScore := func(q measurement.Quantile) float64 { return distuv.UnitNormal.Quantile(q.Probability) }
	sigma := (logValue(high) - logValue(low)) / (zScore(high) - zScore(low))
	sigma = min(maxSigma, max(minSigma, sigma))
	return distuv.LogNormal{Mu: logValue(low) - sigma*zScore(low), Sigma: sigma}
}

// compareConcurrency orders levels by the mean number of requests in flight, by Little's law. NaN is first.
func compareConcurrency(a, b loadLevel) int { return cmp.Compare(a.rate*a.latency, b.rate*b.latency) }

func compareLatency(a, b loadLevel) int { return cmp.Compare(a.latency, b.latency) }

// downsampleLevels divides levels, which must be sorted by compareConcurrency, into at most maxCount equal groups,
// and returns the level with the median latency of each group.
func downsampleLevels(levels []loadLevel, maxCount int) []loadLevel {
	groupCount := min(maxCount, len(levels))
	medians := make([]loadLevel, groupCount)
	for i := range medians {
		group := slices.Clone(levels[i*len(levels)/groupCount : (i+1)*len(levels)/groupCount])
		slices.SortStableFunc(group, compareLatency)
		medians[i] = group[len(group)/2]
	}
	return medians
}

// noLoadEstimate is the distribution of the latency at the lightest load in monitoring data.
type noLoadEstimate struct {
	mean float64
	// shape is a sample of the latency, up to a scale factor. It is exponential unless isShapeMeasured is true.
	shape           sample
	isShapeMeasured bool
}

// estimateNoLoadLatency uses the lightest fifth of levels, or all of them if any lacks a rate.
// The levels must be sorted by compareConcurrency.
func estimateNoLoadLatency(levels []loadLevel) noLoadEstimate {
	if !math.IsNaN(levels[0].rate) {
		levels = levels[:(len(levels)+4)/5]
	}
	levels = slices.SortedStableFunc(slices.Values(levels), compareLatency)
	median := levels[(len(levels)-1)/2]
	var histogram *measurement.Histogram
	for _, level := range levels {
		if level.source.Histogram != nil {
			histogram = histogram.Merge(level.source.Histogram)
		}
	}
	result := noLoadEstimate{mean: median.latency, isShapeMeasured: true}
	switch {
	case histogram != nil:
		result.shape = sampleHistogram(histogram)
	case len(median.source.Quantiles) > 1:
		result.shape = sampleQuantiles(fitLogNormal(median.source.Quantiles).Quantile)
	default:
		result.shape = sampleQuantiles(unitExponential.Quantile)
		result.isShapeMeasured = false
	}
	return result
}

// sampleHistogram interpolates linearly between the quantiles of histogram.
func sampleHistogram(histogram *measurement.Histogram) sample {
	quantiles := histogram.Quantiles()
	compareProbability := func(q measurement.Quantile, probability float64) int {
		return cmp.Compare(q.Probability, probability)
	}
	return sampleQuantiles(func(probability float64) float64 {
		index, _ := slices.BinarySearchFunc(quantiles, probability, compareProbability)
		low := quantiles[index-1]
		high := quantiles[index]
		width := (high.Value - low.Value).Seconds()
		return low.Value.Seconds() + width*(probability-low.Probability)/(high.Probability-low.Probability)
	})
}
