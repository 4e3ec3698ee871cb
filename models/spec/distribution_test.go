package spec

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestParseQuantilesDividesPercentBy100(t *testing.T) {
	percentByName := map[string]float64{"p0": 0, "p7": 7, "p57": 57, "p999": 99.9, "p9999": 99.99, "p100": 100}
	d := &Distribution{Quantiles: map[string]time.Duration{"median": 0}}
	for name := range percentByName {
		d.Quantiles[name] = 0
	}
	quantiles, invalidNames := d.parseQuantiles()
	assert.Equal(t, []string{"median"}, invalidNames)
	assert.Len(t, quantiles, len(percentByName))
	for _, quantile := range quantiles {
		assert.InDelta(t, percentByName[quantile.name]/100, quantile.Probability, 0, quantile.name)
	}
}
