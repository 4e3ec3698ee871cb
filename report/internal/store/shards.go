package store

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"example.com/qsim/diag"
	"example.com/qsim/internal/format"
	"example.com/qsim/study/runner"
)

// maxListedShards limits the number of missing shards that an error names.
const maxListedShards = 20

// OpenShards opens the shards of one analysis, given their directories in any order. A path may also name the
// parent of the shard directories, or that of a subdirectory which is named after one of commandNames and holds them.
// The error is a [diag.Diagnostics] with an entry for each shard that is missing, duplicated, mismatched or corrupt.
func OpenShards(paths, commandNames []string) (*Source, error) {
	var shards []resultDirectory
	var diagnostics diag.Diagnostics
	for _, path := range paths {
		for _, shardPath := range expandShardPath(path, commandNames) {
			shard, err := openShard(shardPath)
			if shardDiagnostics, ok := errors.AsType[diag.Diagnostics](err); ok {
				diagnostics = append(diagnostics, shardDiagnostics...)
				continue
			}
			if err != nil {
				return nil, err
			}
			shards = append(shards, shard)
		}
	}
	if len(shards) == 0 {
		return nil, diagnostics
	}
	sorted, setDiagnostics := validateAndSortShards(shards)
	diagnostics = append(diagnostics, setDiagnostics...)
	if len(diagnostics) > 0 {
		return nil, diagnostics
	}
	return newSource(sorted)
}

// expandShardPath returns the shard directories in path, or else those in the first subdirectory in commandNames
// that has any, or else path itself.
func expandShardPath(path string, commandNames []string) []string {
	for _, subdirectory := range slices.Concat([]string{"."}, commandNames) {
		if shardPaths := listShardDirectories(filepath.Join(path, subdirectory)); len(shardPaths) > 0 {
			return shardPaths
		}
	}
	return []string{path}
}

func listShardDirectories(parent string) (paths []string) {
	entries, _ := os.ReadDir(parent) // If parent is unreadable, openShard reports it.
	for _, entry := range entries {
		if shardNamePattern.MatchString(entry.Name()) {
			paths = append(paths, filepath.Join(parent, entry.Name()))
		}
	}
	return paths
}

// openShard opens the directory at path, and checks that it holds an unmodified shard.
// The shard may come from any version of qsim, because a merge simulates nothing.
func openShard(path string) (resultDirectory, error) {
	directory, err := openResultDirectory(path)
	if err != nil {
		return directory, err
	}
	if directory.Shard == nil {
		return directory, diag.NewError(path, "is not a shard: it contains the complete results of "+directory.String(),
			"omit this directory")
	}
	shardName := directory.Shard.String()
	if _, err := runner.ParseShard(shardName); err != nil {
		return directory, diag.NewError(filepath.Join(path, manifestFile), "is corrupt: invalid shard "+shardName,
			"rerun the shard")
	}
	if modified := directory.listModifiedDataFiles(); len(modified) > 0 {
		return directory, diag.NewError(filepath.Join(path, modified[0]),
			"is missing or was modified after shard "+shardName+" wrote it",
			"copy the shard again, or rerun it with --shard "+shardName)
	}
	return directory, nil
}

// validateAndSortShards returns shards by index. It reports each shard that is duplicated, is missing,
// or does not match the majority.
func validateAndSortShards(shards []resultDirectory) (sorted []resultDirectory, diagnostics diag.Diagnostics) {
	reference := findMajorityShard(shards)
	sorted = make([]resultDirectory, reference.Shard.Count)
	for _, shard := range shards {
		if mismatch := describeMismatch(shard, reference); mismatch != "" {
			hint := "omit this directory, or rerun it like the other shards"
			if shard.Shard.Count != reference.Shard.Count && shard.Shard.Index < reference.Shard.Count {
				replacement := runner.Shard{Index: shard.Shard.Index, Count: reference.Shard.Count}
				hint = "omit this directory, or rerun it with --shard " + replacement.String()
			}
			diagnostics = append(diagnostics, diag.Diagnostic{File: shard.path, Message: mismatch, Hint: hint})
			continue
		}
		if first := sorted[shard.Shard.Index]; first.manifest != nil {
			diagnostics = append(diagnostics, diag.Diagnostic{
				File:    shard.path,
				Message: fmt.Sprintf("shard %s is a duplicate of %s", shard.Shard, first.path),
				Hint:    "specify each shard once",
			})
			continue
		}
		sorted[shard.Shard.Index] = shard
	}

	var missing []string
	for index, shard := range sorted {
		if shard.manifest == nil {
			missing = append(missing, runner.Shard{Index: index, Count: len(sorted)}.String())
		}
	}
	if len(missing) > 0 {
		diagnostics = append(diagnostics, diag.Diagnostic{
			File:    reference.Source.File,
			Message: describeMissingShards(missing),
			Hint:    "add the directory of each, or run it with --shard",
		})
	}
	return sorted, diagnostics
}

// findMajorityShard returns the first shard of the largest group of shards that match each other.
func findMajorityShard(shards []resultDirectory) resultDirectory {
	groupKey := func(shard resultDirectory) string {
		return fmt.Sprintln(shard.describeAnalysis(), shard.Fingerprint, shard.Shard.Count, shard.Shard.Build)
	}
	groupSizes := map[string]int{}
	for _, shard := range shards {
		groupSizes[groupKey(shard)]++
	}
	return slices.MaxFunc(shards, func(a, b resultDirectory) int {
		return groupSizes[groupKey(a)] - groupSizes[groupKey(b)]
	})
}

// describeMismatch says why shard cannot be merged with reference. It returns "" if it can.
func describeMismatch(shard, reference resultDirectory) string {
	switch {
	case shard.describeAnalysis() != reference.describeAnalysis():
		return fmt.Sprintf("shard %s belongs to %s, but %s belongs to %s",
			shard.Shard, shard.describeAnalysis(), reference.path, reference.describeAnalysis())
	case shard.Fingerprint != reference.Fingerprint:
		return fmt.Sprintf("shard %s differs from %s in the experiment, an input file, --set or --variant",
			shard.Shard, reference.path)
	case shard.Shard.Count != reference.Shard.Count:
		return fmt.Sprintf("shard count is %d, but %s has shard count %d",
			shard.Shard.Count, reference.path, reference.Shard.Count)
	case shard.Shard.Build != reference.Shard.Build:
		return fmt.Sprintf("shard %s is from qsim build %q, but %s is from build %q",
			shard.Shard, shard.Shard.Build, reference.path, reference.Shard.Build)
	}
	return ""
}

func describeMissingShards(names []string) string {
	if len(names) == 1 {
		return "shard " + names[0] + " is missing"
	}
	list := strings.Join(names[:min(len(names), maxListedShards)], ", ")
	if len(names) > maxListedShards {
		list += " and " + format.Plural(len(names)-maxListedShards, "other")
	}
	return "shards " + list + " are missing"
}
