package figures

import (
	"cmp"
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"

	"example.com/qsim/report/internal/chart"
	"example.com/qsim/report/internal/labels"
	"example.com/qsim/study/experiment"
)

// maxMarkedPoints is the largest number of points on a curve that are drawn with markers.
const maxMarkedPoints = 40

// loadPathPattern matches the settings whose sweep changes the offered load.
var loadPathPattern = regexp.MustCompile(`^(load|client\.[^.]+\.(rate|users))$`)

// Sweep arranges the points of a plan into curves along one of its sweep axes. It is not safe for concurrent use.
type Sweep struct {
	plan          *experiment.Plan
	axisIndex     int
	curves        []Curve
	xAxisByWindow map[string]XAxis
}

// Curve is a set of points that differ only in the value of one sweep axis.
type Curve struct {
	// Name distinguishes the curve from the others in its panel.
	Name string
	// Style numbers the distinct names. It may exceed [chart.StyleCount].
	Style int
	// Points are in the order of the axis's values.
	Points []*experiment.Point
	// group has the other swept settings. Curves with equal groups share a panel.
	group []string
}

// SweepColumn is the curves that one column of panels shows, and the window that they summarize.
type SweepColumn struct {
	Window       string
	Curves       []Curve
	headingLines []string
}

// XAxis is the horizontal axis of a sweep.
type XAxis struct {
	chart.Axis
	// Position returns the coordinate of point, which is at valueIndex in its curve.
	Position func(point *experiment.Point, valueIndex int) float64
	isLoad   bool
}

// AxesByPriority returns the indexes of plan.Axes, starting with the best one for a horizontal axis: first those
// that sweep the load, and then those with the most values.
func AxesByPriority(plan *experiment.Plan) []int {
	priority := func(axisIndex int) int {
		axis := plan.Axes[axisIndex]
		if loadPathPattern.MatchString(axis.Path) && len(axis.Values) > 1 {
			return len(axis.Values) + experiment.MaxPoints
		}
		return len(axis.Values)
	}
	indexes := listIndexes(len(plan.Axes))
	slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(priority(b), priority(a)) })
	return indexes
}

// NewSweep returns the curves of plan along plan.Axes[axisIndex]. If plan has several variants, their curves share
// a panel. Otherwise the curves for the values of the last other axis do.
func NewSweep(plan *experiment.Plan, axisIndex int) *Sweep {
	s := &Sweep{plan: plan, axisIndex: axisIndex, xAxisByWindow: map[string]XAxis{}}
	curveIndexByKey := map[string]int{}
	styleByName := map[string]int{}
	for _, point := range plan.Points {
		nameParts := labels.PointNameParts(plan, point)
		axisPartIndex := len(nameParts) - len(plan.Axes) + axisIndex
		nameParts = slices.Delete(nameParts, axisPartIndex, axisPartIndex+1)
		key := strings.Join(nameParts, "\n")
		if _, exists := curveIndexByKey[key]; !exists {
			curve := newCurve(plan, nameParts)
			if _, hasStyle := styleByName[curve.Name]; !hasStyle {
				styleByName[curve.Name] = len(styleByName)
			}
			curve.Style = styleByName[curve.Name]
			curveIndexByKey[key] = len(s.curves)
			s.curves = append(s.curves, curve)
		}
		curve := &s.curves[curveIndexByKey[key]]
		curve.Points = append(curve.Points, point)
	}
	return s
}

// newPrimarySweep returns the curves of plan along its axis of highest priority.
func newPrimarySweep(plan *experiment.Plan) *Sweep { return NewSweep(plan, AxesByPriority(plan)[0]) }

// newCurve divides nameParts, the variant and the other swept settings, into a curve's name and its group.
func newCurve(plan *experiment.Plan, nameParts []string) Curve {
	switch last := len(nameParts) - 1; {
	case len(plan.Variants) > 1:
		return Curve{Name: nameParts[0], group: nameParts[1:]}
	case last >= 0:
		return Curve{Name: nameParts[last], group: nameParts[:last]}
	}
	return Curve{}
}

