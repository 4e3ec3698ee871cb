package metrics

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"gonum.org/v1/gonum/stat"
)

func TestHistogramKeepsMeansExactAndQuantilesWithinOnePercent(t *testing.T) {
	for seed := range uint64(30) {
		random := rand.New(rand.NewPCG(seed, 0))
		var halves [2]histogram
		var samples []float64
		for i := range 1 + random.IntN(3000) {
			duration := 1 + time.Duration(math.Exp(random.Float64()*float64(seed+5)))
			halves[i%2].record(duration)
			samples = append(samples, duration.Seconds())
		}
		slices.Sort(samples)
		halves[0].add(&halves[1])
		var snapshot histogramSnapshot
		snapshot.load(&halves[0])

		assert.InEpsilon(t, stat.Mean(samples, nil), snapshot.meanSeconds(), 1e-12, "seed %d", seed)
		for _, probability := range []float64{0.5, 0.9, 0.99, 0.999} {
			expected := stat.Quantile(probability, stat.Empirical, samples, nil)
			assert.InEpsilon(t, expected, snapshot.quantileSeconds(probability), 0.01, "seed %d", seed)
		}
	}
}
