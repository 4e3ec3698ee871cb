package terminal

import (
	"strings"

	"github.com/rivo/uniseg"

	"example.com/qsim/internal/format"
	"example.com/qsim/report/internal/summary"
)

// textTable aligns its leading columns to the left and the others to the right, which text/tabwriter cannot mix.
type textTable struct {
	leftAlignedCount int
	rows             [][]string
	columnWidths     []int // in terminal cells
}

// formatTable returns the header, rows and notes of table, preceded by its title if it needs one.
func formatTable(table summary.Table) string {
	aligned := textTable{leftAlignedCount: table.TextColumnCount}
	aligned.addRow(table.Header...)
	for _, row := range table.Rows {
		aligned.addRow(row...)
	}
	var text strings.Builder
	if table.NeedsTitle {
		text.WriteString(table.Title + ":\n")
	}
	text.WriteString(aligned.String())
	for _, note := range table.Notes {
		text.WriteString(note + "\n")
	}
	return text.String()
}

// addRow sanitizes cells and adds them as a row.
func (t *textTable) addRow(cells ...string) {
	row := make([]string, len(cells))
	for i, cell := range cells {
		if i == len(t.columnWidths) {
			t.columnWidths = append(t.columnWidths, 0)
		}
		row[i] = format.SanitizeLine(cell)
		t.columnWidths[i] = max(t.columnWidths[i], uniseg.StringWidth(row[i]))
	}
	t.rows = append(t.rows, row)
}

// String returns one line for each row, with two spaces between columns.
func (t *textTable) String() string {
	var text strings.Builder
	for _, row := range t.rows {
		padded := make([]string, len(row))
		for i, cell := range row {
			padding := strings.Repeat(" ", t.columnWidths[i]-uniseg.StringWidth(cell))
			if i < t.leftAlignedCount {
				padded[i] = cell + padding
			} else {
				padded[i] = padding + cell
			}
		}
		text.WriteString(strings.TrimRight(strings.Join(padded, "  "), " ") + "\n")
	}
	return text.String()
}
