package store

import (
	"errors"
	"io"
	"math"
	"os"
	"strings"

	"example.com/qsim/internal/format"
	"example.com/qsim/report/internal/tables"
	"example.com/qsim/study/experiment"
)

// checkpoint holds the run tables while they are written, which is all that resuming needs. The complete runs that
// an earlier command left in them are loaded instead of simulated. They are then saved like any other run,
// which overwrites them with the same bytes.
type checkpoint struct {
	directory *outputDirectory
	tables    []stagedTable

	// savedRuns reads the runs of the earlier command. It is nil if there are no more.
	savedRuns *runReader
	// loadedCount is the number of runs read from savedRuns, and runCount the number that the session will save.
	loadedCount, runCount int
}

// stagedTable is a run table in stagingDirectory.
type stagedTable struct {
	schema   tables.Schema
	checksum *checksumWriter
	writer   *tables.Writer
}

// openCheckpoint opens or creates the staged run tables in directory. The caller must close the checkpoint.
func openCheckpoint(directory *outputDirectory, config *Config) (*checkpoint, error) {
	c := &checkpoint{directory: directory, runCount: config.Plan.RunCount()}
	if config.Shard != nil {
		c.runCount = config.Shard.RunCount(config.Plan)
	}
	for _, schema := range tables.RunSchemas() {
		file, err := directory.root.OpenFile(stagedPath(schema.FileName), os.O_RDWR|os.O_CREATE, 0o666)
		if err != nil {
			return nil, errors.Join(err, c.close())
		}
		checksum := newChecksumWriter(file)
		writer := tables.NewWriter(checksum, schema, config.Plan)
		c.tables = append(c.tables, stagedTable{schema: schema, checksum: checksum, writer: writer})
	}
	c.savedRuns = c.openSavedRuns(config.Plan)
	return c, nil
}

// openSavedRuns returns a reader for the committed tables of the same shard, or else for the staged tables.
// It returns nil if there is nothing to resume from.
func (c *checkpoint) openSavedRuns(plan *experiment.Plan) *runReader {
	if c.directory.hasCommittedShard() {
		committed, err := openRunReader(c.directory.Path, plan)
		if err == nil {
			return committed
		}
	}
	staged := &runReader{}
	for _, table := range c.tables {
		// The "?" makes a truncated last line invalid. Without it, that line could parse as a shorter number.
		content := io.MultiReader(io.NewSectionReader(table.checksum.file, 0, math.MaxInt64), strings.NewReader("?"))
		reader, err := tables.NewReader(content, table.schema.FileName, table.schema, plan)
		if err != nil {
			return nil
		}
		staged.tables = append(staged.tables, reader)
	}
	return staged
}

// loadRun fills in the rows of run and returns true, if the earlier command saved all of them.
// A run that cannot be read is not an error: it and all later runs are simulated again.
func (c *checkpoint) loadRun(run experiment.Run) (found bool) {
	if c.savedRuns == nil {
		return false
	}
	err := c.savedRuns.readRun(run)
	if err == nil {
		c.loadedCount++
	}
	if err != nil || c.loadedCount == c.runCount {
		c.closeSavedRuns()
		if c.loadedCount > 0 {
			c.directory.infof("Resuming after %s of %s.",
				format.Decimal(float64(c.loadedCount), 0), format.Plural(c.runCount, "run"))
		}
	}
	return err == nil
}

func (c *checkpoint) closeSavedRuns() {
	if c.savedRuns != nil {
		c.savedRuns.close()
		c.savedRuns = nil
	}
}

func (c *checkpoint) saveRun(run experiment.Run) error {
	for _, table := range c.tables {
		if err := table.writer.WriteRun(run); err != nil {
			return err
		}
	}
	return nil
}

// stageForCommit syncs and closes the tables, and adds them to the next commit of the directory.
func (c *checkpoint) stageForCommit() error {
	for _, table := range c.tables {
		if err := table.writer.Flush(); err != nil { // For a shard with no runs, this writes the header.
			return err
		}
		checksum, err := table.checksum.finish()
		if err != nil {
			return err
		}
		c.directory.stagedChecksums[table.schema.FileName] = checksum
	}
	return c.close() // Windows cannot rename an open file.
}

// close is idempotent.
func (c *checkpoint) close() (err error) {
	c.closeSavedRuns()
	for _, table := range c.tables {
		err = errors.Join(err, table.checksum.file.Close())
	}
	c.tables = nil
	return err
}
