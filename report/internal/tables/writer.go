package tables

import (
	"io"
	"slices"

	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
)

// maxBufferedBytes is the buffer size above which a Writer flushes in the middle of a run.
const maxBufferedBytes = 1 << 20

// Writer streams one run table.
type Writer struct {
	schema Schema
	out    io.Writer
	buffer []byte
	// key and scopes are reused between runs, to avoid allocation.
	key    []byte
	scopes []scopeCells
}

// scopeCells holds the formatted name and the last formatted row of one scope.
type scopeCells struct {
	name    []byte
	lastRow formattedRow
}

// NewWriter returns a Writer for the runs of plan. It buffers the header until the first WriteRun or Flush.
func NewWriter(out io.Writer, schema Schema, plan *experiment.Plan) *Writer {
	var header []byte
	for _, name := range schema.keyHeader(plan) {
		header = appendText(header, name)
	}
	for column := range metrics.ColumnCount {
		header = appendText(header, column.String())
	}
	header[len(header)-1] = '\n'
	return &Writer{schema: schema, out: out, buffer: header}
}

// WriteRun writes the rows of run and flushes them. It rounds those rows in place to the values in the file,
// so that anything computed from run afterwards can be reproduced from the file.
func (w *Writer) WriteRun(run experiment.Run) error {
	w.key = w.key[:0]
	for _, cell := range runKey(run) {
		w.key = appendText(w.key, cell)
	}
	runKeyLength := len(w.key)

	w.scopes = slices.Grow(w.scopes[:0], len(run.Scopes))[:len(run.Scopes)]
	for i, scope := range run.Scopes {
		w.scopes[i].name = appendText(w.scopes[i].name[:0], scope.Name)
	}

	intervals := w.schema.getIntervals(run.Result)
	for i := range intervals {
		w.key = appendText(w.key[:runKeyLength], w.schema.formatInterval(&intervals[i]))
		w.bufferRows(intervals[i].Rows)
		if len(w.buffer) > maxBufferedBytes {
			if err := w.Flush(); err != nil {
				return err
			}
		}
	}
	return w.Flush()
}

// bufferRows formats rows, which has one row for each scope, under the current key.
func (w *Writer) bufferRows(rows []metrics.Row) {
	for i := range rows {
		scope := &w.scopes[i]
		preceding := &w.scopes[max(0, i-1)]
		cells := scope.lastRow.format(&rows[i], &preceding.lastRow)
		w.buffer = append(w.buffer, w.key...)
		w.buffer = append(w.buffer, scope.name...)
		w.buffer = append(w.buffer, cells...)
	}
}

// Flush writes the buffered bytes to the underlying writer.
func (w *Writer) Flush() error {
	_, err := w.out.Write(w.buffer)
	w.buffer = w.buffer[:0]
	return err
}

// WriteSummary writes runs, which belong to plan, with the columns of summary.csv.
// Like [Writer.WriteRun], it rounds their rows in place.
func WriteSummary(out io.Writer, plan *experiment.Plan, runs []experiment.Run) error {
	writer := NewWriter(out, summarySchema, plan)
	for _, run := range runs {
		if err := writer.WriteRun(run); err != nil {
			return err
		}
	}
	return writer.Flush()
}
