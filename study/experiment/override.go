package experiment

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
)

// Override assigns a value to a path, as the flag --set PATH=VALUE does. [Set] and [Remove] build one from Go values.
type Override struct {
	Path string `json:"path"`
	// Value is TOML in which a string needs no quotes. It can be a list or an inline table.
	Value string `json:"value"`
}

// Set returns the Override that assigns value to path. The value is represented exactly.
func Set[T bool | int | float64 | time.Duration | string](path string, value T) Override {
	var node config.Node
	switch value := any(value).(type) {
	case bool:
		node = config.Node{Kind: config.Bool, Bool: value}
	case int:
		node = config.Node{Kind: config.Integer, Int: int64(value)}
	case float64:
		node = config.Node{Kind: config.Float, Float: value}
	case time.Duration:
		node = config.Node{Kind: config.Text, Text: formatExactDuration(value)}
	case string:
		node = config.Node{Kind: config.Text, Text: value}
	}
	return Override{Path: path, Value: node.String()}
}

// formatExactDuration formats duration so that it parses back to the same number of nanoseconds.
// The usual single-unit form loses nanoseconds once a duration is weeks long.
func formatExactDuration(duration time.Duration) string {
	node := config.Node{Kind: config.Text, Text: config.FormatDuration(duration)}
	if parsed, ok := node.Duration(); !ok || parsed == duration {
		return node.Text
	}
	return fmt.Sprintf("%ds%dns", int64(duration/time.Second), int64(duration%time.Second))
}

// Remove returns the Override that removes the table or setting at path. A removed setting takes its default.
func Remove(path string) Override { return Set(path, false) }

// String formats o as PATH=VALUE, the argument of --set.
func (o Override) String() string { return o.Path + "=" + o.Value }

// parse validates o.Path and parses o.Value. Errors in the value, now or later, are attributed to origin.
func (o Override) parse(origin string) (*config.Node, diag.Diagnostics) {
	if keys := strings.Split(o.Path, "."); slices.Contains(keys, "") || len(keys) > config.MaxDepth {
		return nil, diag.Diagnostics{{
			File:    origin,
			Message: fmt.Sprintf("%q is not a valid path", o.Path),
			Hint:    "join keys with single dots, as in service.api.workers",
		}}
	}
	return config.ParseValue(origin, o.Path, o.Value)
}

// With returns a new point that has p's settings with overrides applied in order. A table that is set after it was
// removed starts empty. The new point has p's variant name and swept values, belongs to no [Plan], and is validated
// as a plan's points are; the error is [diag.Diagnostics]. The caller may change its Variant, which names it in
// messages. With does not modify p, and is safe for concurrent use.
func (p *Point) With(overrides ...Override) (*Point, error) {
	planner := &planner{environment: p.environment}
	tree := p.tree
	// Consecutive assignments form one patch, so that the keys of a new table can come in any order.
	var patch *config.Node
	for _, override := range overrides {
		value, diagnostics := override.parse("override")
		if len(diagnostics) > 0 {
			planner.diagnostics = append(planner.diagnostics, diagnostics...)
			continue
		}
		assignment := planner.rejectGlobalTables(config.WrapAtPath(override.Path, value), "an override of a point")
		if value.IsUnset() {
			tree = planner.applyPatch(tree, patch)
			tree = planner.applyPatch(tree, assignment)
			patch = nil
		} else {
			patch = config.Merge(patch, assignment)
		}
	}
	derived := &Point{Variant: p.Variant, Values: p.Values, axes: p.axes, gridIndex: p.gridIndex}
	planner.buildPoint(derived, planner.applyPatch(tree, patch))
	if len(planner.diagnostics) > 0 {
		diagnostics := planner.diagnostics.SortAndDeduplicate()
		appendToMessages(diagnostics, "(in "+p.String()+")")
		return nil, diagnostics
	}
	return derived, nil
}
