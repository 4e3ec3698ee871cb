package fit

import "math"

// The bins of a densityEstimator, in ascending order of value.
const (
	negativeBinCount = 64  // for values that measurement noise has made slightly negative
	linearBinCount   = 512 // from 0 to twice the scale
	binsPerOctave    = 128 // above twice the scale
	octaveCount      = 14
)

// kernelRadius is the number of bins over which the kernel falls to zero.
const kernelRadius = 14

// kernelWeights is a biweight kernel, indexed by distance in bins. Its top is flat, so the score of a sharp peak
// hardly depends on where the peak falls between two bins.
var kernelWeights = func() (weights [kernelRadius]float64) {
	for i := range weights {
		weights[i] = math.Pow(1-float64(i*i)/(kernelRadius*kernelRadius), 2) * 15 / 16 / kernelRadius
	}
	return weights
}()

// densityEstimator is a binned kernel density estimate. It scores how concentrated values are, without assuming a
// distribution. The bins are linear up to twice the scale, so that small values are not favored, and then logarithmic.
type densityEstimator struct {
	scale      float64
	binCounts  [negativeBinCount + linearBinCount + octaveCount*binsPerOctave]float64
	totalCount float64 // includes the values below the first bin
}

func (d *densityEstimator) add(value float64) {
	scaled := value / (2 * d.scale)
	bin := negativeBinCount + int(max(-1, min(scaled, 1))*linearBinCount)
	if scaled > 1 {
		fraction, exponent := math.Frexp(scaled)
		bin += (exponent-1)*binsPerOctave + int((2*fraction-1)*binsPerOctave)
	}
	d.totalCount++
	if bin >= 0 {
		d.binCounts[min(bin, len(d.binCounts)-1)]++
	}
}

// logLikelihood returns the leave-one-out log-likelihood of the values, up to a constant. It heavily penalizes a value
// that is isolated, or is far below zero.
func (d *densityEstimator) logLikelihood() float64 {
	const minDensity = 0.005
	var total, binnedCount float64
	for bin, count := range d.binCounts {
		if count == 0 {
			continue
		}
		density := -kernelWeights[0] // This leaves out the value that is being scored.
		for i := max(0, bin-kernelRadius+1); i < min(len(d.binCounts), bin+kernelRadius); i++ {
			density += d.binCounts[i] * kernelWeights[max(i-bin, bin-i)]
		}
		total += count * math.Log((max(0, density)+minDensity)/computeBinWidth(bin))
		binnedCount += count
	}
	return total + (d.totalCount-binnedCount)*math.Log(minDensity/linearBinCount)
}

// computeBinWidth returns the width of bin, as a multiple of the width of a linear bin.
func computeBinWidth(bin int) float64 {
	logarithmicIndex := bin - negativeBinCount - linearBinCount
	if logarithmicIndex < 0 {
		return 1
	}
	return math.Ldexp(linearBinCount/binsPerOctave, logarithmicIndex/binsPerOctave)
}
