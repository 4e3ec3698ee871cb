package sim

import (
	"math"
	"time"

	"example.com/qsim/internal/portable"
)

// gonum's distuv package has all of these distributions, and the tests compare against it. It is not used here
// because its samples differ in their last bits between processors. For the same reason, a product that can reach
// a sum is wrapped in float64(), which prevents a fused multiply-add.

// Distribution is a probability distribution of durations. It is immutable, so concurrent runs can share one.
// Use [Stream.Sample] to sample it.
type Distribution interface {
	// Mean returns the mean in nanoseconds, which may be +Inf.
	Mean() float64

	// sample returns a random value in nanoseconds.
	sample(s *Stream) float64
	// sampleLengthBiased is like sample, but weights each value by its size. The result is distributed as the
	// length of the interval that contains a random instant.
	sampleLengthBiased(s *Stream) float64
}

// Sample returns a random duration from d, of at most [MaxDuration].
func (s *Stream) Sample(d Distribution) time.Duration { return DurationFromNanos(d.sample(s)) }

// SampleResidual returns the residual life of a renewal process whose intervals follow d: the time from a random
// instant to the end of the current interval. A population that starts with such delays starts in its steady state.
// If the mean of d is 0 or infinite there is no steady state, and the result is a random fraction of a sample.
func (s *Stream) SampleResidual(d Distribution) time.Duration {
	if mean := d.Mean(); mean == 0 || math.IsInf(mean, 1) {
		return DurationFromNanos(s.Float64() * d.sample(s))
	}
	return DurationFromNanos(s.Float64() * d.sampleLengthBiased(s))
}

// Constant returns the distribution whose only value is value.
func Constant(value time.Duration) Distribution { return constant(value) }

type constant float64

func (d constant) Mean() float64                      { return float64(d) }
func (d constant) sample(*Stream) float64             { return float64(d) }
func (d constant) sampleLengthBiased(*Stream) float64 { return float64(d) }

// Exponential returns the exponential distribution with the given mean.
func Exponential(mean time.Duration) Distribution { return exponential(mean) }

type exponential float64

func (d exponential) Mean() float64 { return float64(d) }

func (d exponential) sample(s *Stream) float64 { return float64(s.Exponential() * float64(d)) }

func (d exponential) sampleLengthBiased(s *Stream) float64 { return d.sample(s) + d.sample(s) }

// LogNormal returns the log-normal distribution with median p50 and 99th percentile p99. It requires 0 < p50 ≤ p99.
func LogNormal(p50, p99 time.Duration) Distribution {
	const standardNormalP99 = 2.3263478740408408
	return &logNormal{median: float64(p50), sigma: portable.Log(float64(p99)/float64(p50)) / standardNormalP99}
}

type logNormal struct{ median, sigma float64 }

// scaleMedian returns median × e^exponent.
func (d *logNormal) scaleMedian(exponent float64) float64 {
	return float64(d.median * portable.Exp(exponent))
}

func (d *logNormal) Mean() float64 { return d.scaleMedian(float64(d.sigma * d.sigma / 2)) }

func (d *logNormal) sample(s *Stream) float64 {
	return d.scaleMedian(float64(d.sigma * s.sampleNormal()))
}

func (d *logNormal) sampleLengthBiased(s *Stream) float64 {
	return d.scaleMedian(float64(d.sigma * (d.sigma + s.sampleNormal())))
}

// Uniform returns the uniform distribution from low to high.
func Uniform(low, high time.Duration) Distribution {
	return &uniform{low: float64(low), high: float64(high)}
}

type uniform struct{ low, high float64 }

func (d *uniform) Mean() float64 { return (d.low + d.high) / 2 }

func (d *uniform) sample(s *Stream) float64 { return d.low + float64(s.Float64()*(d.high-d.low)) }

func (d *uniform) sampleLengthBiased(s *Stream) float64 {
	squared := uniform{low: float64(d.low * d.low), high: float64(d.high * d.high)}
	return math.Sqrt(squared.sample(s))
}

// Gamma returns the gamma distribution with the given mean and shape, which must both be positive.
// Its variance is mean² ÷ shape.
func Gamma(mean time.Duration, shape float64) Distribution {
	return &gamma{shape: shape, scale: float64(mean) / shape}
}

type gamma struct{ shape, scale float64 }

func (d *gamma) Mean() float64 { return d.shape * d.scale }

// sample uses the rejection method of Marsaglia and Tsang (2000), whose names x, u and v it keeps.
func (d *gamma) sample(s *Stream) float64 {
	if d.shape < 1 {
		// The method requires shape ≥ 1, so sample at shape + 1 and multiply by u^(1/shape).
		boosted := d.sampleLengthBiased(s)
		return float64(boosted * portable.Exp(-s.Exponential()/d.shape))
	}
	mode := d.shape - 1.0/3
	for {
		x := s.sampleNormal()
		u := s.Float64()
		cubeRoot := 1 + x/math.Sqrt(9*mode)
		v := float64(cubeRoot * cubeRoot * cubeRoot)
		if v <= 0 {
			continue
		}
		xSquared := float64(x * x)
		passesSqueeze := u < 1-float64(0.0331*xSquared*xSquared) // usually true, which avoids the logarithms
		if passesSqueeze || portable.Log(u) < float64(xSquared/2)+float64(mode*(1-v+portable.Log(v))) {
			return float64(mode * v * d.scale)
		}
	}
}

func (d *gamma) sampleLengthBiased(s *Stream) float64 {
	biased := gamma{shape: d.shape + 1, scale: d.scale}
	return biased.sample(s)
}

// Pareto returns the Pareto distribution with minimum low and the given shape. Its mean is infinite if shape ≤ 1.
func Pareto(low time.Duration, shape float64) Distribution {
	return &pareto{low: float64(low), shape: shape}
}

type pareto struct{ low, shape float64 }

func (d *pareto) Mean() float64 { return d.low * d.shape / max(0, d.shape-1) }

func (d *pareto) sample(s *Stream) float64 {
	return float64(d.low * portable.Exp(s.Exponential()/d.shape))
}

func (d *pareto) sampleLengthBiased(s *Stream) float64 {
	biased := pareto{low: d.low, shape: d.shape - 1}
	return biased.sample(s)
}
