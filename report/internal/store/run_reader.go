package store

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"example.com/qsim/diag"
	"example.com/qsim/report/internal/tables"
	"example.com/qsim/study/experiment"
)

// runReader reads consecutive runs from the run tables of one directory.
type runReader struct {
	tables []*tables.Reader
	files  []*os.File // those to close
}

// openRunReader opens the committed run tables in directoryPath. The caller must close the reader.
func openRunReader(directoryPath string, plan *experiment.Plan) (*runReader, error) {
	r := &runReader{}
	for _, schema := range tables.RunSchemas() {
		if err := r.openTable(filepath.Join(directoryPath, schema.FileName), schema, plan); err != nil {
			r.close()
			return nil, err
		}
	}
	return r, nil
}

func (r *runReader) openTable(path string, schema tables.Schema, plan *experiment.Plan) error {
	file, err := openDataFile(path)
	if err != nil {
		return err
	}
	r.files = append(r.files, file)
	decoded := transform.NewReader(file, unicode.BOMOverride(transform.Nop)) // An editor may have changed the encoding.
	table, err := tables.NewReader(decoded, path, schema, plan)
	if err != nil {
		return err
	}
	r.tables = append(r.tables, table)
	return nil
}

// readRun fills in the rows of run, which must be the next run in every table.
func (r *runReader) readRun(run experiment.Run) error {
	for _, table := range r.tables {
		if err := table.ReadRun(run); err != nil {
			return err
		}
	}
	return nil
}

// expectEOF returns an error if any table has unread rows.
func (r *runReader) expectEOF() error {
	for _, table := range r.tables {
		if err := table.ExpectEOF(); err != nil {
			return err
		}
	}
	return nil
}

func (r *runReader) close() {
	for _, file := range r.files {
		_ = file.Close() // The file is read-only.
	}
	r.files = nil
}

// openDataFile opens a file of stored results for reading. If it is missing, the error says how to get it.
func openDataFile(path string) (*os.File, error) {
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, diag.NewError(path, "is missing", "restore it, or rerun the experiment with csv in --formats")
	}
	return file, err
}
