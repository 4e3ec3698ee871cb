package fit

import (
	"fmt"
	"math"
	"strings"
	"text/tabwriter"

	"example.com/qsim/internal/format"
	"example.com/qsim/models/metrics"
)

// goodnessOfFit compares the measurements with a simulation of the fitted experiment.
type goodnessOfFit struct {
	// workload describes the simulated load. It completes the phrase "simulated with".
	workload string
	columns  []metrics.Column
	rows     []comparisonRow
}

// comparisonRow is one window of a load test, or one load level. An absent value is NaN.
type comparisonRow struct {
	label               string
	measured, simulated metrics.Row
}

// comparedColumn is the presentation of one metric in a goodnessOfFit.
type comparedColumn struct {
	label string
	// errorTolerance is the largest median relative error that counts as good.
	errorTolerance float64
}

var comparedColumns = map[metrics.Column]comparedColumn{
	metrics.Goodput:     {label: "goodput", errorTolerance: 0.05},
	metrics.LatencyMean: {label: "mean latency", errorTolerance: 0.15},
	metrics.LatencyP50:  {label: "p50", errorTolerance: 0.15},
	metrics.LatencyP90:  {label: "p90", errorTolerance: 0.15},
	metrics.LatencyP99:  {label: "p99", errorTolerance: 0.3}, // The tail has the most sampling noise.
}

// medianRelativeError returns the median over the rows of the error in column, or NaN if no row has a finite error.
func (g *goodnessOfFit) medianRelativeError(column metrics.Column) float64 {
	return collectSample(g.rows, func(row comparisonRow) (float64, bool) {
		relativeError := math.Abs(row.simulated[column]/row.measured[column] - 1)
		return relativeError, !math.IsNaN(relativeError) && !math.IsInf(relativeError, 0)
	}).median()
}

// meanLogError returns the mean over all cells of |log(simulated ÷ measured)|. It ranks simulations of the same data.
func (g *goodnessOfFit) meanLogError() float64 {
	const maxLogError = 2 // also the error of a cell that has no value
	total := 0.0
	for _, row := range g.rows {
		for _, column := range g.columns {
			logError := math.Abs(math.Log(row.simulated[column] / row.measured[column]))
			if math.IsNaN(logError) {
				logError = maxLogError
			}
			total += min(logError, maxLogError)
		}
	}
	return total / float64(len(g.rows)*len(g.columns))
}

// describe returns one line that grades the fit and gives the error in each column.
func (g *goodnessOfFit) describe() string {
	var formattedErrors []string
	maxErrorOverTolerance := 0.0
	for _, column := range g.columns {
		if relativeError := g.medianRelativeError(column); !math.IsNaN(relativeError) {
			compared := comparedColumns[column]
			formattedErrors = append(formattedErrors, fmt.Sprintf("%s %.0f%%", compared.label, 100*relativeError))
			maxErrorOverTolerance = max(maxErrorOverTolerance, relativeError/compared.errorTolerance)
		}
	}
	grade := "good"
	switch {
	case len(formattedErrors) == 0:
		return "Match: unknown, because the data has no latency at a known load to compare with."
	case maxErrorOverTolerance > 3:
		grade = "poor, so a single pool of workers does not model this service well"
	case maxErrorOverTolerance > 1:
		grade = "fair"
	}
	return "Match: " + grade + ". Median relative error: " + strings.Join(formattedErrors, ", ") + "."
}

// formatTable returns the rows as aligned text, with each simulated value beside the measured one.
func (g *goodnessOfFit) formatTable() string {
	cells := "load\t"
	for _, column := range g.columns {
		cells += "  " + comparedColumns[column].label + "\tfit\t"
	}
	cells += "\n"
	for _, row := range g.rows {
		cells += row.label + "\t"
		for _, column := range g.columns {
			cells += "  " + formatCell(column, row.measured[column]) + "\t" + formatCell(column, row.simulated[column]) + "\t"
		}
		cells += "\n"
	}
	var table strings.Builder
	aligner := tabwriter.NewWriter(&table, 0, 0, 2, ' ', tabwriter.AlignRight)
	_, _ = aligner.Write([]byte(cells)) // Writing to a strings.Builder cannot fail.
	_ = aligner.Flush()
	return table.String()
}

func formatCell(column metrics.Column, value float64) string {
	switch {
	case math.IsNaN(value):
		return "-"
	case column == metrics.Goodput:
		return formatNumber(value)
	}
	return format.Seconds(format.RoundSignificant(value, printedDigits), printedDigits)
}
