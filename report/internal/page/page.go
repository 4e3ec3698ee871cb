// Package page renders results as report.html, report.md and report.json. All three are views of one Page.
package page

import (
	"regexp"
	"strings"

	"example.com/qsim/internal/format"
	"example.com/qsim/report/internal/diagram"
	"example.com/qsim/report/internal/explorer"
	"example.com/qsim/report/internal/summary"
	"example.com/qsim/study/experiment"
)

var blankLinePattern = regexp.MustCompile(`\n\s*\n`)

// Page is the content of a report. Each format shows the parts that it can.
// web/page.html reads the exported fields and methods by name.
type Page struct {
	Title       string
	Description string
	// Verdicts has one finding for each variant, and Checks one for each check and search.
	Verdicts []summary.Finding
	Checks   []summary.Finding
	// Method says how the numbers in the tables were obtained.
	Method string
	// Diagram is nil if the system is too large to draw.
	Diagram *diagram.Diagram
	// SettingsTables list the variants and events.
	SettingsTables []summary.Table
	// ChartsFirst puts the charts before the diagram, for an analysis whose charts are its main result.
	ChartsFirst bool
	// Command is the shell command that reproduces the results from a file with the text Experiment.
	Command    string
	Experiment string

	// imageFiles are the names of the figures, in the same directory, that the Markdown page embeds.
	imageFiles []string
	// These parts are built on demand, because they are expensive and no format needs all of them.
	buildTables   func(maxRowCount int) []summary.Table
	buildExplorer func() *explorer.Explorer
	buildJSON     func() resultsJSON
}

// newPage returns a page with the parts that depend only on plan. subcommand and extraFlags are for Command.
func newPage(plan *experiment.Plan, subcommand string, extraFlags ...string) *Page {
	return &Page{
		Title:          format.SanitizeLine(plan.Title),
		Description:    plan.Description,
		SettingsTables: []summary.Table{summary.BuildVariantTable(plan)},
		Command:        formatCommand(plan.Source, subcommand, extraFlags),
		Experiment:     strings.ReplaceAll(plan.Source.Text, "\r\n", "\n"),
	}
}

func formatCommand(source experiment.Source, subcommand string, extraFlags []string) string {
	file := source.File
	if strings.HasPrefix(file, "-") { // It would be parsed as a flag.
		file = "./" + file
	}
	words := []string{"qsim", subcommand, file}
	for _, override := range source.Overrides {
		words = append(words, "--set", override.Path+"="+override.Value)
	}
	for _, variant := range source.Variants {
		words = append(words, "--variant", variant)
	}
	return format.ShellQuote(append(words, extraFlags...)...)
}

// Paragraphs splits Description at blank lines, and returns each part as one sanitized line.
func (p *Page) Paragraphs() (paragraphs []string) {
	for _, text := range blankLinePattern.Split(p.Description, -1) {
		if paragraph := format.SanitizeLine(text); paragraph != "" {
			paragraphs = append(paragraphs, paragraph)
		}
	}
	return paragraphs
}
