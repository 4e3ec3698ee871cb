package config

import (
	"fmt"
	"slices"
	"strings"

	"example.com/qsim/diag"
)

// identifyingKeys maps each group of named tables to the keys of which a patch must have one to define a new table.
// A patch that has none of them, under a name that the base lacks, has misspelled the name.
var identifyingKeys = map[string][]string{
	"client":  {"target"},
	"service": {"work", "route"},
	"event":   {"at"},
	"check":   {"metric"},
	"search":  {"vary"},
	"window":  nil, // Any table defines one.
	"variant": nil,
}

// ApplyVariant merges patch over base, which are top-level tables of an experiment. The patch is a variant,
// a swept value or a set of overrides. ApplyVariant omits and reports each named table of patch
// that neither exists in base nor defines a new one.
func ApplyVariant(base, patch *Node) (merged *Node, diagnostics diag.Diagnostics) {
	if patch == nil {
		return base, nil
	}
	valid := &Node{Fields: slices.Clone(patch.Fields), Origin: patch.Origin}
	for i, group := range valid.Fields {
		groupName := strings.ToLower(group.Key)
		keys, isNamedGroup := identifyingKeys[groupName]
		if !isNamedGroup || group.Value.Kind != Table {
			continue
		}
		existing, filtered := base.At(group.Key), *group.Value
		filtered.Fields = nil
		for _, table := range group.Value.Fields {
			if existing.At(table.Key) != nil || definesTable(table.Value, keys) {
				filtered.Fields = append(filtered.Fields, table)
				continue
			}
			message := fmt.Sprintf("there is no %s named %q", groupName, table.Key)
			hint := diag.Suggest(table.Key, existing.Keys())
			diagnostics = append(diagnostics, table.Value.NewDiagnostic("", message, hint))
		}
		valid.Fields[i].Value = &filtered
	}
	return Merge(base, valid), diagnostics
}

func definesTable(table *Node, keys []string) bool {
	hasKey := func(key string) bool { return table.At(key) != nil }
	return !table.IsUnset() && (keys == nil || slices.ContainsFunc(keys, hasKey))
}
