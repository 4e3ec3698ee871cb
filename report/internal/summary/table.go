package summary

import (
	"slices"
	"strings"

	"example.com/qsim/report/internal/labels"
)

// backlogMark follows a success ratio that omits a growing number of unfinished requests.
const backlogMark = "*"

var footnotes = []struct{ mark, text string }{
	{mark: labels.MissingDataMark, text: "Replications with no data are excluded."},
	{mark: backlogMark, text: "Counts only finished requests. A backlog of unfinished requests is growing."},
	{mark: labels.NotSignificantMark, text: "The interval includes zero, so the difference may be sampling noise."},
}

// Table is a table of formatted cells, for a terminal or a page. The page's scripts read its JSON form.
type Table struct {
	Title string `json:"title"`
	// TextColumnCount is the number of leading columns that hold text. The others hold numbers.
	TextColumnCount int        `json:"textColumns"`
	Header          []string   `json:"header"`
	Rows            [][]string `json:"rows"`
	Notes           []string   `json:"notes,omitempty"`
	// NeedsTitle is true if Header alone does not say what the cells are.
	NeedsTitle bool `json:"-"`
}

// addFootnotes adds a note for each mark that appears in a numeric cell.
func (t *Table) addFootnotes() {
	for _, footnote := range footnotes {
		hasMark := func(cell string) bool { return strings.Contains(cell, footnote.mark) }
		rowHasMark := func(row []string) bool { return slices.ContainsFunc(row[t.TextColumnCount:], hasMark) }
		if slices.ContainsFunc(t.Rows, rowHasMark) {
			t.Notes = append(t.Notes, footnote.mark+" "+footnote.text)
		}
	}
}
