package results

import (
	"math"
	"slices"
	"strings"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
)

// windowValues stores the windows of one point's runs compactly, because a sweep can have a million runs.
// It omits the columns that do not apply to a scope, and the total if there is only one client.
type windowValues struct {
	point    *experiment.Point
	scopes   []metrics.Scope
	runCount int
	values   []float64 // indexed by run, window, scope and column, with the column varying fastest
}

// columnsByRole lists the columns that apply to a scope of each role.
var columnsByRole = map[metrics.ScopeRole][]metrics.Column{
	metrics.CallerRole:  listColumns(metrics.CallerRole),
	metrics.ServiceRole: listColumns(metrics.ServiceRole),
}

func listColumns(role metrics.ScopeRole) []metrics.Column {
	var columns []metrics.Column
	for column := range metrics.ColumnCount {
		if column.AppliesTo(role) {
			columns = append(columns, column)
		}
	}
	return columns
}

// newWindowValues allocates room for all replications of the point of firstRun. It does not add firstRun.
func newWindowValues(firstRun experiment.Run) *windowValues {
	w := &windowValues{point: firstRun.Point, scopes: firstRun.Scopes}
	w.values = make([]float64, 0, w.point.Replications*len(firstRun.Windows)*w.valuesPerWindow())
	return w
}

// isRedundantTotal reports whether the scope at scopeIndex is a total that equals the only client, at index 0.
func (w *windowValues) isRedundantTotal(scopeIndex int) bool {
	return scopeIndex == 1 && w.scopes[1].Name == metrics.Total
}

// scopeOffset returns the index of the first value of the scope at scopeIndex, within one window.
func (w *windowValues) scopeOffset(scopeIndex int) int {
	offset := 0
	for i, scope := range w.scopes[:scopeIndex] {
		if !w.isRedundantTotal(i) {
			offset += len(columnsByRole[scope.Role])
		}
	}
	return offset
}

func (w *windowValues) valuesPerWindow() int { return w.scopeOffset(len(w.scopes)) }

func (w *windowValues) addRun(run experiment.Run) {
	w.runCount++
	for _, window := range run.Windows {
		for i, scope := range w.scopes {
			if w.isRedundantTotal(i) {
				continue
			}
			for _, column := range columnsByRole[scope.Role] {
				w.values = append(w.values, window.Rows[i][column])
			}
		}
	}
}

// extractMetric implements Results.Values.
func (w *windowValues) extractMetric(window string, metric experiment.Metric) []float64 {
	values := slices.Repeat([]float64{math.NaN()}, w.runCount)
	windowIndex := w.point.WindowIndex(strings.TrimSpace(window))
	scopeIndex := slices.IndexFunc(w.scopes, func(scope metrics.Scope) bool {
		return strings.EqualFold(scope.Name, metric.Scope)
	})
	if windowIndex < 0 || scopeIndex < 0 {
		return values
	}
	columnIndex := slices.Index(columnsByRole[w.scopes[scopeIndex].Role], metric.Column)
	if columnIndex < 0 {
		return values
	}
	if w.isRedundantTotal(scopeIndex) {
		scopeIndex = 0
	}
	valuesPerRun := len(w.values) / w.runCount
	valuesPerWindow := valuesPerRun / len(w.point.Windows())
	offset := windowIndex*valuesPerWindow + w.scopeOffset(scopeIndex) + columnIndex
	for i := range values {
		values[i] = w.values[i*valuesPerRun+offset]
	}
	return values
}
