package store

import (
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"example.com/qsim/report/internal/tables"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/runner"
)

// tableFormat is the format of the tables, and of findings.jsonl.
const tableFormat = "csv"

// Config describes the work of a [Session].
type Config struct {
	Destination
	Plan    *experiment.Plan
	Command Command
	// Shard, if not nil, selects the part of the runs and searches that the session stores.
	Shard    *runner.Shard
	Contents Contents
	// Outputs are the files that are derived from the results.
	Outputs []Output
	// Source, if not nil, provides every run and search result, and nothing may be simulated.
	Source *Source
}

// Destination is the directory to write, with the formats requested for it.
type Destination struct {
	Path string
	// Formats are file name extensions. Old files of the same runs in other formats are kept.
	Formats []string
	// Info receives messages about resumed and replaced results. Warn receives messages about files that are moved,
	// deleted or found to be modified. Either may be nil.
	Info, Warn func(message string)
}

// Contents says which data an analysis stores, and can therefore resume from, shard and render again.
type Contents struct {
	// Runs selects summary.csv and timeline.csv, which hold every run of the plan.
	Runs bool
	// Searches selects findings.jsonl, which holds the result of each adaptive search.
	Searches bool
}

// Output is a file whose name is known before the runs, and whose content is written after them.
type Output struct {
	Name  string
	Write func(io.Writer) error
}

// commitsRunTables reports whether the run tables become part of the results. A shard always needs them for the merge.
func (c *Config) commitsRunTables() bool {
	return c.Contents.Runs && (c.Shard != nil || slices.Contains(c.Formats, tableFormat))
}

// listFileNames returns the names of all files that a session for c commits, except the manifest.
func (c *Config) listFileNames() (names []string) {
	for _, output := range c.Outputs {
		names = append(names, output.Name)
	}
	if c.commitsRunTables() {
		names = append(names, tables.SummaryFile, tables.TimelineFile)
	}
	if c.Contents.Searches {
		names = append(names, findingsFile)
	}
	return names
}

// openDirectory locks the destination and checks that every file of c can be written there.
func (c *Config) openDirectory() (*outputDirectory, error) {
	m, err := newManifest(c)
	if err != nil {
		return nil, err
	}
	return openOutputDirectory(c.Destination, m, c.listFileNames())
}

func (d *Destination) infof(format string, args ...any) {
	if d.Info != nil {
		d.Info(fmt.Sprintf(format, args...))
	}
}

func (d *Destination) warnf(format string, args ...any) {
	if d.Warn != nil {
		d.Warn(fmt.Sprintf(format, args...))
	}
}

// getFileFormat returns the format that produces the file fileName.
func getFileFormat(fileName string) string {
	if fileName == findingsFile {
		return tableFormat
	}
	return strings.TrimPrefix(path.Ext(fileName), ".")
}
