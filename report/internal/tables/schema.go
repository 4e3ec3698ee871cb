// Package tables writes the CSV files of a result directory, and reads back the two that hold runs.
// docs/results.md describes their columns.
package tables

import (
	"strconv"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
)

// The names of the CSV files.
const (
	SummaryFile    = "summary.csv"
	TimelineFile   = "timeline.csv"
	SearchFile     = "search.csv"
	CliffFile      = "cliff.csv"
	LiveFile       = "live.csv"
	ComparisonFile = "comparison.csv"
)

// Schema describes a run table, which has one row for each run, interval and scope.
type Schema struct {
	FileName string

	intervalHeader string
	getIntervals   func(*metrics.Result) []metrics.Interval
	formatInterval func(*metrics.Interval) string
}

var (
	summarySchema = Schema{
		FileName:       SummaryFile,
		intervalHeader: "window",
		getIntervals:   func(result *metrics.Result) []metrics.Interval { return result.Windows },
		formatInterval: func(window *metrics.Interval) string { return escapeFormula(window.Name) },
	}
	timelineSchema = Schema{
		FileName:       TimelineFile,
		intervalHeader: "time_s",
		getIntervals:   func(result *metrics.Result) []metrics.Interval { return result.Timeline },
		formatInterval: func(step *metrics.Interval) string {
			return strconv.FormatFloat(float64(step.From)/1e9, 'f', -1, 64)
		},
	}
)

// RunSchemas returns the schemas of the run tables. Together these tables hold all the data of a run.
func RunSchemas() []Schema { return []Schema{summarySchema, timelineSchema} }

// keyHeader returns the names of the columns that identify a row.
func (s Schema) keyHeader(plan *experiment.Plan) []string {
	return append(pointHeader(plan), "replication", s.intervalHeader, "scope")
}

// pointHeader returns the names of the columns that identify a point of plan.
func pointHeader(plan *experiment.Plan) []string {
	header := []string{"variant"}
	for _, axis := range plan.Axes {
		header = append(header, axis.Path)
	}
	return header
}

// pointKey returns the cells of point for the columns of pointHeader.
func pointKey(point *experiment.Point) []string {
	key := []string{escapeFormula(point.Variant)}
	for _, value := range point.Values {
		key = append(key, escapeFormula(value.Cell))
	}
	return key
}

// runKey returns the leading cells that all rows of run share.
func runKey(run experiment.Run) []string {
	return append(pointKey(run.Point), strconv.Itoa(run.Replication))
}
