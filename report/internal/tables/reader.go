package tables

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"example.com/qsim/diag"
	"example.com/qsim/models/metrics"
	"example.com/qsim/study/experiment"
)

// Reader reads the runs of one table in the order in which a [Writer] wrote them. It finds columns by name, so it
// can read the table of an older qsim that had fewer. Its errors for malformed content are [diag.Diagnostics].
type Reader struct {
	schema     Schema
	path       string
	records    *csv.Reader
	lineNumber int
	// cellIndices maps each column to its index in a record, or to -1 if the table lacks it.
	cellIndices []int
}

// NewReader reads the header from in, and checks it against schema and plan. path is used only in errors.
func NewReader(in io.Reader, path string, schema Schema, plan *experiment.Plan) (*Reader, error) {
	r := &Reader{schema: schema, path: path, records: csv.NewReader(in)}
	r.records.ReuseRecord = true
	keyHeader := schema.keyHeader(plan)
	header, err := r.readRecord(keyHeader)
	if err != nil {
		return nil, err
	}
	var columnNames []string
	for column := range metrics.ColumnCount {
		columnNames = append(columnNames, column.String())
		r.cellIndices = append(r.cellIndices, slices.Index(header, column.String()))
	}
	for _, name := range header[len(keyHeader):] {
		if !slices.Contains(columnNames, name) {
			return nil, r.newCorruptionError("unknown column %.200q", name)
		}
	}
	return r, nil
}

// ReadRun fills in the rows of run, which must be the next run in the table and must have its intervals allocated.
// An empty cell or a missing column gives NaN.
func (r *Reader) ReadRun(run experiment.Run) error {
	key := runKey(run)
	runKeyLength := len(key)
	intervals := r.schema.getIntervals(run.Result)
	for i := range intervals {
		intervalCell := r.schema.formatInterval(&intervals[i])
		for scopeIndex, scope := range run.Scopes {
			key = append(key[:runKeyLength], intervalCell, scope.Name)
			if err := r.readRow(key, &intervals[i].Rows[scopeIndex]); err != nil {
				return err
			}
		}
	}
	return nil
}

// ExpectEOF returns an error if any row remains unread.
func (r *Reader) ExpectEOF() error {
	r.lineNumber++
	_, err := r.records.Read()
	if !errors.Is(err, io.EOF) {
		return r.newCorruptionError("unexpected row after the last run")
	}
	return nil
}

func (r *Reader) readRow(key []string, row *metrics.Row) error {
	record, err := r.readRecord(key)
	if err != nil {
		return err
	}
	for column, cellIndex := range r.cellIndices {
		if cellIndex < 0 || record[cellIndex] == "" {
			row[column] = math.NaN()
			continue
		}
		row[column], err = strconv.ParseFloat(record[cellIndex], 64)
		if err != nil {
			return r.newCorruptionError("%q in column %s is not a number", record[cellIndex], metrics.Column(column))
		}
	}
	return nil
}

// readRecord reads the next record, which must start with the cells of key.
func (r *Reader) readRecord(key []string) ([]string, error) {
	r.lineNumber++
	record, err := r.records.Read()
	if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
		return nil, r.newCorruptionError("%v", parseErr.Err)
	}
	if errors.Is(err, io.EOF) {
		return nil, r.newCorruptionError("expected a row that starts with %q, got end of file", strings.Join(key, ","))
	}
	if err != nil {
		return nil, err
	}
	actualKey := record[:min(len(key), len(record))]
	if !slices.Equal(actualKey, key) {
		return nil, r.newCorruptionError("expected a row that starts with %q, got %.200q",
			strings.Join(key, ","), strings.Join(actualKey, ","))
	}
	return record, nil
}

// newCorruptionError returns an error that is located at the line last read.
func (r *Reader) newCorruptionError(format string, args ...any) error {
	return diag.Diagnostics{{
		File:    r.path,
		Line:    r.lineNumber,
		Message: fmt.Sprintf(format, args...),
		Hint:    "restore the original file, or rerun the experiment",
	}}
}
