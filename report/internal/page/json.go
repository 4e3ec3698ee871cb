package page

import (
	"encoding/json"
	"io"
	"math"

	"example.com/qsim/internal/version"
	"example.com/qsim/report/internal/summary"
	"example.com/qsim/report/internal/tables"
)

// pageJSON is the content of report.json, which docs/results.md describes.
type pageJSON struct {
	Version     string            `json:"version"`
	Title       string            `json:"title"`
	Description string            `json:"description"`
	Command     string            `json:"command"`
	Verdicts    []summary.Finding `json:"verdicts"`
	Checks      []summary.Finding `json:"checks,omitempty"`
	resultsJSON
}

// resultsJSON holds the numbers: Points for a run, or Cliffs for a cliff.
type resultsJSON struct {
	Points []pointJSON `json:"points,omitempty"`
	Cliffs []cliffJSON `json:"cliffs,omitempty"`
}

// WriteJSON writes the findings of p, and the numbers behind them, as one line of JSON.
func (p *Page) WriteJSON(out io.Writer) error {
	return json.NewEncoder(out).Encode(pageJSON{
		Version:     version.Release,
		Title:       p.Title,
		Description: p.Description,
		Command:     p.Command,
		Verdicts:    p.Verdicts,
		Checks:      p.Checks,
		resultsJSON: p.buildJSON(),
	})
}

// jsonNumber is encoded with the precision of a CSV cell, or as null if it is NaN or infinite.
type jsonNumber float64

func (n jsonNumber) MarshalJSON() ([]byte, error) {
	value := float64(n)
	switch {
	case !isFinite(value):
		return []byte("null"), nil
	case value < 0: // FormatNumber keeps all the digits only of positive integers.
		return []byte("-" + tables.FormatNumber(-value)), nil
	}
	return []byte(tables.FormatNumber(value)), nil
}

// toJSONNumbers never returns nil, so that no values are encoded as [].
func toJSONNumbers(values []float64) []jsonNumber {
	numbers := make([]jsonNumber, len(values))
	for i, value := range values {
		numbers[i] = jsonNumber(value)
	}
	return numbers
}

func isFinite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }
