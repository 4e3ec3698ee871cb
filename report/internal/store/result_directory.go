package store

import (
	"errors"
	"os"
	"path/filepath"

	"example.com/qsim/diag"
	"example.com/qsim/report/internal/tables"
)

const resultDirectoryHint = "specify a directory that qsim wrote, such as results/NAME"

// resultDirectory is a directory with committed results, either complete or of one shard.
type resultDirectory struct {
	path string
	*manifest
}

// openResultDirectory reads the manifest of the directory at path, after completing any unfinished commit.
// path may also name the manifest itself. If there are no committed results, the error is a [diag.Diagnostics].
func openResultDirectory(path string) (resultDirectory, error) {
	if filepath.Base(path) == manifestFile {
		path = filepath.Dir(path)
	}
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return resultDirectory{}, diag.NewError(path, "no such directory", resultDirectoryHint)
	}
	if err := recoverCommit(path); err != nil {
		return resultDirectory{}, err
	}
	m, err := readManifest(path)
	if errors.Is(err, errNoManifest) {
		return resultDirectory{}, diagnoseMissingManifest(path)
	}
	return resultDirectory{path: path, manifest: m}, err
}

// recoverCommit completes the commit of a process that died in directoryPath, if there is one.
func recoverCommit(directoryPath string) error {
	if !fileExists(directoryPath, stagedPath(journalFile)) {
		return nil
	}
	// Opening the directory applies its journal.
	directory, err := openOutputDirectory(Destination{Path: directoryPath}, &manifest{}, nil)
	if err != nil {
		return err
	}
	return directory.close()
}

// diagnoseMissingManifest returns an error that says why directoryPath has no valid manifest.
func diagnoseMissingManifest(directoryPath string) error {
	switch {
	case fileExists(directoryPath, manifestFile):
		return diag.NewError(filepath.Join(directoryPath, manifestFile), "is corrupt, or was not written by qsim",
			"restore it, or rerun the experiment")
	case fileExists(directoryPath, stagedPath(identityFile)):
		return diag.NewError(directoryPath, "contains an unfinished run",
			"wait for it to finish, or repeat its command to resume it")
	case len(listShardDirectories(directoryPath)) > 0:
		return diag.NewError(directoryPath, "contains unmerged shards", "run 'qsim merge' on it")
	}
	return diag.NewError(directoryPath, "has no "+manifestFile, resultDirectoryHint)
}

func fileExists(directoryPath, relativePath string) bool {
	_, err := os.Lstat(filepath.Join(directoryPath, relativePath))
	return err == nil
}

// listModifiedDataFiles returns the names of the files that results are loaded from, if they are missing or modified.
func (r resultDirectory) listModifiedDataFiles() (names []string) {
	for _, name := range []string{tables.SummaryFile, tables.TimelineFile, findingsFile} {
		if r.ownsFile(name) && r.isFileModified(r.path, name) {
			names = append(names, name)
		}
	}
	return names
}
