// Package experiment turns an experiment file into validated points.
//
// [Load] reads a file, and [Experiment.Plan] expands its variants and its sweep into a [Plan].
// Each [Point] of the plan is one complete set of settings, and [Point.With] derives further points from it.
// Errors in the file are returned together, as [diag.Diagnostics]. Nothing in this package simulates.
package experiment

import (
	"io"
	"os"
	"path/filepath"
	"strings"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
	"example.com/qsim/policies"
)

// Experiment is a parsed experiment file and the overrides applied to it. It is not validated until it is planned.
type Experiment struct {
	// Name is the file's name, without its directory or extension.
	Name string

	source           Source
	directory        string // relative paths in the file resolve against it
	registry         *policies.Registry
	root             *config.Node
	overrides        *config.Node // all calls of Set, merged into one patch
	selectedVariants []string
	storedInputs     []Input
	diagnostics      diag.Diagnostics // from Parse and Set; Plan returns them

	// These two are set only in the copy that a search plans.
	sharedInputs *inputCache // input files that the original experiment has already read
	searchPath   string      // the path that the search varies, which a check's where does not filter on
}

// Option configures [Load], [Parse] and [Source.Parse].
type Option func(*Experiment)

// WithRegistry allows the file to use the policy kinds in registry. The default is the built-in kinds.
func WithRegistry(registry *policies.Registry) Option {
	return func(e *Experiment) { e.registry = registry }
}

// Load reads the experiment file at path and passes it to [Parse].
func Load(path string, options ...Option) (*Experiment, error) {
	// The extra byte lets Parse detect a file over the size limit.
	data, err := readPrefix(path, config.MaxFileSize+1)
	if err != nil {
		return nil, err
	}
	return Parse(path, data, options...)
}

// readPrefix returns at most the first maxBytes of the file at path.
func readPrefix(path string, maxBytes int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }() // Closing a read-only file cannot lose data.
	return io.ReadAll(io.LimitReader(file, maxBytes))
}

// Parse parses data as the experiment file at path, which names the experiment and locates its input files.
// It fails only if data is not valid TOML; [Experiment.Plan] reports all other errors.
func Parse(path string, data []byte, options ...Option) (*Experiment, error) {
	root, diagnostics := config.Parse(path, data)
	if root == nil {
		return nil, diagnostics
	}
	e := &Experiment{
		Name:        strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)),
		source:      newSource(path, data),
		directory:   filepath.Dir(path),
		root:        root,
		diagnostics: diagnostics,
	}
	for _, apply := range options {
		apply(e)
	}
	return e, nil
}

// Set overrides the setting at path in every point, with precedence over the file, its variants and its sweep.
// The value is TOML in which a string needs no quotes: 1000, 250ms, lifo, false or
// { kind = "exponential", mean = "5ms" }. [Experiment.Plan] reports an invalid path or value.
func (e *Experiment) Set(path, value string) {
	override := Override{Path: strings.TrimSpace(path), Value: value}
	e.source.Overrides = append(e.source.Overrides, override)
	node, diagnostics := override.parse("--set")
	if len(diagnostics) > 0 {
		e.diagnostics = append(e.diagnostics, diagnostics...)
		return
	}
	e.overrides = config.Merge(e.overrides, config.WrapAtPath(override.Path, node))
}

// SelectVariants limits the plan to the named variants, which may include [Baseline]. No names selects all of them.
func (e *Experiment) SelectVariants(names ...string) { e.selectedVariants = names }

// UseStoredInputs makes [Experiment.Plan] use inputs instead of reading their files, so that stored results can be
// rendered where the files are unavailable. The resulting plan must not be simulated.
func (e *Experiment) UseStoredInputs(inputs []Input) { e.storedInputs = inputs }

// withoutTables returns a copy of e that lacks the named top-level tables, in both the file and the overrides.
func (e *Experiment) withoutTables(tables ...string) *Experiment {
	reduced := *e
	_, reduced.root = e.root.Split(tables...)
	_, reduced.overrides = e.overrides.Split(tables...)
	if len(reduced.overrides.Keys()) == 0 {
		reduced.overrides = nil
	}
	return &reduced
}
