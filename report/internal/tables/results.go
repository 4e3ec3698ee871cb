package tables

import (
	"encoding/csv"
	"io"
	"math"
	"slices"
	"strconv"

	"example.com/qsim/study/agreement"
	"example.com/qsim/study/cliff"
	"example.com/qsim/study/search"
)

// WriteSearches writes search.csv, which has one row for each boundary that a search found.
func WriteSearches(out io.Writer, searchResults []search.Result) error {
	records := [][]string{{"search", "variant", "value", "low", "high"}}
	for _, result := range searchResults {
		for _, boundary := range result.Boundaries() {
			records = append(records, []string{
				escapeFormula(result.Search.Name), escapeFormula(result.Variant),
				boundary.Value.Cell, boundary.Low.Cell, boundary.High.Cell,
			})
		}
	}
	return csv.NewWriter(out).WriteAll(records)
}

// WriteCliffs writes cliff.csv, which has one row for each variant.
func WriteCliffs(out io.Writer, cliffs *cliff.Results) error {
	records := [][]string{{
		"variant", "verdict", "scope", "peak_goodput",
		"collapse_load", "collapse_load_low", "collapse_load_high",
		"recovery_load", "recovery_load_low", "recovery_load_high",
		"peak_load",
	}}
	for _, result := range cliffs.Cliffs {
		records = append(records, slices.Concat(
			[]string{escapeFormula(result.Point.Variant), result.Behavior.String(), result.Scope},
			[]string{FormatNumber(result.PeakGoodput)},
			formatThreshold(result.Collapse),
			formatThreshold(result.Recovery),
			[]string{FormatNumber(result.PeakLoad)},
		))
	}
	return csv.NewWriter(out).WriteAll(records)
}

// formatThreshold returns the cells for the value and the bounds of threshold. They are empty if threshold is nil.
func formatThreshold(threshold *cliff.Threshold) []string {
	if threshold == nil {
		return []string{"", "", ""}
	}
	return []string{FormatNumber(threshold.Value), FormatNumber(threshold.Low), FormatNumber(threshold.High)}
}

// WriteComparisons writes comparison.csv, which has one row for each metric of live that was compared
// with the simulation.
func WriteComparisons(out io.Writer, live *agreement.LiveResults) error {
	header := append(pointHeader(live.Plan), "window", "scope", "column", "simulated", "real", "gap", "verdict")
	records := [][]string{header}
	for _, comparison := range live.Comparisons {
		gap := ""
		if !math.IsNaN(comparison.RelativeError) && !math.IsInf(comparison.RelativeError, 0) {
			gap = strconv.FormatFloat(comparison.RelativeError, 'f', 4, 64)
		}
		records = append(records, append(pointKey(comparison.Point),
			escapeFormula(comparison.Window), comparison.Scope, comparison.Column.String(),
			FormatNumber(comparison.Simulated), FormatNumber(comparison.Live), gap, comparison.Status.String()))
	}
	return csv.NewWriter(out).WriteAll(records)
}
