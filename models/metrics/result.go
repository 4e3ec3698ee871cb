// Package metrics defines the measurements of a run, and computes them.
//
// The simulator and the live driver record what happens in one [CallerStats] per client or call, and one
// [ServiceStats] per service. A [Recorder] turns those into a [Result], which has a [Row] for each [Scope] in each
// window and each step of the timeline. Nothing here is safe for concurrent modification.
package metrics

import (
	"math"
	"reflect"

	"example.com/qsim/models/spec"
)

// Result holds the measurements of one run.
type Result struct {
	// Scopes identifies the rows of every Interval.
	Scopes []Scope
	// Windows is in the order of [spec.Spec.Windows].
	Windows  []Interval
	Timeline []Interval
}

// Interval holds the measurements of one window, or of one step of the timeline. A step has no name.
type Interval struct {
	spec.Window
	// Rows is in the order of [Result.Scopes].
	Rows []Row
}

// Row holds a value for each Column. NaN is an empty cell: either the column does not apply to the scope, or it is a
// ratio, mean or quantile with no observations.
type Row [ColumnCount]float64

// EndedCount returns the number of a caller's requests that ended, with any outcome.
func (r *Row) EndedCount() float64 {
	return r[Succeeded] + r[TimedOut] + r[Rejected] + r[Errored] + r[Throttled]
}

var emptyRow = func() (row Row) {
	for column := range row {
		row[column] = math.NaN()
	}
	return row
}()

// ratio returns numerator / denominator, or NaN, an empty cell, if denominator is 0.
func ratio[N int | float64](numerator, denominator N) float64 {
	if denominator == 0 {
		return math.NaN()
	}
	return float64(numerator) / float64(denominator)
}

// TimelineBytes returns the memory used by a timeline of stepCount steps with scopeCount rows each.
func TimelineBytes(stepCount, scopeCount int) int64 {
	rowBytes := int64(reflect.TypeFor[Row]().Size())
	intervalBytes := int64(reflect.TypeFor[Interval]().Size())
	return int64(stepCount) * (int64(scopeCount)*rowBytes + intervalBytes)
}
