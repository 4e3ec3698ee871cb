package sim

import (
	"sort"
	"time"

	"example.com/qsim/internal/portable"
)

// MixtureComponent is one distribution of a [Mixture], with its relative weight. Weights need not sum to 1.
type MixtureComponent struct {
	Weight       float64
	Distribution Distribution
}

// Mixture returns the distribution that selects one of components, with probability proportional to its weight,
// and samples it. At least one weight must be positive.
func Mixture(components []MixtureComponent) Distribution {
	m := &mixture{}
	for _, component := range components {
		if component.Weight > 0 {
			m.components = append(m.components, component.Distribution)
			m.cumulativeWeights = append(m.cumulativeWeights, component.Weight)
			m.cumulativeBiasedWeights = append(m.cumulativeBiasedWeights, component.Weight*component.Distribution.Mean())
		}
	}
	portable.CumulativeSum(m.cumulativeWeights)
	portable.CumulativeSum(m.cumulativeBiasedWeights)
	return m
}

type mixture struct {
	components              []Distribution
	cumulativeWeights       []float64
	cumulativeBiasedWeights []float64 // cumulative sums of weight × mean
}

func (m *mixture) Mean() float64 {
	last := len(m.components) - 1
	return m.cumulativeBiasedWeights[last] / m.cumulativeWeights[last]
}

func (m *mixture) sample(s *Stream) float64 {
	return m.selectComponent(s, m.cumulativeWeights).sample(s)
}

func (m *mixture) sampleLengthBiased(s *Stream) float64 {
	return m.selectComponent(s, m.cumulativeBiasedWeights).sampleLengthBiased(s)
}

func (m *mixture) selectComponent(s *Stream, cumulativeWeights []float64) Distribution {
	totalWeight := cumulativeWeights[len(cumulativeWeights)-1]
	return m.components[sort.SearchFloat64s(cumulativeWeights, s.Float64()*totalWeight)]
}

// Quantile is a point on a cumulative distribution function: a sample is at most Value with the given Probability,
// from 0 to 1.
type Quantile struct {
	Probability float64
	Value       time.Duration
}

// Empirical returns the distribution that interpolates linearly between quantiles, which must be in ascending
// order and not empty. It does not extrapolate: no sample is below the first Value or above the last.
func Empirical(quantiles []Quantile) Distribution {
	var components []MixtureComponent
	previous := Quantile{Probability: 0, Value: quantiles[0].Value}
	for _, quantile := range quantiles {
		components = append(components, MixtureComponent{
			Weight:       quantile.Probability - previous.Probability,
			Distribution: Uniform(previous.Value, quantile.Value),
		})
		previous = quantile
	}
	tail := MixtureComponent{Weight: 1 - previous.Probability, Distribution: Constant(previous.Value)}
	return Mixture(append(components, tail))
}
