package measurement

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"

	"example.com/qsim/diag"
)

// Limits on one file, after decompression.
const (
	maxRecordCount   = 20_000_000
	maxColumnCount   = 1_000
	maxLineBytes     = 64 << 20
	maxDocumentBytes = 256 << 20 // for Prometheus text and multi-line JSON, which are held in memory
)

// Reader combines files, because monitoring data may have one file per series or per scrape.
// The zero value is ready to use.
type Reader struct {
	Options
	data    Data
	series  []*series
	metrics []*metric // converted to series by Data, once all the scrapes are known
}

// AddFile reads content, and uses name to identify it in diagnostics. The error is an [*fs.PathError] if content
// returns one, and otherwise a [diag.Diagnostics].
func (r *Reader) AddFile(name string, content io.Reader) error {
	parser := &fileParser{reader: r, options: &r.Options, source: Source{Name: name}}
	previousSeriesCount := len(r.series) + len(r.metrics)
	if err := parser.readAnyFormat(content); err != nil {
		return parser.locateError(err)
	}
	parser.clearLine()
	hasSeries := len(r.series)+len(r.metrics) > previousSeriesCount
	if !hasSeries && len(parser.source.Requests) == 0 {
		return parser.newEmptyFileError()
	}
	if err := parser.normalizeStartTimes(); err != nil {
		return err
	}
	r.data.Sources = append(r.data.Sources, parser.source)
	return nil
}

// Data combines the files that were added. Call it once, after the last AddFile. If the monitoring data is
// ambiguous or inconsistent, the error is a [diag.Diagnostics].
func (r *Reader) Data() (*Data, error) {
	if err := r.convertMetrics(); err != nil {
		return nil, err
	}
	samples, err := r.joinSeries(slices.Clone(r.series))
	if err != nil {
		return nil, err
	}
	r.data.Samples = samples
	return &r.data, nil
}

// fileParser is the state of one call to Reader.AddFile.
type fileParser struct {
	reader  *Reader
	options *Options
	source  Source
	// line is the line at which diagnostics are located, from 1. Zero means the whole file.
	line int
	// hasEndTimestamps is true if the file records the time at which each request ended, not when it started.
	hasEndTimestamps bool
	// unmatchedCount counts the requests and series that Options.Match excluded.
	unmatchedCount int
}

// clearLine makes later diagnostics apply to the whole file.
func (p *fileParser) clearLine() { p.line = 0 }

// newError returns an error that is located at the current line.
func (p *fileParser) newError(message, hint string) error {
	return newDiagnostics(p.source.Name, p.line, "", message, hint)
}

// addWarning records a warning at the current line. The columnName may be empty.
func (p *fileParser) addWarning(columnName, message, hint string) {
	p.reader.addWarnings(newDiagnostics(p.source.Name, p.line, columnName, message, hint))
}

func (r *Reader) addWarnings(warnings diag.Diagnostics) {
	r.data.Warnings = append(r.data.Warnings, warnings...)
}

// locateError converts an error from a decompressor or decoder to a diagnostic. It returns other errors unchanged.
func (p *fileParser) locateError(err error) error {
	_, isPathError := errors.AsType[*fs.PathError](err)
	_, isDiagnostic := errors.AsType[diag.Diagnostics](err)
	if isPathError || isDiagnostic {
		return err
	}
	return p.newError(err.Error(), "check that the file is complete and unmodified")
}

func (p *fileParser) newEmptyFileError() error {
	if p.unmatchedCount > 0 {
		return p.newError(fmt.Sprintf("has no request or series that matches %q", p.options.Match),
			"use a substring of a URL, or of the name or labels of a series")
	}
	return p.newError("contains no measurements", "check that the test ran, or that the query returned data")
}

// newDiagnostics returns one diagnostic. The name is that of a column or series, and may be empty.
func newDiagnostics(fileName string, line int, name, message, hint string) diag.Diagnostics {
	return diag.Diagnostics{{File: fileName, Line: line, Path: escapeText(name), Message: message, Hint: hint}}
}

// escapeText makes text from a file safe to print: it keeps the first 120 characters and escapes control characters.
func escapeText(text string) string { return strings.Trim(fmt.Sprintf("%.120q", text), `"`) }
