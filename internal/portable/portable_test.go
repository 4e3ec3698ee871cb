package portable_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/internal/portable"
)

func TestExpAndLogMatchPackageMath(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 20_000 {
		x := (random.Float64() - 0.5) * math.Pow(10, 3*random.Float64())
		expX := math.Exp(x)
		require.InEpsilon(t, expX, portable.Exp(x), 2e-13, "Exp(%v)", x)
		require.InEpsilon(t, math.Log(expX), portable.Log(expX), 1e-13, "Log(%v)", expX)
	}
}

func TestExpAndLogAreExactAtSpecialValues(t *testing.T) {
	actualExps := []float64{portable.Exp(0), portable.Exp(math.Inf(-1)), portable.Exp(1e9)}
	assert.Equal(t, []float64{1, 0, math.Inf(1)}, actualExps)
	actualLogs := []float64{portable.Log(1), portable.Log(0)}
	assert.Equal(t, []float64{0, math.Inf(-1)}, actualLogs)
}
