package experiment

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/qsim/internal/config"
)

// Axis is a swept path and its values, in the order written.
type Axis struct {
	Path   string
	Values []Value
}

// Labels returns the Label of each of a.Values.
func (a *Axis) Labels() []string {
	labels := make([]string, len(a.Values))
	for i, value := range a.Values {
		labels[i] = value.Label
	}
	return labels
}

// Value is one value of a path that a sweep or a search varies.
type Value struct {
	// Cell is the canonical form used in CSV tables, in which a duration is a number of seconds.
	Cell string
	// Label is the form for display, in which a duration has a unit.
	Label string
	// Number is the numeric value, in seconds if IsDuration. It is NaN for any other type of value.
	Number     float64
	IsDuration bool

	node *config.Node
}

func newValue(node *config.Node) Value {
	value := Value{Cell: node.String(), Number: math.NaN(), node: node}
	if number, ok := node.Quantity(); ok {
		value.Number = number
		if node.Kind != config.Integer {
			value.Cell = (&config.Node{Kind: config.Float, Float: number}).String()
		}
	} else if node.Kind == config.Text {
		value.Cell = strings.ToLower(strings.TrimSpace(node.Text))
	}
	value.Label = value.Cell
	if duration, ok := node.Duration(); ok {
		value.Label = config.FormatDuration(duration)
		value.IsDuration = true
	}
	return value
}

// Compare orders values by Number. A non-numeric value sorts last, because false means that there is no limit.
func (v Value) Compare(other Value) int { return cmp.Compare(v.sortKey(), other.sortKey()) }

func (v Value) sortKey() float64 {
	if math.IsNaN(v.Number) {
		return math.Inf(1)
	}
	return v.Number
}

// durationFromSeconds rounds seconds to the nearest nanosecond.
func durationFromSeconds(seconds float64) time.Duration {
	return time.Duration(math.Round(seconds * float64(time.Second)))
}

// findAxisIndex returns the index of the axis that sweeps path, ignoring letter case and surrounding space, or -1.
func findAxisIndex(axes []Axis, path string) int {
	path = strings.TrimSpace(path)
	return slices.IndexFunc(axes, func(axis Axis) bool { return strings.EqualFold(axis.Path, path) })
}

func listAxisPaths(axes []Axis) []string {
	paths := make([]string, len(axes))
	for i, axis := range axes {
		paths[i] = axis.Path
	}
	return paths
}

// enumerateGrid yields every combination of the values of axes. The last axis varies fastest.
func enumerateGrid(axes []Axis) iter.Seq[[]Value] {
	return func(yield func([]Value) bool) {
		if len(axes) == 0 {
			yield(nil)
			return
		}
		last := len(axes) - 1
		for prefix := range enumerateGrid(axes[:last]) {
			for _, value := range axes[last].Values {
				if !yield(append(slices.Clip(prefix), value)) {
					return
				}
			}
		}
	}
}
