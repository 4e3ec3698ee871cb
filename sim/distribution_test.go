package sim_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/qsim/sim"
)

const ms = time.Millisecond

// collectSamples returns 200,000 results of sample(d), in milliseconds and in ascending order.
func collectSamples(sample func(sim.Distribution) time.Duration, d sim.Distribution) []float64 {
	samples := make([]float64, 200_000)
	for i := range samples {
		samples[i] = float64(sample(d)) / float64(ms)
	}
	slices.Sort(samples)
	return samples
}

// The mean residual life of a renewal process with intervals X is E[X²] ÷ 2E[X].
func TestSampleAndResidualMeansMatchMoments(t *testing.T) {
	sigma := math.Log(4) / 2.326348
	mixture := sim.Mixture([]sim.MixtureComponent{
		{Weight: 3, Distribution: sim.Constant(2 * ms)},
		{Weight: 1, Distribution: sim.Exponential(10 * ms)},
	})
	empirical := sim.Empirical([]sim.Quantile{{Probability: 0.5, Value: 6 * ms}, {Probability: 1, Value: 12 * ms}})
	for name, c := range map[string]struct {
		distribution       sim.Distribution
		mean, secondMoment float64
	}{
		"constant":    {sim.Constant(10 * ms), 10, 100},
		"exponential": {sim.Exponential(10 * ms), 10, 200},
		"lognormal":   {sim.LogNormal(10*ms, 40*ms), 10 * math.Exp(sigma*sigma/2), 100 * math.Exp(2*sigma*sigma)},
		"uniform":     {sim.Uniform(4*ms, 16*ms), 10, 112},
		"gamma":       {sim.Gamma(10*ms, 0.5), 10, 300},
		"pareto":      {sim.Pareto(10*ms, 6), 12, 150},
		"mixture":     {mixture, 4, 53},
		"empirical":   {empirical, 7.5, 60},
	} {
		stream := sim.Seed{Experiment: 1}.Stream(name, "test")
		samples := collectSamples(stream.Sample, c.distribution)
		residuals := collectSamples(stream.SampleResidual, c.distribution)
		assert.InEpsilon(t, c.mean, c.distribution.Mean()/float64(ms), 1e-6, name)
		assert.InEpsilon(t, c.mean, stat.Mean(samples, nil), 0.016, name)
		assert.InEpsilon(t, c.secondMoment/2/c.mean, stat.Mean(residuals, nil), 0.016, name)
	}
}

func TestLogNormalMatchesConfiguredPercentiles(t *testing.T) {
	samples := collectSamples(sim.Seed{}.Stream("", "").Sample, sim.LogNormal(30*ms, 120*ms))
	assert.InEpsilon(t, 30, stat.Quantile(0.5, stat.Empirical, samples, nil), 0.01)
	assert.InEpsilon(t, 120, stat.Quantile(0.99, stat.Empirical, samples, nil), 0.025)
}

// This is a chi-squared test. The bins narrow toward both ends, so that it tests the tails as strictly as the middle.
func TestSamplesMatchGonumDistributions(t *testing.T) {
	const sampleCount = 1_000_000
	binEdges := []float64{
		0, 1e-4, 1e-3, 0.01, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.99, 0.999, 0.9997, 0.99995, 1,
	}
	sigma := math.Log(9) / distuv.UnitNormal.Quantile(0.99)
	for name, c := range map[string]struct {
		distribution sim.Distribution
		reference    distuv.Quantiler // in hours
	}{
		"exponential": {sim.Exponential(time.Hour), distuv.Exponential{Rate: 1}},
		"lognormal":   {sim.LogNormal(time.Hour, 9*time.Hour), distuv.LogNormal{Sigma: sigma}},
		"uniform":     {sim.Uniform(time.Hour, 3*time.Hour), distuv.Uniform{Min: 1, Max: 3}},
		"gamma":       {sim.Gamma(time.Hour, 3), distuv.Gamma{Alpha: 3, Beta: 3}},
		"flat gamma":  {sim.Gamma(time.Hour, 0.5), distuv.Gamma{Alpha: 0.5, Beta: 0.5}},
		"pareto":      {sim.Pareto(time.Hour, 1.5), distuv.Pareto{Xm: 1, Alpha: 1.5}},
	} {
		var upperBounds, expectedCounts []float64
		for i, edge := range binEdges[1:] {
			upperBounds = append(upperBounds, c.reference.Quantile(edge))
			expectedCounts = append(expectedCounts, sampleCount*(edge-binEdges[i]))
		}
		actualCounts := make([]float64, len(expectedCounts))
		stream := sim.Seed{}.Stream(name, "test")
		for range sampleCount {
			bin, _ := slices.BinarySearch(upperBounds, stream.Sample(c.distribution).Hours())
			actualCounts[bin]++
		}
		criticalValue := distuv.ChiSquared{K: float64(len(expectedCounts) - 1)}.Quantile(0.9999)
		assert.Less(t, stat.ChiSquare(actualCounts, expectedCounts), criticalValue, name)
	}
}

func TestSampleSaturatesAtMaxDuration(t *testing.T) {
	samples := collectSamples(sim.Seed{}.Stream("", "").Sample, sim.Pareto(ms, 0.01))
	assert.GreaterOrEqual(t, samples[0], 1.0)
	assert.InEpsilon(t, float64(sim.MaxDuration/ms), samples[len(samples)-1], 1e-9)
}
