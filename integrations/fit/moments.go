package fit

import "math"

// moments accumulates a mean and a standard deviation without storing the values.
type moments struct{ count, sum, sumOfSquares float64 }

func (m *moments) add(x float64) {
	m.count++
	m.sum += x
	m.sumOfSquares += x * x
}

func (m *moments) mean() float64 { return m.sum / m.count }

func (m *moments) stdDev() float64 {
	return math.Sqrt(max(0, m.sumOfSquares/m.count-m.mean()*m.mean()))
}

// relativeError returns two standard errors of the mean, as a fraction of the mean.
func (m *moments) relativeError() float64 { return 2 * m.stdDev() / math.Sqrt(m.count) / m.mean() }

// differsFrom reports whether the means of m and other differ by over three standard errors plus 10%.
// It returns false if either has fewer than 50 values.
func (m *moments) differsFrom(other *moments) bool {
	if min(m.count, other.count) < 50 {
		return false
	}
	twoStandardErrors := math.Hypot(m.relativeError()*m.mean(), other.relativeError()*other.mean())
	return math.Abs(m.mean()-other.mean()) > 1.5*twoStandardErrors+0.1*max(m.mean(), other.mean())
}
