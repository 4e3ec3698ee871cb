package store

import (
	"example.com/qsim/study/experiment"
)

// replay reads the runs of a Source in the order of the plan. Runs are assigned to shards round-robin,
// so it reads from its shards in the same way.
type replay struct {
	readers  []*runReader // one for each directory of the source
	runIndex int
}

// openReplay opens the run tables of source. The caller must close the replay.
func openReplay(source *Source, plan *experiment.Plan) (*replay, error) {
	r := &replay{}
	for _, directory := range source.directories {
		reader, err := openRunReader(directory.path, plan)
		if err != nil {
			r.close()
			return nil, err
		}
		r.readers = append(r.readers, reader)
	}
	return r, nil
}

// readRun fills in the rows of run, which must be the next run of the plan.
func (r *replay) readRun(run experiment.Run) error {
	reader := r.readers[r.runIndex%len(r.readers)]
	r.runIndex++
	return reader.readRun(run)
}

// expectEOF returns an error if any table has rows that belong to no run.
func (r *replay) expectEOF() error {
	for _, reader := range r.readers {
		if err := reader.expectEOF(); err != nil {
			return err
		}
	}
	return nil
}

// close is idempotent.
func (r *replay) close() {
	for _, reader := range r.readers {
		reader.close()
	}
}
