package measurement

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
)

// maxTitleRowCount ends the search for a better header: it stops at the first candidate after this many rows.
const maxTitleRowCount = 50

// spreadsheetErrorPattern matches cells such as #DIV/0! and #N/A, which start with # but are not comments.
var spreadsheetErrorPattern = regexp.MustCompile(`^#([A-Z/0]+[!?]|N/A|#+)$`)

func isCommentRow(row csvRow) bool {
	return strings.HasPrefix(row[0], "#") && !spreadsheetErrorPattern.MatchString(row[0])
}

// isDataRow reports whether row has a number or a date. A title or a header has neither.
func isDataRow(row csvRow) bool {
	isValue := func(cell string) bool { return looksLikeQuantity(cell) || looksLikeDate(cell) }
	return !isCommentRow(row) && slices.ContainsFunc(row, isValue)
}

// isUnitRow reports whether every cell of row is a unit, such as "(ms)", or is missing.
func isUnitRow(row csvRow) bool {
	for _, cell := range row {
		isUnit := cell == "%" || looksLikeQuantity("1 "+strings.Trim(cell, "()[]"))
		if !isUnit && !isMissingValue(cell) {
			return false
		}
	}
	return true
}

// detectTable returns the table for the delimiter that gives the best header in head, or nil if head has no data row.
func (p *fileParser) detectTable(head []byte) *table {
	var best *table
	bestScore := 0
	for _, delimiter := range candidateDelimiters {
		candidate, score := p.tryDelimiter(head, delimiter)
		if score > bestScore {
			best = candidate
			bestScore = score
		}
	}
	return best
}

// tryDelimiter splits head at delimiter, and finds the block of data rows that has the best header.
// The score is 0 if there is no data row, and otherwise increases with scoreHeader.
func (p *fileParser) tryDelimiter(head []byte, delimiter rune) (t *table, score int) {
	t = &table{parser: p, delimiter: delimiter}
	var rows []csvRow
	var lines []int
	// During detection, forEachRow fails only if the callback does.
	_ = t.forEachRow(bytes.NewReader(head), func(row csvRow) error {
		rows = append(rows, slices.Clone(row))
		lines = append(lines, p.line)
		return nil
	})
	for i := range rows {
		if !startsDataBlock(rows, i) {
			continue
		}
		header := p.findHeader(rows[:i])
		if isVegetaBlock(rows[i:]) {
			header = vegetaHeader
		}
		if blockScore := 1 + p.scoreHeader(header); blockScore > score {
			t.header = header
			t.firstDataLine = lines[i]
			t.sampleRows = rows[i:]
			score = blockScore
		}
		if i > maxTitleRowCount {
			break
		}
	}
	return t, score
}

// startsDataBlock reports whether rows[index] is a data row that does not follow a data row of the same length.
func startsDataBlock(rows []csvRow, index int) bool {
	if !isDataRow(rows[index]) {
		return false
	}
	return index == 0 || !isDataRow(rows[index-1]) || len(rows[index-1]) != len(rows[index])
}

// isVegetaBlock reports whether one of the first three rows has vegeta's columns.
func isVegetaBlock(rows []csvRow) bool {
	return len(rows[0]) >= minVegetaColumnCount && slices.ContainsFunc(rows[:min(len(rows), 3)], isVegetaRow)
}

// scoreHeader ranks a header first by its number of recognized names, and then by its number of columns.
func (p *fileParser) scoreHeader(header csvRow) int {
	score := 0
	for _, name := range header[:min(len(header), maxColumnCount+1)] {
		score++
		if p.options.describeName(name).role != roleUnknown {
			score += maxColumnCount
		}
	}
	return score
}

// findHeader returns the header among the rows that precede a block of data, or nil if there is none.
// If the header is followed by a row of units, the result includes the units in the names.
func (p *fileParser) findHeader(precedingRows []csvRow) csvRow {
	if len(precedingRows) == 0 {
		return nil
	}
	lastRow := precedingRows[len(precedingRows)-1]
	switch {
	case isDataRow(lastRow):
		return nil
	case isCommentRow(lastRow):
		// NumPy writes the header as a comment, so use the comment unless an earlier row is as good a header.
		for _, row := range slices.Backward(precedingRows) {
			if !isCommentRow(row) && !isDataRow(row) && p.scoreHeader(row) >= p.scoreHeader(lastRow) {
				return row
			}
		}
	case len(precedingRows) > 1 && isUnitRow(lastRow):
		return appendUnits(precedingRows[len(precedingRows)-2], lastRow)
	}
	return lastRow
}

// appendUnits returns a copy of names in which each name ends with the corresponding cell of units.
func appendUnits(names, units csvRow) csvRow {
	header := slices.Clone(names)
	for i := range header {
		if unit := units.cell(i); !isMissingValue(unit) {
			header[i] += " " + unit
		}
	}
	return header
}
