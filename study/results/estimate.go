package results

import (
	"math"
	"slices"
	"sync"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// Estimate is a mean over replications, with its confidence interval.
type Estimate struct {
	// Mean is NaN if no replication has data.
	Mean float64
	// HalfWidth is half the width of the 95% confidence interval, from Student's t distribution.
	// It is NaN if fewer than two replications have data.
	HalfWidth float64
	// MissingCount is the number of replications with no data, which Mean and HalfWidth exclude.
	MissingCount int
}

// IsSignificant reports whether the confidence interval excludes zero.
func (e Estimate) IsSignificant() bool { return math.Abs(e.Mean) > e.HalfWidth }

// Summarize estimates the mean of independent values, among which NaN means no data.
func Summarize(values []float64) Estimate {
	present := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	estimate := Estimate{Mean: computeMean(present), MissingCount: len(values) - len(present)}
	switch {
	case len(present) < 2:
		estimate.HalfWidth = math.NaN()
	case !areAllEqual(present):
		standardError := stat.StdErr(stat.StdDev(present, nil), float64(len(present)))
		estimate.HalfWidth = lookUpCriticalValue(len(present)-1) * standardError
	}
	return estimate
}

// SummarizeDifference estimates the mean of values[i] - baseline[i]. Replications with the same number have the same
// arrivals, so pairing them cancels the noise of the traffic. A pair that has a NaN counts as missing, and the extra
// elements of the longer slice are ignored.
func SummarizeDifference(values, baseline []float64) Estimate {
	differences := make([]float64, min(len(values), len(baseline)))
	for i := range differences {
		differences[i] = values[i] - baseline[i]
	}
	return Summarize(differences)
}

// criticalValues caches lookUpCriticalValue, which is slow to compute and is needed for every cell of a sweep.
var criticalValues sync.Map

// lookUpCriticalValue returns the two-sided 95% critical value of Student's t distribution.
func lookUpCriticalValue(degreesOfFreedom int) float64 {
	if cached, ok := criticalValues.Load(degreesOfFreedom); ok {
		return cached.(float64)
	}
	value := distuv.StudentsT{Sigma: 1, Nu: float64(degreesOfFreedom)}.Quantile(0.975)
	criticalValues.Store(degreesOfFreedom, value)
	return value
}

// computeMean returns the mean of values. If they are all equal it has no rounding error,
// so that a check whose bound is that value passes.
func computeMean(values []float64) float64 {
	if len(values) > 0 && areAllEqual(values) {
		return values[0]
	}
	return stat.Mean(values, nil)
}

// areAllEqual requires at least one value. It is false if any is NaN.
func areAllEqual(values []float64) bool { return slices.Min(values) == slices.Max(values) }
