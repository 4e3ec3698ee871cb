package tables

import (
	"math"
	"math/rand/v2"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAppendNumberReturnsTheValueThatItsCellParsesTo(t *testing.T) {
	const maxRelativeError = 5.1e-8 // just over half a unit in the 8th significant digit
	random := rand.New(rand.NewPCG(1, 2))
	values := []float64{
		1e-4, 9.99999999e-5, 0.999999999, 9999999.99, 1e7 + 0.5, 1e15, 1e15 - 0.5, 0.1 + 0.2, -2.5, 123456789012,
	}
	for range 50_000 {
		values = append(values, math.Pow(10, 26*random.Float64()-9))
	}
	for _, value := range values {
		cell, rounded := appendNumber(nil, value)
		parsed, err := strconv.ParseFloat(string(cell), 64)
		reformatted := FormatNumber(parsed)
		relativeError := math.Abs(parsed/value - 1)
		if err != nil || parsed != rounded || reformatted != string(cell) || relativeError > maxRelativeError {
			t.Fatalf("appendNumber(%v) = %q, %v; the cell parses to %v, which formats as %q",
				value, cell, rounded, parsed, reformatted)
		}
	}
}

func TestFormatNumberKeepsIntegersAndEightDigits(t *testing.T) {
	for expected, value := range map[string]float64{
		"":             math.NaN(),
		"0":            math.Copysign(0, -1),
		"0.3":          0.1 + 0.2,
		"0.33333333":   1.0 / 3,
		"1":            0.999999999,
		"0.00025":      250e-6,
		"1.5e-06":      1.5e-6,
		"123456789012": 123456789012,
		"9000.5":       9000.5,
	} {
		assert.Equal(t, expected, FormatNumber(value))
	}
}

func TestTextCellsEscapeFormulasAndSeparators(t *testing.T) {
	for text, expected := range map[string]string{
		"plain": "plain,",
		"=1+1":  "'=1+1,",
		"@x":    "'@x,",
		"-2":    "'-2,",
		"＝1":    "'＝1,",
		"a;=1":  `"a;=1",`,
		`a,"b"`: `"a,""b""",`,
	} {
		assert.Equal(t, expected, string(appendText(nil, escapeFormula(text))))
	}
	assert.Equal(t, "'\t+1", escapeFormula("\t+1"))
}
