package terminal

import (
	"fmt"
	"strings"

	"example.com/qsim/internal/config"
	"example.com/qsim/internal/format"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/experiment"
)

// FormatOutline returns the title of plan, what it would run, and the estimated load on each service
// at its first point.
func FormatOutline(plan *experiment.Plan) string {
	title := format.SanitizeLine(plan.Title) + "\n"
	return strings.Join([]string{title, formatPlanContents(plan), formatCapacityEstimate(plan.Points[0])}, "\n")
}

// formatPlanContents takes the duration, events and windows from the first point of plan.
func formatPlanContents(plan *experiment.Plan) string {
	firstPoint := plan.Points[0]
	table := textTable{leftAlignedCount: 2}
	table.addRow("variants", strings.Join(plan.Variants, ", "))
	for _, axis := range plan.Axes {
		first := axis.Values[0]
		last := axis.Values[len(axis.Values)-1]
		table.addRow("sweep", fmt.Sprintf("%s: %s, from %s to %s",
			axis.Path, format.Plural(len(axis.Values), "value"), first.Label, last.Label))
	}
	table.addRow("runs", format.Plural(len(plan.Points), "point")+" in "+format.Plural(plan.RunCount(), "run"))
	table.addRow("duration", config.FormatDuration(firstPoint.Duration))
	for _, event := range firstPoint.Events {
		table.addRow("event", event.Name+", at "+config.FormatDuration(event.At))
	}
	table.addRow("windows", strings.Join(firstPoint.WindowNames(), ", "))
	for _, check := range plan.Checks {
		table.addRow("check", check.Name)
	}
	for _, search := range plan.Searches {
		table.addRow("search", fmt.Sprintf("%s: where %s changes outcome, with %s from %s to %s",
			search.Name, search.Check.Name, search.Path, search.Low.Label, search.High.Label))
	}
	for _, figure := range plan.Figures() {
		table.addRow("figure", figure.Name)
	}
	return table.String()
}

func formatCapacityEstimate(point *experiment.Point) string {
	formatUtilization := func(utilization float64) string { return labels.FormatRate(100*utilization) + "%" }
	estimate := point.Capacity()
	table := textTable{leftAlignedCount: 1}
	table.addRow("service", "capacity/s", "demand/s", "load")
	for _, service := range estimate.Services {
		table.addRow(service.Name, labels.FormatRate(service.Capacity), labels.FormatRate(service.Demand),
			formatUtilization(service.Utilization()))
	}
	bottleneck := estimate.Bottleneck()
	return fmt.Sprintf("For %s, before any event or retry:\n%s\nThe bottleneck is %s, at %s of its capacity.\n",
		format.SanitizeLine(point.String()), &table,
		format.SanitizeLine(bottleneck.Name), formatUtilization(bottleneck.Utilization()))
}
