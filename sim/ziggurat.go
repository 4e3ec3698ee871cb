package sim

import (
	"math"

	"example.com/qsim/internal/portable"
)

const layerCount = 256

// ziggurat covers a decreasing probability density with horizontal layers of equal area (Marsaglia and Tsang, 2000).
// A random x in a layer is nearly always less than the width of the layer above, and so is accepted without
// evaluating the density.
type ziggurat struct {
	// Layer 0 is the base. Its width is enlarged to account for the area of the tail, which starts at widths[1].
	widths, heights [layerCount + 1]float64
	density         func(x float64) float64
}

// newZiggurat computes the layers for density, which must be 1 at x = 0. tailStart and layerArea are the constants
// published for that density and layerCount.
func newZiggurat(tailStart, layerArea float64, density, inverseDensity func(float64) float64) *ziggurat {
	z := &ziggurat{density: density}
	z.widths[0] = layerArea / density(tailStart)
	z.widths[1] = tailStart
	z.heights[layerCount] = 1
	for i := 1; i < layerCount; i++ {
		z.heights[i] = density(z.widths[i])
		if i+1 < layerCount {
			z.widths[i+1] = inverseDensity(z.heights[i] + layerArea/z.widths[i])
		}
	}
	return z
}

var (
	exponentialZiggurat = newZiggurat(7.69711747013104972, 0.0039496598225815571993,
		func(x float64) float64 { return portable.Exp(-x) },
		func(y float64) float64 { return -portable.Log(y) })
	normalZiggurat = newZiggurat(3.6541528853610088, 0.00492867323399,
		func(x float64) float64 { return portable.Exp(float64(-0.5 * x * x)) },
		func(y float64) float64 { return math.Sqrt(-2 * portable.Log(y)) })
)

// selectPoint takes a layer from the low bits of randomBits, and an x within that layer from the high bits.
// isInterior reports whether x is under the density at every height of the layer.
func (z *ziggurat) selectPoint(randomBits uint64) (x float64, layer int, isInterior bool) {
	layer = int(randomBits % layerCount)
	x = float64(toUnitInterval(randomBits) * z.widths[layer])
	return x, layer, x < z.widths[layer+1]
}

// sampleHeight returns a uniformly distributed height within layer.
func (z *ziggurat) sampleHeight(s *Stream, layer int) float64 {
	return z.heights[layer] + float64(s.Float64()*(z.heights[layer+1]-z.heights[layer]))
}

// Exponential returns an exponentially distributed number with mean 1.
func (s *Stream) Exponential() float64 {
	z := exponentialZiggurat
	for {
		x, layer, isInterior := z.selectPoint(s.source.Uint64())
		if isInterior {
			return x
		}
		if layer == 0 {
			return z.widths[1] + s.Exponential() // The distribution is memoryless, so its tail is a shifted copy.
		}
		height := z.sampleHeight(s, layer)
		if height < z.density(x) {
			return x
		}
	}
}

// sampleNormal returns a normally distributed number with mean 0 and standard deviation 1.
func (s *Stream) sampleNormal() float64 {
	z := normalZiggurat
	for {
		randomBits := s.source.Uint64()
		sign := float64(int64(randomBits/layerCount%2)*2 - 1)
		x, layer, isInterior := z.selectPoint(randomBits)
		if isInterior {
			return float64(sign * x)
		}
		if layer == 0 {
			return float64(sign * s.sampleNormalTail(z.widths[1]))
		}
		height := z.sampleHeight(s, layer)
		if height < z.density(x) {
			return float64(sign * x)
		}
	}
}

// sampleNormalTail samples the standard normal distribution, conditioned on exceeding tailStart.
func (s *Stream) sampleNormalTail(tailStart float64) float64 {
	for {
		x := s.Exponential() / tailStart
		y := s.Exponential()
		if x*x < 2*y {
			return tailStart + x
		}
	}
}
