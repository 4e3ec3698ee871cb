package experiment

import (
	"fmt"
	"strings"

	"example.com/qsim/diag"
	"example.com/qsim/models/metrics"
)

// Metric is one column of one scope, such as client.web.goodput.
type Metric struct {
	Scope  string
	Column metrics.Column
}

// String formats m as SCOPE.COLUMN.
func (m Metric) String() string { return m.Scope + "." + m.Column.String() }

// ParseMetric parses text as SCOPE.COLUMN, in any letter case, where SCOPE is one of scopes.
// The error is a [diag.Diagnostic] with no location.
func ParseMetric(text string, scopes []metrics.Scope) (Metric, error) {
	var err error
	metric := resolveMetric(text, scopes, func(_, message, hint string) {
		err = diag.Diagnostic{Message: message, Hint: hint}
	})
	return metric, err
}

// resolveMetric is ParseMetric for a setting. On failure it calls report and returns the zero Metric.
func resolveMetric(text string, scopes []metrics.Scope, report diag.Reporter) Metric {
	scopeName, columnName, hasScope := strings.CutLast(text, ".")
	if !hasScope {
		hint := fmt.Sprintf(`write SCOPE.COLUMN, such as "%s.goodput"`, scopes[0].Name)
		report("", fmt.Sprintf("%q has no scope", text), hint)
		return Metric{}
	}
	scopeName = strings.TrimSpace(scopeName)
	var scopeNames []string
	for _, scope := range scopes {
		if strings.EqualFold(scope.Name, scopeName) {
			return resolveColumn(strings.TrimSpace(columnName), scope, report)
		}
		scopeNames = append(scopeNames, scope.Name)
	}
	report("", fmt.Sprintf("there is no scope %q", scopeName), diag.Suggest(scopeName, scopeNames))
	return Metric{}
}

// resolveColumn returns the column of scope that has name. On failure it calls report and returns the zero Metric.
func resolveColumn(name string, scope metrics.Scope, report diag.Reporter) Metric {
	var columnNames []string
	for column := range metrics.ColumnCount {
		if !column.AppliesTo(scope.Role) {
			continue
		}
		if strings.EqualFold(column.String(), name) {
			return Metric{Scope: scope.Name, Column: column}
		}
		columnNames = append(columnNames, column.String())
	}
	report("", fmt.Sprintf("%s has no column %q", scope.Name, name), diag.Suggest(name, columnNames))
	return Metric{}
}
