package experiment

import "slices"

// CheckKind selects what a [Check] asserts.
type CheckKind uint8

const (
	// Bounds asserts that every value is between Min and Max.
	Bounds CheckKind = iota
	// Monotonic asserts that, along an axis, no value is more than Tolerance below the peak before it.
	Monotonic
)

// Choices returns the name of each CheckKind in an experiment file.
func (CheckKind) Choices() []string { return []string{"bounds", "monotonic"} }

// Check is an assertion about the results, bound to the points that it applies to.
type Check struct {
	Name   string
	Kind   CheckKind
	Metric Metric
	Window string
	// EachReplication applies the assertion to every replication instead of to their mean.
	EachReplication bool
	// RelativeTo, if not nil, describes the value by which Metric is divided.
	RelativeTo *Reference

	// Min and Max are the inclusive limits of a Bounds check. An absent limit is infinite.
	Min, Max float64

	// Over is the swept path of a Monotonic check, and AxisIndex is its index in the Values of a point.
	Over      string
	AxisIndex int
	// Tolerance is the allowed decrease, as a fraction of the peak.
	Tolerance float64

	Targets []CheckTarget
	// SkipReason is not empty if overrides or the selection of variants removed something that the check needs.
	SkipReason string
}

// Reference describes the divisor of a relative [Check].
type Reference struct {
	// Variant is empty if the divisor comes from the checked point itself.
	Variant string
	Window  string
	Metric  Metric
}

// CheckTarget is one point that a [Check] applies to.
type CheckTarget struct {
	Point *Point
	// ReferencePoint supplies the divisor. It is Point itself unless the check is relative to another variant.
	ReferencePoint *Point
}

// ForVariant returns a copy of c that applies only to the points of variant.
func (c *Check) ForVariant(variant string) *Check {
	filtered := *c
	filtered.Targets = slices.DeleteFunc(slices.Clone(c.Targets), func(target CheckTarget) bool {
		return target.Point.Variant != variant
	})
	return &filtered
}

// Points returns the distinct points that must be simulated to evaluate c: the targets, then their references.
func (c *Check) Points() []*Point {
	var points []*Point
	seen := map[*Point]bool{}
	for _, target := range c.Targets {
		seen[target.Point] = true
		points = append(points, target.Point)
	}
	for _, target := range c.Targets {
		if !seen[target.ReferencePoint] {
			seen[target.ReferencePoint] = true
			points = append(points, target.ReferencePoint)
		}
	}
	return points
}

// With returns a copy of c in which each of [Check.Points] is replaced by the result of [Point.With].
func (c *Check) With(overrides ...Override) (*Check, error) {
	derivedPoints := map[*Point]*Point{}
	for _, point := range c.Points() {
		derived, err := point.With(overrides...)
		if err != nil {
			return nil, err
		}
		derivedPoints[point] = derived
	}
	derived := *c
	derived.Targets = make([]CheckTarget, len(c.Targets))
	for i, target := range c.Targets {
		derived.Targets[i].Point = derivedPoints[target.Point]
		derived.Targets[i].ReferencePoint = derivedPoints[target.ReferencePoint]
	}
	return &derived, nil
}
