package store

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"example.com/qsim/diag"
)

const (
	// stagingDirectory is the subdirectory for uncommitted files. It outlives a command only if it holds
	// a checkpoint or an unfinished commit.
	stagingDirectory = ".qsim-unfinished"
	// lockFile is in stagingDirectory.
	lockFile = "lock"
)

// outputDirectory is a result directory that is locked for writing. It stages new files and commits them together,
// so a command that fails or is killed leaves the previous results intact. It replaces only files that qsim wrote.
type outputDirectory struct {
	Destination
	root *os.Root // confines every file name and symbolic link to the directory
	lock *flock.Flock

	oldManifest *manifest // nil if the directory holds no results
	newManifest *manifest
	// stagedChecksums maps the name of each file to commit to its SHA-256.
	stagedChecksums map[string]string

	// ownsCheckpoint is true if the checkpoint files belong to this command, not to an earlier one.
	ownsCheckpoint bool
	// retainedFiles are the files in stagingDirectory that close keeps.
	retainedFiles []string
	// createdDirectories are those that did not exist before, deepest first.
	createdDirectories []string
}

// openOutputDirectory creates and locks the directory, and completes any unfinished commit in it. It checks that
// fileNames can be written, so that a conflict is reported before any long simulation. The caller must close it.
func openOutputDirectory(destination Destination, m *manifest, fileNames []string) (*outputDirectory, error) {
	d := &outputDirectory{
		Destination:     destination,
		newManifest:     m,
		stagedChecksums: map[string]string{},
		retainedFiles:   checkpointFiles,
	}
	if err := d.acquire(fileNames); err != nil {
		return nil, errors.Join(err, d.close())
	}
	return d, nil
}

func (d *outputDirectory) acquire(fileNames []string) (err error) {
	if err := d.create(); err != nil {
		return err
	}
	if err := d.acquireLock(); err != nil {
		return err
	}
	if err := d.applyJournal(); err != nil {
		return err
	}
	d.oldManifest, err = readManifest(d.Path)
	if err != nil && !errors.Is(err, errNoManifest) {
		return err
	}
	if d.oldManifest != nil && d.oldManifest.isOtherShard(d.newManifest) {
		return diag.NewError(d.Path, "already contains shard "+d.oldManifest.Shard.String()+" of the same runs",
			"use a separate directory for each shard, or omit --out")
	}
	return d.checkWritable(fileNames...)
}

// create creates the directory, its parents and stagingDirectory, and opens d.root.
func (d *outputDirectory) create() (err error) {
	for path := filepath.Clean(d.Path); ; path = filepath.Dir(path) {
		info, err := os.Stat(path)
		if err == nil && !info.IsDir() {
			return diag.NewError(path, "is a file, not a directory", "choose another output directory with --out")
		}
		if err == nil || path == filepath.Dir(path) {
			break
		}
		d.createdDirectories = append(d.createdDirectories, path)
	}
	if err := os.MkdirAll(d.fullPath(stagingDirectory), 0o777); err != nil {
		return err
	}
	d.root, err = os.OpenRoot(d.Path)
	return err
}

func (d *outputDirectory) acquireLock() error {
	info, err := d.root.Lstat(stagingDirectory)
	if err != nil || !info.IsDir() {
		return diag.NewError(d.fullPath(stagingDirectory), "is a symbolic link, not a directory", "remove it")
	}
	lock := flock.New(d.fullPath(stagedPath(lockFile)))
	isLocked, err := lock.TryLock()
	switch {
	case errors.Is(err, errors.ErrUnsupported):
		// Some cluster file systems have no locks, so proceed without one.
	case err != nil:
		return err
	case !isLocked:
		return diag.NewError(d.Path, "is locked by another qsim process",
			"wait for it to finish, or choose another directory with --out")
	}
	d.lock = lock
	return nil
}

// checkWritable returns an error if a name in fileNames is invalid, repeats another in any letter case,
// or is that of an existing file which the old manifest does not own. It also checks the manifest's own name.
func (d *outputDirectory) checkWritable(fileNames ...string) error {
	seen := map[string]bool{}
	for _, name := range append(slices.Clip(fileNames), manifestFile) {
		if !isValidFileName(name) || seen[strings.ToLower(name)] {
			return diag.NewError(d.Path, fmt.Sprintf("output file name %q is invalid or already in use", name),
				"rename the figure that produces it")
		}
		seen[strings.ToLower(name)] = true
		if d.exists(name) && !d.oldManifest.ownsFile(name) {
			return diag.NewError(d.fullPath(name), "would be overwritten, but no qsim manifest lists it",
				"move it, or choose another directory with --out")
		}
	}
	return nil
}

// stageFile writes the file name by calling write, and adds it to the next commit.
func (d *outputDirectory) stageFile(name string, write func(io.Writer) error) error {
	if err := d.checkWritable(name); err != nil {
		return err
	}
	if slices.Contains(d.retainedFiles, name) { // The file would overwrite a table of an earlier checkpoint.
		if err := d.deleteCheckpoint(); err != nil {
			return err
		}
	}
	checksum, err := d.writeToStaging(name, write)
	if err != nil {
		return err
	}
	d.stagedChecksums[name] = checksum
	return nil
}

// writeToStaging creates the file name in stagingDirectory, calls write, and syncs the file to disk.
func (d *outputDirectory) writeToStaging(name string, write func(io.Writer) error) (checksum string, err error) {
	file, err := d.root.Create(stagedPath(name))
	if err != nil {
		return "", err
	}
	defer func() { err = errors.Join(err, file.Close()) }()

	writer := newChecksumWriter(file)
	buffer := bufio.NewWriterSize(writer, 64<<10)
	if err := write(buffer); err != nil {
		return "", err
	}
	if err := buffer.Flush(); err != nil {
		return "", err
	}
	return writer.finish()
}

// committedNames returns the names of the staged files in sorted order, followed by that of the manifest.
func (d *outputDirectory) committedNames() []string {
	return append(slices.Sorted(maps.Keys(d.stagedChecksums)), manifestFile)
}

// close deletes the staged files except retainedFiles, and releases the lock. It is idempotent.
func (d *outputDirectory) close() (err error) {
	if d.lock != nil {
		err = d.clearStaging()
		err = errors.Join(err, d.lock.Close())
		d.lock = nil
		leftovers := []string{d.fullPath(stagedPath(lockFile)), d.fullPath(stagingDirectory)}
		for _, path := range append(leftovers, d.createdDirectories...) {
			_ = os.Remove(path) // This fails, as intended, for a directory that is not empty.
		}
	}
	if d.root != nil {
		err = errors.Join(err, d.root.Close())
		d.root = nil
	}
	return err
}

func (d *outputDirectory) clearStaging() (err error) {
	entries, _ := fs.ReadDir(d.root.FS(), stagingDirectory) // On an error, the next command deletes the rest.
	for _, entry := range entries {
		name := entry.Name()
		if name != lockFile && !slices.Contains(d.retainedFiles, name) {
			err = errors.Join(err, d.root.Remove(stagedPath(name)))
		}
	}
	return err
}

// exists reports whether the directory has an entry at relativePath. It does not follow a symbolic link.
func (d *outputDirectory) exists(relativePath string) bool {
	_, err := d.root.Lstat(relativePath)
	return err == nil
}

func (d *outputDirectory) fullPath(relativePath string) string {
	return filepath.Join(d.Path, relativePath)
}

// stagedPath returns the path of the staged file name, relative to the result directory.
func stagedPath(name string) string { return stagingDirectory + "/" + name }