// pointsAlong yields each point of c with its coordinate on xAxis, from left to right.
func (c Curve) pointsAlong(xAxis XAxis) iter.Seq2[float64, *experiment.Point] {
	return func(yield func(float64, *experiment.Point) bool) {
		position := func(i int) float64 { return xAxis.Position(c.Points[i], i) }
		indexes := listIndexes(len(c.Points))
		slices.SortStableFunc(indexes, func(a, b int) int { return cmp.Compare(position(a), position(b)) })
		for _, i := range indexes {
			if !yield(position(i), c.Points[i]) {
				return
			}
		}
	}
}

func (c Curve) hasMarkers(xAxis XAxis) bool {
	return len(c.Points) <= maxMarkedPoints || xAxis.Categories != nil
}

// XAxis returns the horizontal axis for results in window.
func (s *Sweep) XAxis(window string) XAxis {
	xAxis, isCached := s.xAxisByWindow[window]
	if !isCached {
		xAxis = s.buildXAxis(window)
		s.xAxisByWindow[window] = xAxis
	}
	return xAxis
}

// buildXAxis returns a categorical axis if any swept value is not a finite number. For a sweep of load, it plots
// the clients' total rate or user count in window, if that is possible. Otherwise it plots the swept value.
func (s *Sweep) buildXAxis(window string) XAxis {
	axis := s.plan.Axes[s.axisIndex]
	isCategory := func(v experiment.Value) bool { return math.IsNaN(v.Number) || math.IsInf(v.Number, 0) }
	if slices.ContainsFunc(axis.Values, isCategory) {
		return XAxis{
			Axis:     chart.Axis{Label: axis.Path, Categories: labels.FormatAxisValues(axis)},
			Position: func(_ *experiment.Point, valueIndex int) float64 { return float64(valueIndex) },
		}
	}

	xAxis := XAxis{
		Axis:     chart.Axis{Label: axis.Path, AllowLog: true},
		Position: func(point *experiment.Point, _ int) float64 { return point.Values[s.axisIndex].Number },
		isLoad:   loadPathPattern.MatchString(axis.Path),
	}
	if axis.Values[0].IsDuration {
		xAxis.Unit = chart.Seconds
	}
	if xAxis.isLoad && s.hasDistinctLoads(window) {
		if label, ok := s.chooseLoadLabel(); ok {
			xAxis.Label = label
			xAxis.Position = func(point *experiment.Point, _ int) float64 { return point.NominalLoad(window).Size }
		}
	}
	return xAxis
}

// hasDistinctLoads reports whether the points of every curve have different total loads in window. They do not if
// an event overrides the swept setting there, or if the curve's variant has no such window.
func (s *Sweep) hasDistinctLoads(window string) bool {
	for _, curve := range s.curves {
		seenLoads := map[float64]bool{}
		for i, point := range curve.Points {
			load := point.NominalLoad(window).Size
			if seenLoads[load] || i == 0 && math.IsNaN(load) {
				return false
			}
			seenLoads[load] = true
		}
	}
	return true
}

// chooseLoadLabel returns the axis label for the sum of the clients' loads. ok is false if there are both open-loop
// and closed-loop clients, whose rates and user counts cannot be added.
func (s *Sweep) chooseLoadLabel() (label string, ok bool) {
	var hasOpenLoop, hasClosedLoop bool
	for _, point := range s.plan.Points {
		for _, client := range point.Clients {
			hasOpenLoop = hasOpenLoop || !client.IsClosedLoop()
			hasClosedLoop = hasClosedLoop || client.IsClosedLoop()
		}
	}
	if hasClosedLoop {
		return usersLabel, !hasOpenLoop
	}
	return offeredLoadLabel, true
}
