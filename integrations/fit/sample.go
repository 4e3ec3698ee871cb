package fit

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
)

// maxSampledItems is the number of items from which collectSample builds a sample.
const maxSampledItems = 50_000

// sample is a list of values in ascending order.
type sample []float64

// newSample sorts values in place, and returns them.
func newSample(values []float64) sample {
	slices.Sort(values)
	return values
}

// collectSample returns the value of each item for which valueOf returns true. If there are over maxSampledItems
// items, it examines only that many, spread evenly.
func collectSample[T any](items []T, valueOf func(T) (value float64, isIncluded bool)) sample {
	var values []float64
	stride := max(1, float64(len(items))/maxSampledItems)
	for n := 0.0; int(n*stride) < len(items); n++ {
		// Multiples of the golden ratio give a deterministic jitter that does not alias with a period in items.
		_, jitter := math.Modf(n * math.Phi)
		index := min(len(items)-1, int(n*stride)+int(jitter*math.Floor(stride)))
		if value, isIncluded := valueOf(items[index]); isIncluded {
			values = append(values, value)
		}
	}
	return newSample(values)
}

// subsample returns up to maxSampledItems of values, which it does not modify.
func subsample(values []float64) sample {
	return collectSample(values, func(value float64) (float64, bool) { return value, true })
}

// sampleQuantiles represents a distribution by 1,000 evenly spaced values of its quantile function.
func sampleQuantiles(quantile func(probability float64) float64) sample {
	const size = 1000
	s := make(sample, size)
	for i := range s {
		s[i] = quantile((float64(i) + 0.5) / size)
	}
	return s
}

// quantile returns the value at probability, from 0 to 1, without interpolation. It returns NaN if s is empty.
func (s sample) quantile(probability float64) float64 {
	if len(s) == 0 {
		return math.NaN()
	}
	return s[min(len(s)-1, int(probability*float64(len(s))))]
}

func (s sample) median() float64 { return s.quantile(0.5) }

func (s sample) mean() float64 { return stat.Mean(s, nil) }

func (s sample) stdDev() float64 { return stat.PopStdDev(s, nil) }

// sqrtSize returns the divisor that converts a standard deviation to the standard error of the mean.
func (s sample) sqrtSize() float64 { return math.Sqrt(float64(len(s))) }
