package page

import (
	"encoding/json"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/outage"
	"example.com/qsim/study/results"
)

type pointJSON struct {
	Variant string `json:"variant"`
	// Sweep maps each swept path to its value, which is a json.Number or a string.
	Sweep   map[string]any        `json:"sweep,omitempty"`
	Windows map[string]windowJSON `json:"windows"`
}

type windowJSON struct {
	// Collapsed says which replications collapsed. It is present only if they are bimodal.
	Collapsed outage.CollapseMask `json:"collapsed,omitempty"`
	// Scopes is indexed by scope name, then by column name.
	Scopes map[string]map[string]metricJSON `json:"scopes"`
}

type metricJSON struct {
	estimateJSON
	// Values has one element for each replication.
	Values []jsonNumber `json:"values"`
	// Difference is from the baseline.
	Difference *estimateJSON `json:"difference,omitempty"`
}

type estimateJSON struct {
	Mean      jsonNumber `json:"mean"`
	HalfWidth jsonNumber `json:"margin"`
}

func newRunJSON(runResults *results.Results) resultsJSON {
	points := make([]pointJSON, len(runResults.Points))
	for i, point := range runResults.Points {
		points[i] = newPointJSON(runResults, point)
	}
	return resultsJSON{Points: points}
}

func newPointJSON(runResults *results.Results, point *experiment.Point) pointJSON {
	sweep := map[string]any{}
	for i, value := range point.Values {
		path := runResults.Axes[i].Path
		if isFinite(value.Number) {
			sweep[path] = json.Number(value.Cell)
		} else {
			sweep[path] = value.Cell
		}
	}
	windows := map[string]windowJSON{}
	for _, window := range point.WindowNames() {
		scopes := map[string]map[string]metricJSON{}
		for _, scope := range point.Scopes() {
			scopes[scope.Name] = newScopeJSON(runResults, point, window, scope)
		}
		windows[window] = windowJSON{Collapsed: runResults.CollapseMask(point, window), Scopes: scopes}
	}
	return pointJSON{Variant: point.Variant, Sweep: sweep, Windows: windows}
}

// newScopeJSON returns the metrics of the columns that apply to scope, by column name.
func newScopeJSON(
	runResults *results.Results, point *experiment.Point, window string, scope metrics.Scope,
) map[string]metricJSON {
	hasDifference := runResults.HasBaselineComparison() && point.Variant != experiment.Baseline
	byColumn := map[string]metricJSON{}
	for column := range metrics.ColumnCount {
		if !column.AppliesTo(scope.Role) {
			continue
		}
		metric := experiment.Metric{Scope: scope.Name, Column: column}
		values := runResults.Values(point, window, metric)
		entry := metricJSON{estimateJSON: newEstimateJSON(results.Summarize(values)), Values: toJSONNumbers(values)}
		if hasDifference {
			entry.Difference = new(newEstimateJSON(runResults.EstimateDifference(point, window, metric)))
		}
		byColumn[column.String()] = entry
	}
	return byColumn
}

func newEstimateJSON(estimate results.Estimate) estimateJSON {
	return estimateJSON{Mean: jsonNumber(estimate.Mean), HalfWidth: jsonNumber(estimate.HalfWidth)}
}
