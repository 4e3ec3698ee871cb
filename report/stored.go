package report

import (
	"context"
	"maps"
	"slices"

	"example.com/qsim/diag"
	"example.com/qsim/policies"
	"example.com/qsim/report/internal/store"
	"example.com/qsim/study"
)

// StoredResults are the results of a finished analysis, which can be rendered without any simulation.
type StoredResults struct {
	source   *store.Source
	analysis Analysis
}

// OpenResults opens the results in directory, which any version of qsim up to this one may have written.
//
// The stored experiment is planned again with the policy kinds in registry, or the built-in ones if it is nil.
// It may also name kinds that registry lacks, because rendering runs no policy.
// An error that the user can correct is a [diag.Diagnostics].
func OpenResults(directory string, registry *policies.Registry) (*StoredResults, error) {
	source, err := store.OpenResults(directory)
	if err != nil {
		return nil, err
	}
	return newStoredResults(source, registry)
}

// OpenShards opens all the shards of one analysis, so that [StoredResults.Render] merges them. directories may be in
// any order, and one that holds the directories of [ShardDirectory] stands for them all. registry is as in
// [OpenResults]. The error is a [diag.Diagnostics] that lists every missing, duplicated, mismatched or corrupt shard.
func OpenShards(directories []string, registry *policies.Registry) (*StoredResults, error) {
	source, err := store.OpenShards(directories, slices.Sorted(maps.Keys(plannersByCommand)))
	if err != nil {
		return nil, err
	}
	return newStoredResults(source, registry)
}

// newStoredResults plans the analysis of source again, from its manifest alone.
func newStoredResults(source *store.Source, registry *policies.Registry) (*StoredResults, error) {
	command := source.Command()
	planAnalysis, ok := plannersByCommand[command.Name]
	if !ok {
		return nil, diag.Diagnostics{{
			File:    source.Path(),
			Message: "contains the results of 'qsim " + command.Name + "', which cannot be rendered again",
			Hint:    "repeat that command with the required --formats",
		}}
	}
	parsed, err := source.Experiment().Parse(source.ManifestPath(), study.WithRegistry(registry.WithPlaceholders()))
	if err != nil {
		return nil, err
	}
	analysis, err := planAnalysis(&study.Experiment{Experiment: parsed}, command)
	if err != nil {
		return nil, err
	}
	return &StoredResults{source: source, analysis: analysis}, nil
}

// Analysis returns the stored analysis. It has results once Render has succeeded.
func (s *StoredResults) Analysis() Analysis { return s.analysis }

// ReplacePresentation takes the title, description, checks and figures from revised, a later revision of the stored
// experiment, and replaces the Analysis. It applies the stored overrides and variant filter to revised.
// It returns a [diag.Diagnostics] if revised describes different runs.
func (s *StoredResults) ReplacePresentation(revised *study.Experiment) error {
	s.source.Experiment().ApplyTo(revised.Experiment)
	command := s.source.Command()
	analysis, err := plannersByCommand[command.Name](revised, command)
	if err != nil {
		return err
	}
	plan := analysis.Plan()
	if plan.Fingerprint() != s.analysis.Plan().Fingerprint() {
		return diag.Diagnostics{{
			File:    plan.Source.File,
			Message: "describes different runs from those in " + s.source.Path(),
			Hint:    "change only its title, description, checks and figures, or rerun it",
		}}
	}
	s.analysis = analysis
	return s.source.ReplaceExperiment(plan)
}

// ResolveOutput returns config with defaults for an empty Directory and nil Formats. Shards default to the
// [DefaultDirectory] of the analysis and the formats that they were run with. Complete results default to their own
// directory, and to the default formats together with those of the stored files.
func (s *StoredResults) ResolveOutput(config OutputConfig) OutputConfig {
	directory := s.source.Path()
	formats := slices.Clone(defaultFormats)
	if s.source.IsSharded() {
		directory = DefaultDirectory(s.analysis)
		formats = nil
	}
	for _, name := range s.source.Formats() {
		if format := Format(name); slices.Contains(allFormats, format) && !slices.Contains(formats, format) {
			formats = append(formats, format)
		}
	}

	if config.Directory == "" {
		config.Directory = directory
	}
	if config.Formats == nil {
		config.Formats = formats
	}
	return config
}

// Render is like [Write] for the stored analysis, but loads every run and search result instead of simulating it.
// It applies ResolveOutput to config, and ignores config.Shard.
//
// Shards are merged into the files that one unsharded command writes. The tables of a complete run are never
// generated again: they stay in their directory, and are copied to another if config.Formats includes CSV.
func (s *StoredResults) Render(ctx context.Context, config OutputConfig, options study.Options) ([]string, error) {
	config = s.ResolveOutput(config)
	config.Shard = nil
	return write(ctx, s.analysis, config, s.source, options)
}
