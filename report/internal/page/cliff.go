package page

import (
	"example.com/qsim/report/internal/diagram"
	"example.com/qsim/report/internal/explorer"
	"example.com/qsim/report/internal/summary"
	"example.com/qsim/study/cliff"
)

// ForCliffs returns the page for the results of qsim cliff. imageFiles and buildExplorer are as in [ForRun].
func ForCliffs(cliffs *cliff.Results, imageFiles []string, buildExplorer func() *explorer.Explorer) *Page {
	var flags []string
	if cliffs.Event != "" {
		flags = []string{"--event", cliffs.Event}
	}
	p := newPage(cliffs.Plan.Plan, "cliff", flags...)
	p.Verdicts = summary.BuildCliffFindings(cliffs)
	p.Method = summary.DescribeCliffMethod(cliffs)
	p.Diagram = diagram.New(cliffs.Points[0])
	p.ChartsFirst = true
	p.imageFiles = imageFiles
	p.buildTables = func(int) []summary.Table { return []summary.Table{summary.BuildCliffTable(cliffs)} }
	p.buildExplorer = buildExplorer
	p.buildJSON = func() resultsJSON { return newCliffsJSON(cliffs) }
	return p
}
