// Package terminal renders plans and results as plain text. It sanitizes all text that comes from an experiment file,
// so that a name cannot inject control sequences.
package terminal

import (
	"fmt"
	"slices"
	"strings"

	"example.com/qsim/internal/format"
	"example.com/qsim/report/internal/summary"
	"example.com/qsim/study"
	"example.com/qsim/study/agreement"
	"example.com/qsim/study/cliff"
	"example.com/qsim/study/results"
	"example.com/qsim/study/search"
)

const (
	// maxRowCount limits each table, so that a long sweep does not flood the terminal.
	maxRowCount = 200
	// maxOutageCount limits the number of variants whose outage is described.
	maxOutageCount = 4
)

// FormatRun returns the title, tables, outages, searches and checks of runResults.
func FormatRun(runResults *study.Results) string {
	heading := format.SanitizeLine(runResults.Title) + "\n" + summary.DescribeRunMethod(runResults.Plan) + "\n"
	sections := []string{heading}
	for _, table := range summary.BuildTables(runResults.Results, runResults.Points, true, maxRowCount) {
		sections = append(sections, formatTable(table))
	}
	sections = append(sections, formatOutages(runResults.Results)...)
	if len(runResults.SearchResults) > 0 {
		sections = append(sections, formatSearches(runResults.SearchResults))
	}
	if len(runResults.CheckResults) > 0 {
		sections = append(sections, formatChecks(runResults.CheckResults))
	}
	return strings.Join(sections, "\n")
}

// FormatFailedChecks returns one line for each failed check in checkResults.
func FormatFailedChecks(checkResults []results.CheckResult) string {
	failed := slices.DeleteFunc(slices.Clone(checkResults), func(result results.CheckResult) bool {
		return result.Status != results.Failed
	})
	return formatChecks(failed)
}

// FormatCliffs returns the title of cliffs, the verdict and details for each variant, and the table of loads.
func FormatCliffs(cliffs *cliff.Results) string {
	sections := []string{format.SanitizeLine(cliffs.Title) + "\n"}
	for _, result := range cliffs.Cliffs {
		details := summary.ListCliffNotes(result)
		if result.Outage != nil {
			details = append(details, summary.DescribeOutage(result.Outage)...)
		}
		sections = append(sections, FormatCliffVerdict(result, cliffs.Event)+formatIndented(details))
	}
	sections = append(sections, formatTable(summary.BuildCliffTable(cliffs)))
	return strings.Join(sections, "\n")
}

// FormatCliffVerdict returns one line with the variant and the verdict of result.
// event is the name of the trigger, or "" for a load spike.
func FormatCliffVerdict(result *cliff.Cliff, event string) string {
	return format.SanitizeLine(result.Point.Variant+" "+summary.DescribeCliff(result, event)) + "\n"
}

// FormatLive returns the comparison of live runs with simulated ones, under the description method. The checks on
// the live runs follow, unless the host was overloaded, which makes them meaningless.
func FormatLive(live *agreement.LiveResults, method string) string {
	heading := fmt.Sprintf("%s\n%s Each pair is simulated → live.\n"+
		"They agree if goodput is within %g%% of capacity, and latency within %g%%.\n",
		format.SanitizeLine(live.Title), method, 100*agreement.GoodputTolerance, 100*agreement.LatencyTolerance)
	sections := []string{heading, formatTable(summary.BuildLiveTable(live))}
	if len(live.CheckResults) > 0 && !live.HasHostOverload() {
		sections = append(sections, formatChecks(live.CheckResults))
	}
	return strings.Join(sections, "\n")
}

// formatOutages returns a section for each variant that had an outage, about the first point at which it did.
func formatOutages(runResults *results.Results) (sections []string) {
	isDescribed := map[string]bool{}
	for _, point := range runResults.Points {
		first := runResults.FirstOutage(point)
		if first == nil || isDescribed[point.Variant] {
			continue
		}
		isDescribed[point.Variant] = true
		heading := format.SanitizeLine(point.String() + ": " + summary.DescribeOutageInterval(point, first))
		sections = append(sections, heading+"\n"+formatIndented(summary.DescribeOutage(first.Outage)))
		if len(sections) == maxOutageCount {
			break
		}
	}
	return sections
}

func formatSearches(searchResults []search.Result) string {
	table := textTable{leftAlignedCount: 3}
	for _, result := range searchResults {
		table.addRow(result.Search.Name, result.Variant, summary.DescribeSearch(result))
	}
	return "Searches:\n" + table.String()
}

func formatChecks(checkResults []results.CheckResult) string {
	table := textTable{leftAlignedCount: 3}
	for _, result := range checkResults {
		table.addRow(result.Status.String(), result.CheckName, result.Detail)
	}
	return table.String()
}

func formatIndented(sentences []string) string {
	var text strings.Builder
	for _, sentence := range sentences {
		text.WriteString("  " + format.SanitizeLine(sentence) + "\n")
	}
	return text.String()
}
