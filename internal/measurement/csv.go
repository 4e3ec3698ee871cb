package measurement

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// candidateDelimiters is in order of preference, for delimiters that give the same score.
const candidateDelimiters = "\t;,|"

// csvRow is the cells of one row, trimmed of spaces.
type csvRow []string

// cell returns the cell at index, or "" if index is out of range.
func (r csvRow) cell(index int) string {
	if index < 0 || index >= len(r) {
		return ""
	}
	return r[index]
}

// width returns the number of cells, not counting empty ones at the end.
func (r csvRow) width() int {
	width := len(r)
	for width > 0 && r[width-1] == "" {
		width--
	}
	return width
}

var missingValueWords = []string{"nan", "null", "n/a", "na", "none", "undefined", "inf"}

// isMissingValue reports whether cell is empty, or is a placeholder for a missing value.
func isMissingValue(cell string) bool {
	if cell == "" || cell == "-" || cell == "+Inf" {
		return true
	}
	mayBeWord := cell[0] > '9' // This avoids the search for almost every cell.
	return mayBeWord && slices.Contains(missingValueWords, strings.ToLower(cell))
}

// table is a CSV file whose delimiter and header have been detected.
type table struct {
	parser    *fileParser
	delimiter rune
	// header is nil if the file has none.
	header csvRow
	// firstDataLine is the line of the first data row, after any title and header. It is 0 during detection.
	firstDataLine int
	// sampleRows holds the first data rows, from which the notation of numbers and dates is detected.
	sampleRows []csvRow
	// content yields the file from its first line.
	content io.Reader
}

// readCSV detects the delimiter and header of text, and reads it as k6 metrics, requests or time series.
func (p *fileParser) readCSV(text peekedStream) error {
	text, err := completeLastLine(text)
	if err != nil {
		return err
	}
	t := p.detectTable(text.head)
	if t == nil {
		p.clearLine()
		return p.newError("contains no measurements in a supported format",
			"use the output of vegeta, k6 or Prometheus, or a CSV with a header such as time,latency_ms,status")
	}
	t.content = text.content
	p.line = max(1, t.firstDataLine-1) // An error in the columns is located at the header.
	if len(t.header) > maxColumnCount {
		return p.newError(fmt.Sprintf("has %d columns, over the limit of %d", len(t.header), maxColumnCount),
			"keep only the columns of time, rate and latency")
	}
	if t.isK6() {
		return t.readK6()
	}
	p.source.Format = formatCSV
	if slices.Equal(t.header, vegetaHeader) {
		p.source.Format = formatVegeta
	}
	columns, err := t.detectColumns()
	if err != nil {
		return err
	}
	if slices.ContainsFunc(columns, func(c *column) bool { return c.role.isAggregate() }) {
		return t.readSeries(columns)
	}
	return t.readRequests(columns)
}

// completeLastLine returns text with its head extended to the end of a line.
func completeLastLine(text peekedStream) (peekedStream, error) {
	remainder := bufio.NewReader(text.content)
	_, _ = remainder.Discard(len(text.head)) // These bytes are already in memory.
	restOfLine, err := remainder.ReadBytes('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		return peekedStream{}, err
	}
	head := slices.Concat(text.head, restOfLine)
	return peekedStream{head: head, content: io.MultiReader(bytes.NewReader(head), remainder)}, nil
}

// forEachRow sets the parser's line and calls visit for each row of content that is not empty, from firstDataLine on,
// until visit fails. The row is valid only during the call.
func (t *table) forEachRow(content io.Reader, visit func(row csvRow) error) error {
	parser := t.parser
	reader := csv.NewReader(content)
	reader.Comma = t.delimiter
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = t.delimiter != '\t'
	for {
		row, err := reader.Read()
		if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
			parser.line = parseErr.StartLine
			if t.firstDataLine == 0 || parser.line < t.firstDataLine {
				continue // A title may contain unbalanced quotes.
			}
			return parser.newError(parseErr.Err.Error(), "close the quote, or double a quote that is inside a cell")
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		for i, cell := range row {
			row[i] = strings.TrimSpace(cell)
		}
		parser.line, _ = reader.FieldPos(0)
		if csvRow(row).width() == 0 || parser.line < t.firstDataLine {
			continue
		}
		if err := visit(row); err != nil {
			return err
		}
	}
}

// forEachDataRow is forEachRow for the whole file. It skips comments, and the repeated headers of concatenated files.
// It fails on a row that is wider than the header.
func (t *table) forEachDataRow(visit func(row csvRow) error) error {
	return t.forEachRow(t.content, func(row csvRow) error {
		if slices.Equal(row, t.header) || isCommentRow(row) {
			return nil
		}
		if row.width() > max(1, len(t.header)) {
			message := fmt.Sprintf("has %d cells, but the header has %d", row.width(), len(t.header))
			return t.parser.newError(message, "quote any cell that contains the delimiter, such as a number with a comma")
		}
		return visit(row)
	})
}
