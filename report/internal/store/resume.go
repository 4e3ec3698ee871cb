package store

import (
	"fmt"

	"example.com/qsim/internal/version"
	"example.com/qsim/report/internal/tables"
)

// identityFile, in stagingDirectory, identifies the analysis, the runs and the executable of the checkpoint.
const identityFile = "identity"

// checkpointFiles are the files in stagingDirectory from which an unfinished command can resume.
var checkpointFiles = []string{identityFile, tables.SummaryFile, tables.TimelineFile, searchLogFile}

// claimCheckpoint takes over the checkpoint of an earlier command with the same identity, or else starts an empty one.
// It reports whether it deleted a checkpoint with a different identity.
func (d *outputDirectory) claimCheckpoint() (deletedOther bool, err error) {
	d.ownsCheckpoint = true
	identity := fmt.Sprintln(d.newManifest, d.newManifest.Fingerprint, version.Release, version.BinaryID())
	previousIdentity, readErr := d.root.ReadFile(stagedPath(identityFile))
	if string(previousIdentity) == identity {
		return false, nil
	}
	if err := d.deleteCheckpoint(); err != nil {
		return false, err
	}
	return readErr == nil, d.root.WriteFile(stagedPath(identityFile), []byte(identity), 0o666)
}

func (d *outputDirectory) deleteCheckpoint() error {
	d.retainedFiles = nil
	for _, name := range checkpointFiles {
		if err := d.root.RemoveAll(stagedPath(name)); err != nil {
			return err
		}
	}
	return nil
}

// retainCheckpoint makes close keep the checkpoint, unless a commit comes first.
func (d *outputDirectory) retainCheckpoint() { d.retainedFiles = checkpointFiles }

// hasCommittedShard reports whether the directory already holds the shard that is being run, unmodified and from the
// same build. Such a shard is loaded instead of simulated, so resubmitting a job array reruns only the failed shards.
func (d *outputDirectory) hasCommittedShard() bool {
	old := resultDirectory{path: d.Path, manifest: d.oldManifest}
	return old.manifest != nil && old.Shard != nil &&
		old.hasSameRuns(d.newManifest) &&
		old.Shard.Build == d.newManifest.Shard.Build &&
		len(old.listModifiedDataFiles()) == 0
}
