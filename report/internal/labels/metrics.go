package labels

import (
	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
)

// ComparedColumns are the columns for which tables and figures show the difference from the baseline.
var ComparedColumns = []metrics.Column{metrics.Goodput, metrics.SuccessRatio, metrics.LatencyP99}

// TotalMetric returns the metric for column in the scope that totals all clients.
func TotalMetric(column metrics.Column) experiment.Metric {
	return experiment.Metric{Scope: metrics.Total, Column: column}
}

// ScopeNamesOfKind returns the names of the scopes that have the given kind, in order.
func ScopeNamesOfKind(scopes []metrics.Scope, kind metrics.ScopeKind) (names []string) {
	for _, scope := range scopes {
		if scope.Kind == kind {
			names = append(names, scope.Name)
		}
	}
	return names
}
