package summary

import (
	"fmt"
	"slices"

	"example.com/qsim/internal/format"
	"example.com/qsim/models/metrics"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/report/internal/tables"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/outage"
	"example.com/qsim/study/results"
)

// displayColumn is a numeric column of a Table.
type displayColumn struct {
	header        string
	column        metrics.Column
	showsInterval bool
}

var (
	callerColumns = []displayColumn{
		{header: "offered/s", column: metrics.Offered},
		{header: "goodput/s", column: metrics.Goodput, showsInterval: true},
		{header: "success", column: metrics.SuccessRatio, showsInterval: true},
		{header: "p50", column: metrics.LatencyP50},
		{header: "p99", column: metrics.LatencyP99, showsInterval: true},
	}
	// unfinishedColumn follows the success column in a table that shows a backlog.
	unfinishedColumn = displayColumn{header: "unfinished", column: metrics.Unfinished}
	serviceColumns   = []displayColumn{
		{header: "attempts/s", column: metrics.AttemptRate, showsInterval: true},
		{header: "busy", column: metrics.Utilization},
		{header: "wasted", column: metrics.WastedRatio},
		{header: "queue", column: metrics.QueueMean, showsInterval: true},
		{header: "tasks up", column: metrics.TasksUp, showsInterval: true},
	}
)

// rowKey identifies a row of a Table.
type rowKey struct {
	point  *experiment.Point
	window string
	scope  metrics.Scope
}

// tableBuilder builds the tables for a subset of the points of a plan.
type tableBuilder struct {
	runResults *results.Results
	points     []*experiment.Point
	// axes are those that get a column.
	axes        []experiment.Axis
	maxRowCount int
}

// BuildTables returns the tables of clients, services, calls and differences from the baseline at points, omitting
// empty ones. Each has at most maxRowCount combinations of point, window and scope. If withAxes is true,
// the tables have a column for each swept setting.
func BuildTables(runResults *results.Results, points []*experiment.Point, withAxes bool, maxRowCount int) []Table {
	builder := tableBuilder{runResults: runResults, points: points, maxRowCount: maxRowCount}
	if withAxes {
		builder.axes = runResults.Axes
	}
	built := []Table{
		builder.buildScopeTable("Clients", metrics.ClientScope, callerColumns),
		builder.buildScopeTable("Services", metrics.ServiceScope, serviceColumns),
		builder.buildScopeTable("Calls", metrics.CallScope, callerColumns),
	}
	if runResults.HasBaselineComparison() {
		built = append(built, builder.buildDifferenceTable())
	}
	return slices.DeleteFunc(built, func(table Table) bool { return len(table.Rows) == 0 })
}

// DescribeRunMethod says what the cells of BuildTables are means of.
func DescribeRunMethod(plan *experiment.Plan) string {
	return labels.ReplicationNote(plan, "± gives the 95% confidence interval where they differ.")
}

// buildScopeTable returns the table for the scopes of one kind. Bimodal replications get one row for each mode,
// because their overall mean describes neither.
func (b *tableBuilder) buildScopeTable(title string, kind metrics.ScopeKind, columns []displayColumn) Table {
	table, keys := b.startTable(title, kind, b.points)
	hasBimodalRow := slices.ContainsFunc(keys, func(key rowKey) bool {
		return b.runResults.CollapseMask(key.point, key.window) != nil
	})
	if hasBimodalRow {
		table.Header = append(table.Header, "replications")
	}
	table.TextColumnCount = len(table.Header)

	isBacklogged := func(key rowKey) bool { return newEstimator(b.runResults, key, nil, false).hasBacklog() }
	if kind != metrics.ServiceScope && slices.ContainsFunc(keys, isBacklogged) {
		columns = slices.Insert(slices.Clone(columns), indexOfColumn(columns, metrics.SuccessRatio)+1, unfinishedColumn)
	}
	for _, column := range columns {
		table.Header = append(table.Header, column.header)
	}

	for _, key := range keys {
		addRow := func(replications string, estimate estimator) {
			row := b.formatKey(key)
			if hasBimodalRow {
				row = append(row, replications)
			}
			table.Rows = append(table.Rows, append(row, formatEstimates(columns, estimate)...))
		}
		mask := b.runResults.CollapseMask(key.point, key.window)
		if mask == nil {
			addRow("all", newEstimator(b.runResults, key, nil, false))
			continue
		}
		healthyCount := len(mask) - mask.CollapsedCount()
		addRow(fmt.Sprintf("%d of %d healthy", healthyCount, len(mask)), newEstimator(b.runResults, key, mask, false))
		addRow(labels.FormatCollapseCount(mask), newEstimator(b.runResults, key, mask, true))
	}
	table.addFootnotes()
	return table
}

