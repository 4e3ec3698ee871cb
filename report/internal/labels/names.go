// Package labels formats the names and numbers that tables, sentences and figures have in common.
package labels

import (
	"fmt"
	"slices"
	"strings"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/outage"
)

// tomlPunctuationRemover reduces `{ kind = "lifo" }` to `lifo`.
var tomlPunctuationRemover = strings.NewReplacer(`"`, "", "{ kind = ", "", "{ ", "", " }", "")

// FormatScope returns the display name of the scope with the path scope: "api → db" for "service.api.call.db".
func FormatScope(scope string) string {
	keys := strings.Split(scope, ".")
	if len(keys) == 1 {
		return scope
	}
	name := keys[1]
	for i := 2; i+1 < len(keys); i += 2 {
		switch keys[i] {
		case "route":
			name += "/"
		case "call":
			name += " → "
		}
		name += keys[i+1]
	}
	return name
}

// ScopeSuffix returns the text that follows a column title to name scope, as in ": api". It is empty for the total.
func ScopeSuffix(scope string) string {
	if scope == metrics.Total {
		return ""
	}
	return ": " + FormatScope(scope)
}

// FormatValue returns a swept value without the punctuation of TOML.
func FormatValue(value experiment.Value) string {
	return strings.TrimSpace(tomlPunctuationRemover.Replace(value.Label))
}

// FormatAxisValues applies FormatValue to each value of axis.
func FormatAxisValues(axis experiment.Axis) []string {
	texts := make([]string, len(axis.Values))
	for i, value := range axis.Values {
		texts[i] = FormatValue(value)
	}
	return texts
}

// PointNameParts returns the variant of point, unless the baseline is the only variant of plan,
// followed by its SweptSettings.
func PointNameParts(plan *experiment.Plan, point *experiment.Point) (parts []string) {
	if len(plan.Variants) > 1 || point.Variant != experiment.Baseline {
		parts = append(parts, point.Variant)
	}
	return append(parts, SweptSettings(plan, point)...)
}

// SweptSettings returns "PATH = VALUE" for each axis of plan, with the value at point.
func SweptSettings(plan *experiment.Plan, point *experiment.Point) (settings []string) {
	for i, value := range point.Values {
		settings = append(settings, plan.Axes[i].Path+" = "+FormatValue(value))
	}
	return settings
}

// FormatCollapseCount says how many of the replications in mask collapsed, as in "3 of 12 collapsed".
func FormatCollapseCount(mask outage.CollapseMask) string {
	return fmt.Sprintf("%d of %d collapsed", mask.CollapsedCount(), len(mask))
}

// ReplicationNote returns a sentence that says how many replications each mean of plan has. spreadClause, which
// explains how their spread is shown and ends with a period, is appended unless there is only one.
func ReplicationNote(plan *experiment.Plan, spreadClause string) string {
	count := plan.Points[0].Replications
	switch {
	case slices.ContainsFunc(plan.Points, func(point *experiment.Point) bool { return point.Replications != count }):
		return "Means over replications; " + spreadClause
	case count > 1:
		return fmt.Sprintf("Means of %d replications; %s", count, spreadClause)
	}
	return "One replication."
}
