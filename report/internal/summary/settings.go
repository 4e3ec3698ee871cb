package summary

import (
	"cmp"
	"slices"
	"strings"

	"example.com/qsim/internal/config"
	"example.com/qsim/study/experiment"
)

// BuildVariantTable returns the settings that each variant of plan, other than the baseline, overrides.
func BuildVariantTable(plan *experiment.Plan) Table {
	table := Table{Title: "Variants", TextColumnCount: 2, Header: []string{"variant", "overrides"}}
	for _, variant := range plan.Variants {
		if variant != experiment.Baseline {
			table.Rows = append(table.Rows, []string{variant, formatSettings(plan.Resolved.At("variant." + variant))})
		}
	}
	return table
}

// BuildEventTable returns the events of point in order of start time, with their settings as written in the file.
func BuildEventTable(point *experiment.Point) Table {
	table := Table{Title: "Events", TextColumnCount: 3, Header: []string{"event", "at", "settings"}}
	compareStart := func(a, b experiment.Event) int { return cmp.Compare(a.At, b.At) }
	for _, event := range slices.SortedStableFunc(slices.Values(point.Events), compareStart) {
		_, settings := point.Tree().At("event." + event.Name).Split("at")
		table.Rows = append(table.Rows, []string{event.Name, config.FormatDuration(event.At), formatSettings(settings)})
	}
	return table
}

// formatSettings formats table as a list of PATH = VALUE on one line. A subtable with a kind is one value.
func formatSettings(table experiment.Tree) string {
	var assignments []string
	for path, value := range table.Settings() {
		assignments = append(assignments, path+" = "+value.String())
	}
	return cmp.Or(strings.Join(assignments, ", "), "none")
}