func (b *tableBuilder) buildDifferenceTable() Table {
	points := slices.DeleteFunc(slices.Clone(b.points), func(point *experiment.Point) bool {
		return point.Variant == experiment.Baseline
	})
	table, keys := b.startTable("Differences from the baseline, paired by replication", metrics.ClientScope, points)
	table.NeedsTitle = true
	table.TextColumnCount = len(table.Header)
	for _, column := range labels.ComparedColumns {
		table.Header = append(table.Header, callerColumns[indexOfColumn(callerColumns, column)].header)
	}
	for _, key := range keys {
		row := b.formatKey(key)
		for _, column := range labels.ComparedColumns {
			metric := experiment.Metric{Scope: key.scope.Name, Column: column}
			difference := b.runResults.EstimateDifference(key.point, key.window, metric)
			row = append(row, labels.FormatDifference(difference, column))
		}
		table.Rows = append(table.Rows, row)
	}
	table.addFootnotes()
	return table
}

// startTable returns a table with the headers of its key columns, and the keys of up to b.maxRowCount rows.
// If there are more, a note of the table says how many.
func (b *tableBuilder) startTable(
	title string, kind metrics.ScopeKind, points []*experiment.Point,
) (table Table, keys []rowKey) {
	table = Table{Title: title, Header: append(pointHeader(b.axes), "window", string(kind))}
	omittedCount := 0
	for _, point := range points {
		scopes := selectScopes(point, kind)
		for _, window := range point.WindowNames() {
			shownCount := min(len(scopes), b.maxRowCount-len(keys))
			for _, scope := range scopes[:shownCount] {
				keys = append(keys, rowKey{point: point, window: window, scope: scope})
			}
			omittedCount += len(scopes) - shownCount
		}
	}
	if omittedCount > 0 {
		note := fmt.Sprintf("… and %s; %s has every run", format.Plural(omittedCount, "more row"), tables.SummaryFile)
		table.Notes = append(table.Notes, note)
	}
	return table, keys
}

func (b *tableBuilder) formatKey(key rowKey) []string {
	cells := []string{key.point.Variant}
	for i := range b.axes {
		cells = append(cells, key.point.Values[i].Label)
	}
	return append(cells, key.window, key.scope.Label)
}

// pointHeader returns the headers of the columns that identify a point.
func pointHeader(axes []experiment.Axis) []string {
	header := []string{"variant"}
	for _, axis := range axes {
		header = append(header, axis.Path)
	}
	return header
}

// selectScopes returns the scopes of point that have the given kind. The total counts as a client if there are several.
func selectScopes(point *experiment.Point, kind metrics.ScopeKind) (selected []metrics.Scope) {
	includesTotal := kind == metrics.ClientScope && len(point.Clients) > 1
	for _, scope := range point.Scopes() {
		if scope.Kind == kind || (includesTotal && scope.Kind == metrics.TotalScope) {
			selected = append(selected, scope)
		}
	}
	return selected
}

func indexOfColumn(columns []displayColumn, column metrics.Column) int {
	return slices.IndexFunc(columns, func(candidate displayColumn) bool { return candidate.column == column })
}

// estimator summarizes any column of one scope, in one window of one point.
type estimator func(metrics.Column) results.Estimate

// newEstimator returns the estimator for key. If mask is not nil, it uses only the collapsed replications
// or only the healthy ones, according to collapsed.
func newEstimator(runResults *results.Results, key rowKey, mask outage.CollapseMask, collapsed bool) estimator {
	return func(column metrics.Column) results.Estimate {
		values := runResults.Values(key.point, key.window, experiment.Metric{Scope: key.scope.Name, Column: column})
		if mask != nil {
			values = outage.FilterByCollapse(mask, values, collapsed)
		}
		return results.Summarize(values)
	}
}

// hasBacklog reports whether so many requests are unfinished that the success ratio of the others is misleading.
func (e estimator) hasBacklog() bool {
	return outage.IsWindowBacklogged(func(column metrics.Column) float64 { return e(column).Mean })
}

func formatEstimates(columns []displayColumn, estimate estimator) (cells []string) {
	for _, c := range columns {
		formatCell := labels.FormatMean
		if c.showsInterval {
			formatCell = labels.FormatEstimate
		}
		cell := formatCell(estimate(c.column), c.column)
		if c.column == metrics.SuccessRatio && estimate.hasBacklog() {
			cell += backlogMark
		}
		cells = append(cells, cell)
	}
	return cells
}
