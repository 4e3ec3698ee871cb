package fit

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"example.com/qsim/internal/format"
	"example.com/qsim/internal/tomlwriter"
)

// distribution is a fitted distribution of work.
type distribution struct {
	// toml is its value in an experiment file.
	toml                              string
	mean, p99, coefficientOfVariation float64
}

// formatSecondsTOML formats seconds as a duration in an experiment file, rounded to printedDigits and at least 1 ns.
func formatSecondsTOML(seconds float64) string {
	return tomlwriter.FormatDuration(max(1, secondsToDuration(format.RoundSignificant(seconds, printedDigits))))
}

// fitDistribution scales shape to the given mean, and returns the simplest distribution that fits it: a constant,
// a parametric distribution, or else a list of quantiles.
func fitDistribution(shape sample, mean float64) distribution {
	scale := mean / shape.mean()
	mean = max(1e-9, mean)
	result := distribution{toml: formatSecondsTOML(mean), mean: mean, p99: mean}
	if math.IsNaN(scale) || math.IsInf(scale, 0) || scale <= 0 {
		return result
	}
	values := make(sample, len(shape))
	for i, value := range shape {
		values[i] = value * scale
	}
	stdDev := values.stdDev()
	result.p99 = values.quantile(0.99)
	result.coefficientOfVariation = stdDev / mean
	isNearlyConstant := result.coefficientOfVariation < 0.1 && values.quantile(0.95) < 1.15*values.quantile(0.05)
	if isNearlyConstant || stdDev == 0 {
		return result
	}
	if best, ok := selectParametricFit(values, mean); ok {
		result.toml = fmt.Sprintf("{ kind = %q, %s }", best.kind, best.parametersTOML)
	} else {
		result.toml = formatEmpiricalTOML(values, mean)
	}
	return result
}

// parametricFit is a distribution of one kind, whose parameters were matched to the moments of a sample.
type parametricFit struct {
	kind, parametersTOML string
	parameterCount       int
	cdf                  func(x float64) float64
}

// selectParametricFit returns the fit that is closest to values, or false if none is close enough.
func selectParametricFit(values sample, mean float64) (best parametricFit, ok bool) {
	// This is the Kolmogorov-Smirnov distance that sampling noise explains, plus a margin.
	maxDistance := 0.015 + 1.2/values.sqrtSize()
	for _, candidate := range listParametricFits(values, mean) {
		if distance := candidate.distanceTo(values); distance < maxDistance {
			best = candidate
			ok = true
			maxDistance = distance
			if candidate.parameterCount == 1 {
				maxDistance /= 3 // A second parameter must improve the fit substantially.
			}
		}
	}
	return best, ok
}

// listParametricFits returns a fit of each kind, with the simplest first. All have the given mean.
func listParametricFits(values sample, mean float64) []parametricFit {
	logValues := make([]float64, len(values))
	for i, value := range values {
		logValues[i] = math.Log(max(value, mean/1000))
	}
	sigma := stat.PopStdDev(logValues, nil)
	logNormal := distuv.LogNormal{Mu: math.Log(mean) - sigma*sigma/2, Sigma: sigma}
	stdDev := values.stdDev()
	gammaShape := mean * mean / (stdDev * stdDev)
	halfWidth := min(mean, math.Sqrt(3)*stdDev)
	uniform := distuv.Uniform{Min: mean - halfWidth, Max: mean + halfWidth}
	return []parametricFit{{
		kind:           "exponential",
		parametersTOML: "mean = " + formatSecondsTOML(mean),
		parameterCount: 1,
		cdf:            distuv.Exponential{Rate: 1 / mean}.CDF,
	}, {
		kind: "lognormal",
		parametersTOML: fmt.Sprintf("p50 = %s, p99 = %s",
			formatSecondsTOML(logNormal.Median()), formatSecondsTOML(logNormal.Quantile(0.99))),
		parameterCount: 2,
		cdf:            logNormal.CDF,
	}, {
		kind: "gamma",
		parametersTOML: fmt.Sprintf("mean = %s, shape = %g",
			formatSecondsTOML(mean), format.RoundSignificant(gammaShape, printedDigits)),
		parameterCount: 2,
		cdf:            distuv.Gamma{Alpha: gammaShape, Beta: gammaShape / mean}.CDF,
	}, {
		kind:           "uniform",
		parametersTOML: fmt.Sprintf("min = %s, max = %s", formatSecondsTOML(uniform.Min), formatSecondsTOML(uniform.Max)),
		parameterCount: 2,
		cdf:            uniform.CDF,
	}}
}

// distanceTo returns the Kolmogorov-Smirnov distance between f and values, evaluated at 200 quantiles.
func (f parametricFit) distanceTo(values sample) float64 {
	const pointCount = 200
	maxDistance := 0.0
	for i := range pointCount {
		probability := (float64(i) + 0.5) / pointCount
		maxDistance = max(maxDistance, math.Abs(f.cdf(values.quantile(probability))-probability))
	}
	return maxDistance
}

// formatEmpiricalTOML formats values as a few quantiles, scaled so that their linear interpolation has the given mean.
func formatEmpiricalTOML(values sample, mean float64) string {
	knots := selectKnots(values, mean)
	interpolatedMean := 0.0
	for i := 1; i < len(knots); i++ {
		interpolatedMean += (knots[i] - knots[i-1]) * (values.quantile(knots[i-1]) + values.quantile(knots[i])) / 2
	}
	entries := make([]string, len(knots))
	for i, probability := range knots {
		digits := strings.Replace(fmt.Sprintf("%.4g", 100*probability), ".", "", 1)
		entries[i] = "p" + digits + " = " + formatSecondsTOML(values.quantile(probability)*mean/interpolatedMean)
	}
	return `{ kind = "empirical", quantiles = { ` + strings.Join(entries, ", ") + " } }"
}

// selectKnots returns up to 12 probabilities at which to interpolate the quantile function of values. It greedily adds
// the percentile that has the largest interpolation error, until the error is below 0.2% of the mean.
func selectKnots(values sample, mean float64) sample {
	const maxKnotCount = 12
	candidates := []float64{0.995, 0.999}
	for percent := range 100 {
		candidates = append(candidates, float64(percent)/100)
	}
	knots := sample{0, 0.5, 0.99, 1}
	for len(knots) < maxKnotCount {
		bestIndex := -1
		maxErrorArea := 0.002 * mean
		for i, probability := range candidates {
			if errorArea := computeInterpolationError(values, knots, probability); errorArea > maxErrorArea {
				bestIndex = i
				maxErrorArea = errorArea
			}
		}
		if bestIndex < 0 {
			break
		}
		knots = newSample(append(knots, candidates[bestIndex]))
	}
	return knots
}

// computeInterpolationError returns the error at probability of interpolating the quantiles of values between knots,
// multiplied by the distance between the two adjacent knots.
func computeInterpolationError(values, knots sample, probability float64) float64 {
	index, isKnot := slices.BinarySearch(knots, probability)
	if isKnot {
		return 0
	}
	low := knots[index-1]
	high := knots[index]
	interpolated := values.quantile(low) + (values.quantile(high)-values.quantile(low))*(probability-low)/(high-low)
	return math.Abs(interpolated-values.quantile(probability)) * (high - low)
}
