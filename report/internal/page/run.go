package page

import (
	"example.com/qsim/report/internal/diagram"
	"example.com/qsim/report/internal/explorer"
	"example.com/qsim/report/internal/summary"
	"example.com/qsim/study"
)

// ForRun returns the page for the results of qsim run. imageFiles are the figures that WriteMarkdown embeds.
// Only WriteHTML calls buildExplorer.
func ForRun(runResults *study.Results, imageFiles []string, buildExplorer func() *explorer.Explorer) *Page {
	reference := runResults.WorstReferenceScore()
	p := newPage(runResults.Plan, "run")
	p.Verdicts = summary.BuildVariantFindings(runResults.Results, reference)
	p.Checks = summary.BuildCheckFindings(runResults)
	p.Method = summary.DescribeRunMethod(runResults.Plan)
	p.Diagram = diagram.New(reference.Point)
	p.SettingsTables = append(p.SettingsTables, summary.BuildEventTable(reference.Point))
	p.imageFiles = imageFiles
	p.buildTables = func(maxRowCount int) []summary.Table {
		return summary.BuildTables(runResults.Results, runResults.Points, true, maxRowCount)
	}
	p.buildExplorer = buildExplorer
	p.buildJSON = func() resultsJSON { return newRunJSON(runResults.Results) }
	return p
}
