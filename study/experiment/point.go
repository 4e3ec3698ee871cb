package experiment

import (
	"slices"
	"strings"
	"sync"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
	"example.com/qsim/models/capacity"
	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
)

// Point is one variant at one combination of swept values. It is simulated once per replication.
//
// Its methods cache their results and are safe for concurrent use, so neither its settings nor the returned slices
// may be modified. [Point.With] derives a point with other settings.
type Point struct {
	Variant string
	// Values has one element for each of the plan's Axes.
	Values []Value
	Settings
	// Events lists the point's events in file order.
	Events []Event

	axes        []Axis
	gridIndex   int // among the points of its variant
	tree        *config.Node
	environment *environment
	windows     []spec.Window
	eventTables []*eventTable
	figures     []*figureTable

	scopes       lazy[[]metrics.Scope]
	capacity     lazy[*capacity.Estimate]
	loadSchedule lazy[LoadSchedule]
}

// Run is the result of one replication of one point.
type Run struct {
	Point *Point
	// Replication selects the random streams, together with the point's Seed. In a plan it counts from 1.
	Replication int
	*metrics.Result
}

// lazy is a value that is computed on first use.
type lazy[T any] struct {
	once  sync.Once
	value T
}

func (l *lazy[T]) getOrCompute(compute func() T) T {
	l.once.Do(func() { l.value = compute() })
	return l.value
}

func (p *Point) setDocument(decoded *document) {
	p.Settings = decoded.Settings
	p.windows = decoded.resolveWindows()
	p.eventTables = decoded.Events
	p.figures = decoded.Figures
	for _, table := range decoded.Events {
		p.Events = append(p.Events, table.summarize())
	}
}

// String returns the variant and the swept values, as in "short_queue, load = 1.5".
func (p *Point) String() string {
	parts := []string{p.Variant}
	for i, value := range p.Values {
		parts = append(parts, p.axes[i].Path+" = "+value.Label)
	}
	return strings.Join(parts, ", ")
}

// Scopes lists the scopes of p's results, in row order: the clients, their total, the services and the calls.
func (p *Point) Scopes() []metrics.Scope {
	return p.scopes.getOrCompute(func() []metrics.Scope { return metrics.Scopes(&p.System) })
}

// TotalScopeIndex returns the index in [Point.Scopes] of the total over all clients.
func (p *Point) TotalScopeIndex() int { return len(p.Clients) }

// Capacity returns the analytic estimate of demand and capacity, before any event.
func (p *Point) Capacity() *capacity.Estimate {
	return p.capacity.getOrCompute(func() *capacity.Estimate { return capacity.Compute(&p.System) })
}

// ActiveClients returns the clients that have a nonzero rate or number of users, before any event.
func (p *Point) ActiveClients() []*spec.Client {
	return slices.DeleteFunc(slices.Clone(p.Clients), func(c *spec.Client) bool { return c.RateOrUsers(p.Load) == 0 })
}

// HasClosedLoopClient reports whether any client has users instead of a rate.
func (p *Point) HasClosedLoopClient() bool {
	return slices.ContainsFunc(p.Clients, (*spec.Client).IsClosedLoop)
}

// Windows returns [AllWindow] followed by the windows that the file defines.
func (p *Point) Windows() []spec.Window { return p.windows }

// WindowNames returns the names of [Point.Windows].
func (p *Point) WindowNames() []string {
	names := make([]string, len(p.windows))
	for i, window := range p.windows {
		names[i] = window.Name
	}
	return names
}

// WindowIndex returns the index in [Point.Windows] of the window with name in any letter case, or -1.
func (p *Point) WindowIndex(name string) int {
	return slices.IndexFunc(p.windows, func(window spec.Window) bool { return strings.EqualFold(window.Name, name) })
}

// Window returns the window with name in any letter case, or the zero Window.
func (p *Point) Window(name string) spec.Window {
	if i := p.WindowIndex(name); i >= 0 {
		return p.windows[i]
	}
	return spec.Window{}
}

// Tree returns p's settings as written, with its variant, swept values and overrides applied but no defaults.
func (p *Point) Tree() Tree { return Tree{node: p.tree} }

// NewDiagnostic returns a Diagnostic located where path, or its nearest ancestor, was written.
func (p *Point) NewDiagnostic(path, message, hint string) diag.Diagnostic {
	return p.tree.NewDiagnostic(path, message, hint)
}

// BuildSpec returns the simulator's input for p, in which the events have become phases and faults.
// The error is [diag.Diagnostics]; it can occur only if an intermediate step of a ramp is invalid.
func (p *Point) BuildSpec() (*spec.Spec, error) {
	if len(p.Events) == 0 {
		runSpec := p.newSpecWithoutPhases()
		runSpec.Phases = []spec.Phase{{System: p.System}}
		return runSpec, nil
	}
	planner := &planner{environment: p.environment}
	runSpec, _ := planner.buildSpec(p, simulatedRampStepCount)
	if len(planner.diagnostics) > 0 {
		return nil, planner.diagnostics.SortAndDeduplicate()
	}
	return runSpec, nil
}

func (p *Point) newSpecWithoutPhases() *spec.Spec {
	return &spec.Spec{Duration: p.Duration, Resolution: p.StepDuration(), Windows: p.windows}
}

// UnionScopes lists each scope that any of points has, in order of first appearance.
func UnionScopes(points []*Point) []metrics.Scope { return collectDistinct(points, (*Point).Scopes) }

// UnionWindowNames lists the name of each window that any of points has, in order of first appearance.
func UnionWindowNames(points []*Point) []string { return collectDistinct(points, (*Point).WindowNames) }

func collectDistinct[T comparable](points []*Point, listItems func(*Point) []T) []T {
	var distinct []T
	seen := map[T]bool{}
	for _, point := range points {
		for _, item := range listItems(point) {
			if !seen[item] {
				seen[item] = true
				distinct = append(distinct, item)
			}
		}
	}
	return distinct
}
