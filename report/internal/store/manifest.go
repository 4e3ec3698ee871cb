package store

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/qsim/diag"
	"example.com/qsim/internal/version"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/runner"
)

const (
	manifestFile = "manifest.json"
	// manifestFormat increases only when an older qsim would misread a result directory.
	// report/testdata has a sample of each format.
	manifestFormat = 1
	programName    = "qsim"
	byteOrderMark  = "\uFEFF" // Some editors on Windows prepend it to a UTF-8 file.
)

// DefaultCommand is the command of a manifest that names none. Its results have no subdirectory.
const DefaultCommand = "run"

var errNoManifest = errors.New("no valid qsim manifest")

// Command identifies an analysis. With the experiment, it is enough to plan that analysis again.
type Command struct {
	// Name is that of the qsim subcommand.
	Name string `json:"command"`
	// Event is the argument of --event, if any.
	Event string `json:"event,omitempty"`
}

// manifest records which files a result directory holds and how to reproduce them. It has no timestamp and
// no path, so that the same runs give the same bytes. docs/results.md describes its keys.
type manifest struct {
	Program string `json:"program"`
	Version string `json:"version"`
	Format  int    `json:"format"`
	Command
	ExperimentName string            `json:"name"`
	Fingerprint    string            `json:"fingerprint"`
	Shard          *shardRecord      `json:"shard,omitempty"`
	Files          []string          `json:"files"`
	Checksums      map[string]string `json:"sha256"`
	Variants       []string          `json:"variants"`
	Experiment     json.RawMessage   `json:"experiment"`
	Source         experiment.Source `json:"source"`
}

// shardRecord is the part of a manifest that only a shard has.
type shardRecord struct {
	runner.Shard
	// Build is the version.SourceID of the executable that ran the shard.
	Build string `json:"build"`
	// Formats are those that a merge writes by default.
	Formats []string `json:"formats"`
}

// newManifest returns the manifest for the results of config. The commit sets Files and Checksums.
// Results that come from storage keep the version, fingerprint and experiment that were recorded with them.
func newManifest(config *Config) (*manifest, error) {
	if config.Source != nil {
		m := *config.Source.directories[0].manifest
		m.Shard = nil
		return &m, nil
	}
	m := &manifest{
		Program:        programName,
		Version:        version.Release,
		Format:         manifestFormat,
		Command:        Command{Name: config.Command.Name, Event: strings.ToLower(config.Command.Event)},
		ExperimentName: config.Plan.Name,
		Fingerprint:    config.Plan.Fingerprint(),
		Variants:       config.Plan.Variants,
	}
	if config.Shard != nil {
		m.Shard = &shardRecord{Shard: *config.Shard, Build: version.SourceID(), Formats: config.Formats}
	}
	if err := m.setExperiment(config.Plan); err != nil {
		return nil, err
	}
	return m, nil
}

// setExperiment records the source text and the resolved settings of plan.
func (m *manifest) setExperiment(plan *experiment.Plan) (err error) {
	m.Source = plan.Source
	m.Experiment, err = json.Marshal(plan.Resolved)
	return err
}

// readManifest reads the manifest in directoryPath. It returns errNoManifest if the file is missing,
// is malformed or belongs to another program.
func readManifest(directoryPath string) (*manifest, error) {
	path := filepath.Join(directoryPath, manifestFile)
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNoManifest
	}
	if err != nil {
		return nil, err
	}
	m := &manifest{Command: Command{Name: DefaultCommand}}
	err = json.Unmarshal(bytes.TrimPrefix(data, []byte(byteOrderMark)), m)
	// A newer format may have changed the type of a key, so this check precedes that of err.
	if m.Program == programName && m.Format > manifestFormat {
		message := fmt.Sprintf("format is %d, but this qsim reads formats up to %d", m.Format, manifestFormat)
		return nil, diag.NewError(path, message, "use qsim "+m.Version+" or later")
	}
	if err != nil || m.Program != programName {
		return nil, errNoManifest
	}
	m.Files = slices.DeleteFunc(m.Files, func(name string) bool {
		return !isValidFileName(name) || name == manifestFile
	})
	return m, nil
}

func (m *manifest) write(out io.Writer) error {
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(m)
}

// String names the results, as in `shard 0/2 of qsim cliff on "storm"`.
func (m *manifest) String() string {
	if m.Shard != nil {
		return "shard " + m.Shard.String() + " of " + m.describeAnalysis()
	}
	return m.describeAnalysis()
}

// describeAnalysis is String without the shard.
func (m *manifest) describeAnalysis() string {
	text := fmt.Sprintf("%q", m.ExperimentName)
	if m.Event != "" {
		text += fmt.Sprintf(" with the event %q", m.Event)
	}
	if m.Name != DefaultCommand {
		text = "qsim " + m.Name + " on " + text
	}
	return text
}

// ownsFile reports whether name is the manifest or a file that it lists. A nil manifest owns no file.
func (m *manifest) ownsFile(name string) bool {
	return m != nil && (name == manifestFile || slices.Contains(m.Files, name))
}

// isFileModified reports whether the file name in directoryPath is unreadable or differs from its recorded checksum.
func (m *manifest) isFileModified(directoryPath, name string) bool {
	expected := m.Checksums[name]
	actual, err := computeChecksum(filepath.Join(directoryPath, name))
	return err != nil || (expected != "" && actual != expected)
}

// isOtherExperiment reports whether m and other differ in experiment name, command, event or shard.
// It is false for two revisions of one experiment file.
func (m *manifest) isOtherExperiment(other *manifest) bool { return m.String() != other.String() }

// isOtherShard reports whether m and other are different shards of the same runs.
func (m *manifest) isOtherShard(other *manifest) bool {
	return m.Shard != nil && other.Shard != nil &&
		m.Fingerprint == other.Fingerprint &&
		m.Shard.Count == other.Shard.Count &&
		m.Shard.Index != other.Shard.Index
}

// hasSameRuns reports whether m and other have the same analysis, fingerprint and qsim version,
// and the same checksum for every table that both list.
func (m *manifest) hasSameRuns(other *manifest) bool {
	for name, checksum := range other.Checksums {
		if strings.HasSuffix(name, ".csv") && m.Checksums[name] != "" && m.Checksums[name] != checksum {
			return false
		}
	}
	return !m.isOtherExperiment(other) && m.Fingerprint == other.Fingerprint && m.Version == other.Version
}
