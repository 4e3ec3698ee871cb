// Package portable provides floating-point functions whose results are bit-identical on every processor.
//
// The functions of package math and of gonum are not: they use assembly on some architectures, and on others the
// compiler fuses a*b+c into one instruction with a single rounding. Writing float64(a*b)+c prevents that fusion.
// Exp and Log are accurate to about 13 significant digits.
package portable

import "math"

const (
	expTableBits = 6
	expTableSize = 1 << expTableBits
)

// expTable[i] is 2^(i/expTableSize).
var expTable = buildExpTable()

// buildExpTable evaluates 20 terms of the Taylor series of e^x for each entry, by Horner's method.
func buildExpTable() (table [expTableSize]float64) {
	for i := range table {
		for term := 20.0; term > 0; term-- {
			table[i] = 1 + table[i]*(float64(i)*math.Ln2/expTableSize)/term
		}
	}
	return table
}

// Exp returns e^x. It returns 0 if x < −700, +Inf if x > 700, and NaN if x is NaN.
func Exp(x float64) float64 {
	const limit = 700
	if x < -limit {
		return 0
	}
	if !(x <= limit) { // also true for NaN, which the product propagates
		return x * math.Inf(1)
	}

	// Split x into stepCount × ln 2 ÷ expTableSize + remainder. The offset makes the operand of the int64
	// conversion positive, so that it always rounds down.
	const offset = 1024 * expTableSize
	stepCount := int64(float64(x*(expTableSize/math.Ln2))+(offset+0.5)) - offset
	remainder := x - float64(float64(stepCount)*(math.Ln2/expTableSize))

	// The remainder is small, so a Taylor polynomial of degree 4 approximates e^remainder.
	square := float64(remainder * remainder)
	expRemainder := 1 + remainder + float64(square*(0.5+float64(remainder*(1.0/6))+float64(square*(1.0/24))))

	const exponentBias, mantissaBits = 1023, 52
	powerOfTwo := math.Float64frombits(uint64(stepCount>>expTableBits+exponentBias) << mantissaBits)
	return float64(expRemainder * expTable[stepCount&(expTableSize-1)] * powerOfTwo)
}

// Log returns the natural logarithm of x, which must be finite and not negative. Log(0) is −Inf.
func Log(x float64) float64 {
	if x == 0 {
		return math.Inf(-1)
	}
	mantissa, exponent := math.Frexp(x)
	if mantissa < math.Sqrt2/2 {
		mantissa += mantissa
		exponent--
	}
	// ln(mantissa) = 2 artanh(z). Evaluate its power series by Horner's method.
	z := (mantissa - 1) / (mantissa + 1)
	coefficients := [...]float64{2.0 / 17, 2.0 / 15, 2.0 / 13, 2.0 / 11, 2.0 / 9, 2.0 / 7, 2.0 / 5, 2.0 / 3, 2}
	sum := 0.0
	for _, coefficient := range &coefficients {
		sum = float64(sum*(z*z)) + coefficient
	}
	return float64(z*sum) + float64(float64(exponent)*math.Ln2)
}

// Pow returns x^y. x must be positive.
func Pow(x, y float64) float64 { return Exp(float64(y * Log(x))) }

// CumulativeSum replaces each element of values with the sum of the elements up to and including it.
// It returns the sum of all elements.
func CumulativeSum(values []float64) (total float64) {
	for i, value := range values {
		total += value
		values[i] = total
	}
	return total
}
