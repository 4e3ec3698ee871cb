package measurement

import (
	"math"
	"slices"
)

// Histogram counts latencies in buckets.
type Histogram struct {
	// Bounds holds the upper bound of each bucket in seconds, in ascending order. The last is +Inf.
	Bounds []float64
	// Counts holds the number of latencies in each bucket. It is not cumulative.
	Counts []float64
	// Sum is the sum of the latencies in seconds, or NaN if it is unknown.
	Sum float64
}

// Merge returns the sum of h and other, which must have the same Bounds. It modifies neither.
// If h is nil, it returns other.
func (h *Histogram) Merge(other *Histogram) *Histogram {
	if h == nil {
		return other
	}
	merged := &Histogram{Bounds: h.Bounds, Counts: slices.Clone(h.Counts), Sum: h.Sum + other.Sum}
	for i, count := range other.Counts {
		merged.Counts[i] += count
	}
	return merged
}

func (h *Histogram) totalCount() float64 {
	total := 0.0
	for _, count := range h.Counts {
		total += count
	}
	return total
}

// Quantiles returns a piecewise linear distribution that has the bucket counts of h and, if possible, its mean.
//
// Latencies are uniform within each bucket, as Prometheus assumes, and Sum determines the width of the unbounded
// bucket. If no width gives the right mean, every bucket is skewed toward one of its bounds by the same amount.
func (h *Histogram) Quantiles() []Quantile {
	edges, skew := h.fitEdgesToSum()
	totalCount := h.totalCount()
	var quantiles []Quantile
	addQuantile := func(cumulativeCount, seconds float64) {
		probability := min(1, cumulativeCount/totalCount)
		quantiles = append(quantiles, Quantile{Probability: probability, Value: secondsToDuration(seconds)})
	}
	countBelow := 0.0
	for i, count := range h.Counts {
		if count > 0 {
			width := edges[i+1] - edges[i]
			addQuantile(countBelow, edges[i])
			addQuantile(countBelow+float64(count*(1-skew)), edges[i]+float64(skew*width))
			countBelow += count
			addQuantile(countBelow, edges[i+1])
		}
	}
	return quantiles
}

// fitEdgesToSum returns finite edges, in seconds, such that bucket i extends from edges[i] to edges[i+1].
// The skew is the position of each bucket's mean within the bucket, from 0 at its lower edge to 1 at its upper edge.
func (h *Histogram) fitEdgesToSum() (edges []float64, skew float64) {
	const uniformSkew = 0.5
	lastBucket := len(h.Bounds) - 1
	edges = append([]float64{0}, h.Bounds...)
	edges[lastBucket+1] = edges[lastBucket]

	minSum := 0.0   // the sum if every latency were at the lower edge of its bucket
	sumRange := 0.0 // the increase in the sum if every latency were at the upper edge instead
	for i, count := range h.Counts {
		minSum += float64(count * edges[i])
		sumRange += float64(count * (edges[i+1] - edges[i]))
	}
	excessSum := h.Sum - minSum - float64(sumRange*uniformSkew)
	switch {
	case excessSum > 0 && h.Counts[lastBucket] > 0:
		edges[lastBucket+1] += 2 * excessSum / h.Counts[lastBucket]
	case !math.IsNaN(h.Sum) && sumRange > 0:
		return edges, min(1, max(0, (h.Sum-minSum)/sumRange))
	}
	return edges, uniformSkew
}

// interpolatedMean returns the mean, in seconds, of the distribution that Quantiles returns. The histogram must not
// be empty.
func (h *Histogram) interpolatedMean() float64 {
	quantiles := h.Quantiles()
	var weightedSumNs, totalWeight float64
	previous := Quantile{Probability: 0, Value: quantiles[0].Value}
	maximum := Quantile{Probability: 1, Value: quantiles[len(quantiles)-1].Value}
	for _, quantile := range append(quantiles, maximum) {
		if weight := quantile.Probability - previous.Probability; weight > 0 {
			midpointNs := (float64(previous.Value) + float64(quantile.Value)) / 2
			weightedSumNs += float64(weight * midpointNs)
			totalWeight += weight
		}
		previous = quantile
	}
	return weightedSumNs / totalWeight / 1e9
}
