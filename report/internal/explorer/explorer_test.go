package explorer

import (
	"math"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEnumerateStatesVariesLastControlFastest(t *testing.T) {
	e := newExplorer()
	first := e.addControl(control{Values: []string{"a", "b"}})
	e.addControl(control{Values: []string{"c", "d"}})
	third := e.addControl(control{Values: []string{"e", "f", "g"}})

	expected := []controlState{{0, 1, 0}, {0, 1, 1}, {0, 1, 2}, {1, 1, 0}, {1, 1, 1}, {1, 1, 2}}
	assert.Equal(t, expected, slices.Collect(e.enumerateStates(controlState{0, 1, 0}, first, third)))
}

func TestInternArrayRoundsAndDeduplicates(t *testing.T) {
	e := newExplorer()
	assert.Zero(t, e.internArray(nil, 4))

	index := e.internArray([]float64{0.123456, 123456.7, math.NaN(), math.Inf(1)}, 4)
	assert.Equal(t, "[0.1235,123457,null,null]", string(e.Arrays[index]))
	assert.Equal(t, index, e.internArray([]float64{0.12349, 123457, math.NaN(), math.NaN()}, 4))
}
