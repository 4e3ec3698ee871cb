package figures

import (
	"fmt"
	"slices"

	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/experiment"
)

// maxScopesPerRow is the number of noisy lines that can be distinguished in a short panel.
const maxScopesPerRow = 5

var defaultTimeColumns = []metrics.Column{
	metrics.Offered, metrics.AttemptRate, metrics.Goodput, metrics.SuccessRatio, metrics.LatencyP50, metrics.LatencyP99,
	metrics.Utilization, metrics.QueueMean, metrics.QueueDelay, metrics.HitRatio, metrics.TasksUp,
}

// isDefaultTimeMetric reports whether buildDefaultRows may use column in scope.
func isDefaultTimeMetric(scope metrics.Scope, column metrics.Column) bool {
	return scope.Kind != metrics.CallScope && slices.Contains(defaultTimeColumns, column)
}

// buildDefaultRows returns the rows of the default figure over time. It omits rows that would be redundant or
// constant.
func (v *TimeView) buildDefaultRows() []row {
	rows := []row{v.buildLoadRow()}
	if clients := v.listScopes(metrics.ClientScope); len(clients) > 1 {
		busiest := v.selectScopes(clients, "clients with the most load", metrics.Offered)
		rows = append(rows, busiest.buildRow(metrics.SuccessRatio, busiest.scopes))
	}
	rows = append(rows, row{
		axis: chart.Axis{Label: "Latency of successes", Unit: chart.Seconds, AllowLog: true},
		lines: []Line{
			{Name: "p99", Metric: labels.TotalMetric(metrics.LatencyP99), Style: 1},
			{Name: "p50", Metric: labels.TotalMetric(metrics.LatencyP50), Style: 0},
		},
	})
	return append(rows, v.buildServiceRows()...)
}

// buildLoadRow returns the row of offered load and goodput. It includes the attempt rate if that ever differs from
// the offered load.
func (v *TimeView) buildLoadRow() row {
	offered, attempts := offeredLine.Metric, labels.TotalMetric(metrics.AttemptRate)
	hasExtraAttempts := slices.ContainsFunc(v.Points, func(point *experiment.Point) bool {
		t := v.timelineByPoint[point]
		return !slices.Equal(t.healthy[offered].mean, t.healthy[attempts].mean) ||
			!slices.Equal(t.collapsed[offered].mean, t.collapsed[attempts].mean)
	})
	lines := []Line{offeredLine}
	if hasExtraAttempts {
		lines = append(lines, Line{Name: "attempts sent", Metric: attempts, Style: 1})
	}
	goodput := goodputLine
	goodput.HasBand = true
	return row{axis: chart.Axis{Label: "Load and goodput (per second)"}, lines: append(lines, goodput)}
}

// buildServiceRows returns the rows for the services' queues and, where they vary, their caches and task counts.
func (v *TimeView) buildServiceRows() []row {
	services := v.listScopes(metrics.ServiceScope)
	selectVarying := func(column metrics.Column, description string) scopeSelection {
		varying := slices.DeleteFunc(slices.Clone(services), func(scope string) bool {
			return !v.Varies(experiment.Metric{Scope: scope, Column: column})
		})
		return v.selectScopes(varying, description, metrics.AttemptRate)
	}
	slowest := v.selectScopes(services, "services with the longest delays", metrics.QueueDelay, metrics.Utilization)
	withCache := selectVarying(metrics.HitRatio, "busiest services with a cache")
	withTaskChanges := selectVarying(metrics.TasksUp, "busiest services where it changes")

	var styleOrder []string // gives a service the same style in every row
	for _, scope := range slices.Concat(slowest.scopes, withTaskChanges.scopes, withCache.scopes) {
		if !slices.Contains(styleOrder, scope) {
			styleOrder = append(styleOrder, scope)
		}
	}

	var rows []row
	if len(services) == 1 {
		rows = append(rows, slowest.buildRow(metrics.QueueMean, styleOrder))
	} else { // Queue delays are comparable between services of different sizes, and queue lengths are not.
		rows = append(rows,
			slowest.buildRow(metrics.Utilization, styleOrder),
			slowest.buildRow(metrics.QueueDelay, styleOrder))
	}
	if len(withCache.scopes) > 0 {
		rows = append(rows, withCache.buildRow(metrics.HitRatio, styleOrder))
	}
	if len(withTaskChanges.scopes) > 0 {
		rows = append(rows, buildTasksRow(withTaskChanges, styleOrder))
	}
	return rows
}

// buildTasksRow returns the row of tasks that are up. With several services, it plots each relative to its own peak.
func buildTasksRow(services scopeSelection, styleOrder []string) row {
	r := services.buildRow(metrics.TasksUp, styleOrder)
	if len(r.lines) > 1 {
		for i := range r.lines {
			r.lines[i].isRelativeToPeak = true
		}
		r.axis.Label += " (fraction of each service's peak)"
		r.axis.Unit = chart.Ratio
	}
	return r
}

func (v *TimeView) listScopes(kind metrics.ScopeKind) []string {
	return labels.ScopeNamesOfKind(experiment.UnionScopes(v.Points), kind)
}

// scopeSelection is the scopes that one row plots.
type scopeSelection struct {
	scopes []string
	// titleSuffix says how the scopes were selected. It is empty if none was omitted.
	titleSuffix string
}

// selectScopes keeps, in their original order, the maxScopesPerRow candidates with the highest peaks in the first
// of rankColumns. Later columns break ties. description names the selected scopes in the row's title.
func (v *TimeView) selectScopes(candidates []string, description string, rankColumns ...metrics.Column) scopeSelection {
	if len(candidates) <= maxScopesPerRow {
		return scopeSelection{scopes: candidates}
	}
	peaksByScope := map[string][]float64{}
	for _, scope := range candidates {
		for _, column := range rankColumns {
			peaksByScope[scope] = append(peaksByScope[scope], v.findPeak(experiment.Metric{Scope: scope, Column: column}))
		}
	}
	ranked := slices.SortedStableFunc(slices.Values(candidates), func(a, b string) int {
		return slices.Compare(peaksByScope[b], peaksByScope[a])
	})
	isOmitted := func(scope string) bool { return !slices.Contains(ranked[:maxScopesPerRow], scope) }
	return scopeSelection{
		scopes:      slices.DeleteFunc(slices.Clone(candidates), isOmitted),
		titleSuffix: fmt.Sprintf(": the %d of %d %s", maxScopesPerRow, len(candidates), description),
	}
}

// buildRow returns a row that plots column for each scope. A scope's index in styleOrder is its style.
func (s scopeSelection) buildRow(column metrics.Column, styleOrder []string) row {
	r := row{axis: ColumnAxis(column, s.titleSuffix)}
	for _, scope := range s.scopes {
		r.lines = append(r.lines, Line{
			Name:    labels.FormatScope(scope),
			Metric:  experiment.Metric{Scope: scope, Column: column},
			Style:   slices.Index(styleOrder, scope) % chart.StyleCount,
			HasBand: len(s.scopes) == 1,
		})
	}
	return r
}
