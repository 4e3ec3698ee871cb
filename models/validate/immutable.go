package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"example.com/qsim/diag"
	"example.com/qsim/models/spec"
)

// ImmutableSettings maps the path of each setting that cannot change during a run to its formatted value.
// A table that cannot be added or removed has an empty value.
type ImmutableSettings map[string]string

// NewImmutableSettings returns the immutable settings of system.
func NewImmutableSettings(system *spec.System) ImmutableSettings {
	settings := ImmutableSettings{}
	for _, edge := range system.Edges() {
		settings[edge.Path] = ""
		settings[edge.Path+".target"] = strings.ToLower(edge.Target)
		settings[edge.Path+".route"] = strings.ToLower(edge.Route)
		if client := edge.Client; client != nil {
			settings[edge.Path+".users"] = fmt.Sprint(client.IsClosedLoop())
			settings[edge.Path+".instances"] = fmt.Sprint(client.Instances)
		} else {
			settings[edge.Path+".stage"] = fmt.Sprint(edge.Call.Stage)
		}
	}
	for _, service := range system.Services {
		settings[service.Path()+".queue.shared"] = fmt.Sprint(service.Queue.Shared)
		for i, endpoint := range service.Endpoints() {
			path := service.EndpointPath(i)
			settings[path] = ""
			if cache := endpoint.Cache; cache != nil {
				settings[path+".cache"] = ""
				settings[path+".cache.keys"] = fmt.Sprint(cache.Keys)
				settings[path+".cache.hit_ratio"] = fmt.Sprint(cache.HitRatio)
				settings[path+".cache.skew"] = fmt.Sprint(cache.Skew)
			}
		}
	}
	return settings
}

// ValidateUnchanged reports each immutable setting that system adds, removes or changes relative to s.
// After a table, it omits the settings inside that table.
func (s ImmutableSettings) ValidateUnchanged(system *spec.System, report diag.Reporter) {
	current := NewImmutableSettings(system)
	paths := slices.AppendSeq(slices.Collect(maps.Keys(s)), maps.Keys(current))
	slices.Sort(paths)
	reportedPrefix := ""
	for _, path := range paths {
		oldValue, existed := s[path]
		newValue, exists := current[path]
		if oldValue == newValue && existed == exists {
			continue
		}
		prefix := strings.ToLower(path) + "."
		if reportedPrefix != "" && strings.HasPrefix(prefix, reportedPrefix) {
			continue
		}
		reportedPrefix = prefix
		report(path, "cannot change during a run",
			"compare it in a variant, or define both and move the load between them with rate or count")
	}
}
