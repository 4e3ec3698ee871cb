package percentile_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"example.com/qsim/internal/percentile"
)

func TestParseReturnsProbability(t *testing.T) {
	for name, expected := range map[string]float64{
		"p0": 0, "p5": 0.05, "p50": 0.5, "p999": 0.999, "p99.9": 0.999, "p9999": 0.9999, "p100": 1,
	} {
		actual, ok := percentile.Parse(name)
		assert.True(t, ok, name)
		assert.InDelta(t, expected, actual, 0, name)
	}
}

func TestParseRejectsOtherNames(t *testing.T) {
	for _, name := range []string{"", "p", "95", "p1001", "p-5", "p95ms", "median"} {
		_, ok := percentile.Parse(name)
		assert.False(t, ok, name)
	}
}
