package store

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"

	"example.com/qsim/diag"
	"example.com/qsim/study/experiment"
)

// Source is the committed results of one analysis: either one complete directory, or all of its shards.
type Source struct {
	directories   []resultDirectory // in shard order
	searchResults cacheEntries
}

// OpenResults opens the complete results at path, which any version of qsim up to this one may have written.
// If path holds no such results, the error is a [diag.Diagnostics].
func OpenResults(path string) (*Source, error) {
	directory, err := openResultDirectory(path)
	if err != nil {
		return nil, err
	}
	if directory.Shard != nil {
		return nil, diag.NewError(directory.path, "contains only shard "+directory.Shard.String(),
			"combine the shards with 'qsim merge', which also renders them")
	}
	return newSource([]resultDirectory{directory})
}

func newSource(directories []resultDirectory) (*Source, error) {
	s := &Source{directories: directories, searchResults: cacheEntries{}}
	for _, directory := range directories {
		if err := s.searchResults.readFile(filepath.Join(directory.path, findingsFile)); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// Path returns the directory of the results, or of the first shard.
func (s *Source) Path() string { return s.directories[0].path }

// ManifestPath returns the path of the manifest in Path.
func (s *Source) ManifestPath() string { return filepath.Join(s.Path(), manifestFile) }

// IsSharded reports whether s comes from [OpenShards].
func (s *Source) IsSharded() bool { return s.directories[0].Shard != nil }

// Command returns the command that produced the results.
func (s *Source) Command() Command { return s.directories[0].Command }

// Experiment returns the recorded text, overrides and inputs of the experiment.
func (s *Source) Experiment() experiment.Source { return s.directories[0].Source }

// ReplaceExperiment makes sessions record the experiment of plan instead of the stored one. plan must describe
// the same runs. It gets the stored experiment name and file name, so that its results replace the stored ones.
func (s *Source) ReplaceExperiment(plan *experiment.Plan) error {
	m := s.directories[0].manifest
	plan.Name = m.ExperimentName
	plan.Source.File = m.Source.File
	return m.setExperiment(plan)
}

// Formats returns the formats that the shards were run with, or else the format of each stored file.
// It may contain duplicates, and formats that this version of qsim does not know.
func (s *Source) Formats() (formats []string) {
	first := s.directories[0]
	if first.Shard != nil {
		return first.Shard.Formats
	}
	for _, name := range first.Files {
		formats = append(formats, getFileFormat(name))
	}
	return formats
}

// listModifiedDataFiles returns the paths of the run tables and search results that fail their checksums.
func (s *Source) listModifiedDataFiles() (paths []string) {
	if s.IsSharded() { // OpenShards has already verified them.
		return nil
	}
	for _, name := range s.directories[0].listModifiedDataFiles() {
		paths = append(paths, filepath.Join(s.Path(), name))
	}
	return paths
}

// preserveTables returns config, changed so that the session generates no file of tableFormat. The stored tables
// may have other columns than this version writes, so they stay where they are, or are copied to a new destination.
func (s *Source) preserveTables(config Config) Config {
	config.Contents = Contents{}
	config.Outputs = slices.DeleteFunc(slices.Clone(config.Outputs), func(output Output) bool {
		return getFileFormat(output.Name) == tableFormat
	})
	if isSameDirectory(s.Path(), config.Path) {
		// A commit keeps the old files of any format that is not requested.
		config.Formats = slices.DeleteFunc(slices.Clone(config.Formats), func(format string) bool {
			return format == tableFormat
		})
	}
	if !slices.Contains(config.Formats, tableFormat) {
		return config
	}
	for _, name := range s.directories[0].Files {
		if getFileFormat(name) == tableFormat {
			write := func(out io.Writer) error { return copyDataFile(out, filepath.Join(s.Path(), name)) }
			config.Outputs = append(config.Outputs, Output{Name: name, Write: write})
		}
	}
	return config
}

func copyDataFile(out io.Writer, path string) error {
	file, err := openDataFile(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, file)
	return errors.Join(err, file.Close())
}

func isSameDirectory(pathA, pathB string) bool {
	infoA, errA := os.Stat(pathA)
	infoB, errB := os.Stat(pathB)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}
