// Package store owns result directories. A [Session] locks a directory, checkpoints runs and search results as they
// finish so that an interrupted command can resume, and commits all files together with a manifest.
// A [Source] reads committed results, or shards, back into a session.
//
// The package neither simulates nor renders: its callers pass it runs, and functions that write the other files.
package store

import (
	"errors"

	"example.com/qsim/study/experiment"
	"example.com/qsim/study/runner"
)

// Session writes the results of one analysis to one directory. While the analysis runs, use it as the
// [runner.Store], with SaveRun as an observer. Then call Commit and Close.
// Until Commit, the previous results in the directory are unchanged.
type Session struct {
	config     Config
	directory  *outputDirectory
	checkpoint *checkpoint  // nil unless the session writes run tables
	replay     *replay      // nil unless the runs come from config.Source
	searches   *searchCache // never nil after Open
}

// Check returns the error that Open would return for the destination of config, without touching a checkpoint there.
func Check(config Config) error {
	directory, err := config.openDirectory()
	if err != nil {
		return err
	}
	return directory.close()
}

// Open locks the destination of config, checks that every file can be written there, and loads the checkpoint of
// an earlier attempt at the same analysis. The caller must Close the session.
func Open(config Config) (*Session, error) {
	replaysRuns := config.Source != nil && config.Contents.Runs
	if replaysRuns && !config.Source.IsSharded() {
		config = config.Source.preserveTables(config)
	}
	directory, err := config.openDirectory()
	if err != nil {
		return nil, err
	}
	s := &Session{config: config, directory: directory}
	err = s.openCheckpoint()
	if err == nil && replaysRuns {
		s.replay, err = openReplay(config.Source, config.Plan)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	return s, nil
}

// openCheckpoint prepares the staged run tables and the search cache.
func (s *Session) openCheckpoint() (err error) {
	isSimulating := s.config.Source == nil
	// A merge needs the checkpoint too, because that is where it writes the run tables.
	if s.config.Contents.Runs || (s.config.Contents.Searches && isSimulating) {
		deletedOther, err := s.directory.claimCheckpoint()
		if err != nil {
			return err
		}
		if deletedOther && isSimulating {
			s.config.infof("Discarding the checkpoint in %s: "+
				"it belongs to another experiment, input file or build of qsim.", s.config.Path)
		}
	}
	if s.config.Contents.Runs {
		s.checkpoint, err = openCheckpoint(s.directory, &s.config)
		if err != nil {
			return err
		}
	}
	s.searches, err = openSearchCache(s.directory, &s.config)
	return err
}

var _ runner.Store = (*Session)(nil)

// LoadRun fills in the rows of run from the source or the checkpoint, and reports whether it found them.
// It must be called for the runs in order.
func (s *Session) LoadRun(run experiment.Run) (found bool, err error) {
	switch {
	case s.replay != nil:
		return true, s.replay.readRun(run)
	case s.checkpoint != nil:
		return s.checkpoint.loadRun(run), nil
	}
	return false, nil
}

// SaveRun appends run to the run tables, if the session writes them, and rounds its rows to the stored precision.
// It must be called for the runs in order, including those that LoadRun found.
func (s *Session) SaveRun(run experiment.Run) error {
	if s.checkpoint == nil {
		return nil
	}
	if err := s.checkpoint.saveRun(run); err != nil {
		return err
	}
	if s.config.Source == nil {
		s.directory.retainCheckpoint()
	}
	return nil
}

// LoadOrCompute decodes the stored result for key into value. If there is none, it calls compute, which must fill in
// value, and stores that. It does nothing if key belongs to another shard. It is safe for concurrent use.
func (s *Session) LoadOrCompute(key runner.CacheKey, value runner.CacheValue, compute func() error) error {
	return s.searches.loadOrCompute(key, value, compute)
}

// Commit writes the outputs, moves all files into the directory, and returns their names, with the manifest last.
func (s *Session) Commit() (fileNames []string, err error) {
	if s.replay != nil {
		if err := s.replay.expectEOF(); err != nil {
			return nil, err
		}
		s.replay.close() // Windows cannot rename an open file.
		for _, path := range s.config.Source.listModifiedDataFiles() {
			s.config.warnf("warning: %s was modified after qsim wrote it; rendering its current content", path)
		}
	}
	if err := s.stageFiles(); err != nil {
		return nil, err
	}
	if err := s.directory.commit(); err != nil {
		return nil, err
	}
	return s.directory.committedNames(), nil
}

func (s *Session) stageFiles() error {
	for _, output := range s.config.Outputs {
		if err := s.directory.stageFile(output.Name, output.Write); err != nil {
			return err
		}
	}
	if s.config.Contents.Searches {
		if err := s.directory.stageFile(findingsFile, s.searches.writeFindings); err != nil {
			return err
		}
	}
	if s.config.commitsRunTables() {
		return s.checkpoint.stageForCommit()
	}
	return nil
}

// Close unlocks the directory and deletes the uncommitted files, except for a checkpoint with finished work.
// It is idempotent.
func (s *Session) Close() (err error) {
	if s.replay != nil {
		s.replay.close()
	}
	if s.checkpoint != nil {
		err = s.checkpoint.close()
	}
	return errors.Join(err, s.directory.close())
}

// IsResumable reports whether Close leaves finished work from which the same command can resume.
func (s *Session) IsResumable() bool {
	return s.directory.ownsCheckpoint && s.directory.retainedFiles != nil
}
