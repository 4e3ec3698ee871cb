package diagram

import (
	"fmt"
	"strings"
	"unicode"

	"example.com/qsim/internal/format"
)

// Mermaid returns d as the source of a Mermaid flowchart.
func (d *Diagram) Mermaid() string {
	var source strings.Builder
	source.WriteString("flowchart LR\n")
	for i, n := range d.nodes {
		label := formatMermaidLabel(append([]string{n.name}, n.lines...))
		if n.kind == kindClient {
			fmt.Fprintf(&source, "  n%d(%s)\n", i, label) // rounded corners
		} else {
			fmt.Fprintf(&source, "  n%d[%s]\n", i, label)
		}
	}
	for _, e := range d.edges {
		label := ""
		if len(e.lines) > 0 {
			label = "|" + formatMermaidLabel(e.lines) + "|"
		}
		fmt.Fprintf(&source, "  n%d -->%s n%d\n", e.from, label, e.to)
	}
	return source.String()
}

// formatMermaidLabel joins lines into a quoted label. It writes any ASCII character that could be markup as a
// Mermaid entity code.
func formatMermaidLabel(lines []string) string {
	var label strings.Builder
	for i, line := range lines {
		if i > 0 {
			label.WriteString("<br>")
		}
		for _, r := range format.SanitizeLine(line) {
			if r > unicode.MaxASCII || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,./%()", r) {
				label.WriteRune(r)
			} else {
				fmt.Fprintf(&label, "#%d;", r)
			}
		}
	}
	return `"` + label.String() + `"`
}
