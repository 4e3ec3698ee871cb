package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

const (
	// journalFile, in stagingDirectory, lists the moves of a commit. Its creation is the commit point:
	// if the process then dies, the next command that opens the directory completes the moves.
	journalFile = "journal"
	// backupParent is the subdirectory for old files that a commit displaces but must not delete.
	backupParent = "replaced"
)

// move is one idempotent step of a commit. Its paths are relative to the result directory.
type move struct {
	From string `json:"From"`
	To   string `json:"To"`
	// Overwrite allows the move to replace an existing file. Otherwise, an existing To means that the move is done.
	Overwrite bool `json:"Replaces"`
}

// oldFilePlan says what a commit does with the files of the previous results, apart from those that it overwrites.
type oldFilePlan struct {
	kept, backedUp, deleted []string
	backupDirectory         string
	isOtherExperiment       bool
	hasSameRuns             bool
}

// commit moves the staged files and a new manifest into the directory.
func (d *outputDirectory) commit() error {
	if err := d.writeJournal(); err != nil {
		return err
	}
	return d.applyJournal()
}

// writeJournal stages the manifest, then creates the journal atomically.
func (d *outputDirectory) writeJournal() error {
	if err := d.checkWritable(slices.Collect(maps.Keys(d.stagedChecksums))...); err != nil {
		return err
	}
	d.newManifest.Checksums = maps.Clone(d.stagedChecksums)
	oldFiles := d.planOldFileMoves()
	for _, name := range oldFiles.kept {
		d.newManifest.Checksums[name] = d.oldManifest.Checksums[name]
	}
	d.newManifest.Files = slices.Sorted(maps.Keys(d.newManifest.Checksums))
	if _, err := d.writeToStaging(manifestFile, d.newManifest.write); err != nil {
		return err
	}

	moves := oldFiles.listMoves()
	for _, name := range d.committedNames() {
		moves = append(moves, move{From: stagedPath(name), To: name, Overwrite: true})
	}
	const draftFile = journalFile + "-draft"
	writeMoves := func(out io.Writer) error { return json.NewEncoder(out).Encode(moves) }
	if _, err := d.writeToStaging(draftFile, writeMoves); err != nil {
		return err
	}
	if err := d.root.Rename(stagedPath(draftFile), stagedPath(journalFile)); err != nil {
		return err
	}

	d.logOldFileMoves(oldFiles)
	if d.ownsCheckpoint {
		d.retainedFiles = nil
	}
	return nil
}

// planOldFileMoves classifies the files of the old manifest. A file that shows the same runs in a format that was
// not requested is kept. A file of another experiment, or one that the user modified, is backed up.
// Any other is overwritten or deleted.
func (d *outputDirectory) planOldFileMoves() oldFilePlan {
	old := d.oldManifest
	if old == nil {
		return oldFilePlan{}
	}
	plan := oldFilePlan{
		backupDirectory:   d.chooseBackupDirectory(),
		isOtherExperiment: old.isOtherExperiment(d.newManifest),
		hasSameRuns:       old.hasSameRuns(d.newManifest),
	}
	for _, name := range old.Files {
		if !d.exists(name) {
			continue
		}
		_, isOverwritten := d.stagedChecksums[name]
		switch {
		case plan.hasSameRuns && !isOverwritten && !slices.Contains(d.Formats, getFileFormat(name)):
			plan.kept = append(plan.kept, name)
		case plan.isOtherExperiment || old.isFileModified(d.Path, name):
			plan.backedUp = append(plan.backedUp, name)
		case !isOverwritten:
			plan.deleted = append(plan.deleted, name)
		}
	}
	if plan.isOtherExperiment {
		plan.backedUp = append(plan.backedUp, manifestFile)
	}
	return plan
}

// chooseBackupDirectory returns the first of replaced/NAME, replaced/NAME-2 and so on that does not exist.
func (d *outputDirectory) chooseBackupDirectory() string {
	base := path.Join(backupParent, SafeName(d.oldManifest.ExperimentName))
	candidate := base
	for suffix := 2; d.exists(candidate); suffix++ {
		candidate = fmt.Sprintf("%s-%d", base, suffix)
	}
	return candidate
}

// listMoves returns the moves that carry out the plan. Deleted files move to stagingDirectory, which close empties.
func (p oldFilePlan) listMoves() (moves []move) {
	for _, name := range p.deleted {
		moves = append(moves, move{From: name, To: stagedPath("removed-" + name)})
	}
	for _, name := range p.backedUp {
		moves = append(moves, move{From: name, To: path.Join(p.backupDirectory, name)})
	}
	return moves
}

func (d *outputDirectory) logOldFileMoves(plan oldFilePlan) {
	if d.oldManifest == nil {
		return
	}
	backupPath := d.fullPath(plan.backupDirectory)
	switch {
	case plan.isOtherExperiment:
		d.warnf("Moved the results of %s from %s to %s", d.oldManifest, d.Path, backupPath)
	case len(plan.backedUp) > 0:
		d.warnf("Moved modified files to %s: %s", backupPath, strings.Join(plan.backedUp, ", "))
	}
	if !plan.isOtherExperiment && !plan.hasSameRuns {
		d.infof("Replaced the results of another version of %s.", d.oldManifest)
	}
	if len(plan.deleted) > 0 {
		d.warnf("Removed stale files from %s: %s", d.Path, strings.Join(plan.deleted, ", "))
	}
}

// applyJournal performs the moves of the journal, if there is one, and deletes it.
// On an error it retains the journal and its files, so that the next command can retry.
func (d *outputDirectory) applyJournal() error {
	moves, err := d.readJournal()
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = d.applyMoves(moves)
	}
	if err != nil {
		d.retainedFiles = []string{journalFile}
		for _, step := range moves {
			d.retainedFiles = append(d.retainedFiles, path.Base(step.From), path.Base(step.To))
		}
		return fmt.Errorf("the results are complete, but moving them into %s failed; "+
			"the next command on that directory will retry: %w", d.Path, err)
	}
	return d.root.Remove(stagedPath(journalFile))
}

func (d *outputDirectory) readJournal() (moves []move, err error) {
	data, err := d.root.ReadFile(stagedPath(journalFile))
	if err != nil {
		return nil, err
	}
	err = json.Unmarshal(data, &moves)
	return moves, err
}

// applyMoves performs moves in order, and skips those that are already done.
func (d *outputDirectory) applyMoves(moves []move) error {
	for _, step := range moves {
		_, sourceErr := d.root.Lstat(step.From)
		isDone := errors.Is(sourceErr, fs.ErrNotExist) || (!step.Overwrite && d.exists(step.To))
		if isDone {
			continue
		}
		if err := d.root.MkdirAll(path.Dir(step.To), 0o777); err != nil {
			return err
		}
		if err := d.root.Rename(step.From, step.To); err != nil {
			return err
		}
	}
	return nil
}
