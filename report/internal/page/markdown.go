package page

import (
	"fmt"
	"io"
	"net/url"
	"slices"
	"strings"

	"example.com/qsim/internal/version"
	"example.com/qsim/report/internal/summary"
)

// maxMarkdownRowCount limits each table, so that the page fits the 65,536 characters of a pull request description.
const maxMarkdownRowCount = 80

var severityIcons = map[summary.Severity]string{
	summary.SeverityOK:       "🟢",
	summary.SeverityWarning:  "🟡",
	summary.SeverityCritical: "🔴",
	summary.SeverityInfo:     "⚪",
}

// WriteMarkdown writes p in the Markdown dialect of GitHub and GitLab, with the diagram in Mermaid.
func (p *Page) WriteMarkdown(out io.Writer) error {
	var document markdownBuilder
	document.writeBlock("# " + escapeMarkdown(p.Title))
	document.writeFindings(p.Verdicts)
	for _, paragraph := range p.Paragraphs() {
		document.writeBlock(escapeMarkdown(paragraph))
	}
	if len(p.Checks) > 0 {
		document.writeBlock("## Checks")
		document.writeFindings(p.Checks)
	}
	for _, file := range p.imageFiles {
		document.writeBlock(fmt.Sprintf("![%s](%s)", escapeMarkdown(file), url.PathEscape(file)))
	}

	document.writeBlock("## Numbers")
	document.writeBlock(escapeMarkdown(p.Method))
	for _, table := range p.buildTables(maxMarkdownRowCount) {
		document.writeTable(table)
	}

	document.writeBlock("## The system")
	if p.Diagram != nil {
		document.writeCode("mermaid", p.Diagram.Mermaid())
		document.writeBlock(escapeMarkdown(p.Diagram.Caption))
	}
	for _, table := range p.SettingsTables {
		document.writeTable(table)
	}

	document.writeBlock("## To reproduce")
	document.writeCode("sh", p.Command)
	document.writeBlock("<details><summary>The experiment, for qsim " + version.Release + "</summary>")
	document.writeCode("toml", p.Experiment)
	document.WriteString("</details>\n")
	_, err := io.WriteString(out, document.String())
	return err
}

type markdownBuilder struct{ strings.Builder }

// writeBlock writes markup, which must already be escaped, and a blank line.
func (b *markdownBuilder) writeBlock(markup string) { b.WriteString(markup + "\n\n") }

func (b *markdownBuilder) writeFindings(findings []summary.Finding) {
	for _, finding := range findings {
		sentence := finding.Sentence
		if !finding.SentenceIncludesBadge {
			sentence = "(" + finding.Badge + ") " + sentence
		}
		icon := severityIcons[finding.Severity]
		b.WriteString("- " + icon + " **" + escapeMarkdown(finding.Subject) + "** " + escapeMarkdown(sentence) + "\n")
		for _, detail := range slices.Concat(finding.Details, finding.Outage) {
			b.WriteString("  - " + escapeMarkdown(detail) + "\n")
		}
	}
	b.WriteString("\n")
}

// writeTable writes nothing for a table without rows.
func (b *markdownBuilder) writeTable(table summary.Table) {
	if len(table.Rows) == 0 {
		return
	}
	b.writeBlock("### " + escapeMarkdown(table.Title))
	b.writeRow(table.Header)
	numericColumnCount := len(table.Header) - table.TextColumnCount
	b.WriteString(strings.Repeat("|---", table.TextColumnCount) + strings.Repeat("|--:", numericColumnCount) + "|\n")
	for _, row := range table.Rows {
		b.writeRow(row)
	}
	b.WriteString("\n")
	for _, note := range table.Notes {
		b.writeBlock(escapeMarkdown(note))
	}
}

func (b *markdownBuilder) writeRow(cells []string) {
	for _, cell := range cells {
		b.WriteString("| " + escapeMarkdown(cell) + " ")
	}
	b.WriteString("|\n")
}

// writeCode writes code in a fence that is longer than any run of backticks in it.
func (b *markdownBuilder) writeCode(language, code string) {
	fence := "```"
	for strings.Contains(code, fence) {
		fence += "`"
	}
	b.writeBlock(fence + language + "\n" + strings.TrimRight(code, "\n") + "\n" + fence)
}
