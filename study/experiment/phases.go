package experiment

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
	"example.com/qsim/models/capacity"
	"example.com/qsim/models/spec"
	"example.com/qsim/models/validate"
)

const (
	// simulatedRampStepCount is the number of constant steps that approximate a ramp. Each step has the value of
	// its midpoint, so a ramp of load offers as many requests as the straight line would.
	simulatedRampStepCount = 1000
	// maxPartialChanges limits the overlapping events that set a fraction of the tasks,
	// because every subset of them needs its own settings.
	maxPartialChanges = 8
)

// systemKeys are the top-level keys that make up a spec.System. An event can change only these.
var systemKeys = []string{"load", "client", "service"}

// phaseBuilder applies the events of a point to its settings, to produce the phases of a run.
type phaseBuilder struct {
	*planner
	decoder     *config.Decoder // shared by all phases, so that their common subtrees are decoded once
	initialTree *config.Node    // the system before any event
	// immutable holds the values in initialTree that no event may change. It is nil if initialTree is invalid.
	immutable validate.ImmutableSettings
	changes   []*change // ordered by start time
}

// change is the validated set of one event.
type change struct {
	*eventTable
	patch *config.Node
	ramps []ramp
}

func (c *change) isActiveAt(at time.Duration) bool { return c.At <= at && at < c.endTime() }

// ramp is the linear transition of the setting at path.
type ramp struct {
	path     string
	from, to *config.Node
}

// buildSpec returns the Spec of point, with rampStepCount phases per ramp, and the tree of each phase.
// It records errors in p. The Spec is nil if a phase cannot be decoded.
func (p *planner) buildSpec(point *Point, rampStepCount int) (*spec.Spec, []*config.Node) {
	errorCount := len(p.diagnostics)
	b := &phaseBuilder{planner: p, decoder: p.newDecoder()}
	b.initialTree, _ = point.tree.Split(systemKeys...)
	initialSystem := b.decodeSystem(b.initialTree)

	runSpec := point.newSpecWithoutPhases()
	byStartTime := func(a, b *eventTable) int { return cmp.Compare(a.At, b.At) }
	for _, event := range slices.SortedStableFunc(slices.Values(point.eventTables), byStartTime) {
		b.addChange(event)
		b.validateFaultTargets(event, point.tree, initialSystem)
		runSpec.Faults = append(runSpec.Faults, event.listFaults()...)
	}

	var trees []*config.Node
	boundaries := b.listPhaseBoundaries(point.Duration, rampStepCount)
	for i, start := range boundaries[:len(boundaries)-1] {
		midpoint := start + (boundaries[i+1]-start)/2
		phase, tree := b.buildPhase(start, midpoint)
		runSpec.Phases = append(runSpec.Phases, phase)
		trees = append(trees, tree)
	}
	p.diagnostics = append(p.diagnostics, b.decoder.Diagnostics...)
	if len(p.diagnostics) > errorCount || len(trees) == 0 || b.immutable == nil {
		return nil, nil
	}

	capacity.ResolveCacheKeys(&runSpec.Phases[0].System, cmp.Or(p.baseSystem, initialSystem), p.newReporter(trees[0]))
	validate.Phases(runSpec, func(phaseIndex int, path, message, hint string) {
		p.report(trees[phaseIndex], path, message, hint)
	})
	return runSpec, trees
}

// buildPhase returns the phase that begins at start, and its tree. Ramps are evaluated at rampTime.
func (b *phaseBuilder) buildPhase(start, rampTime time.Duration) (spec.Phase, *config.Node) {
	tree := b.buildTree(start, rampTime)
	phase := spec.Phase{At: start, System: *b.decodeSystem(tree)}
	var partialChanges []*change
	for _, change := range b.changes {
		if change.isPartial() && change.isActiveAt(start) {
			partialChanges = append(partialChanges, change)
			phase.Groups = append(phase.Groups, change.group())
		}
	}
	if len(partialChanges) > maxPartialChanges {
		message := fmt.Sprintf("overlaps %d other events that set a share of tasks, which is the limit", maxPartialChanges)
		b.report(partialChanges[maxPartialChanges].Set, "", message, "end one of them before this event starts")
		return phase, tree
	}
	// A task can be in any subset of the groups. Bit i of mask selects partialChanges[i].
	for mask := 1; mask < 1<<len(partialChanges); mask++ {
		var subset []*change
		for i, change := range partialChanges {
			if mask&(1<<i) != 0 {
				subset = append(subset, change)
			}
		}
		system := b.decodeSystem(b.buildTree(start, rampTime, subset...))
		phase.GroupOverrides = append(phase.GroupOverrides, *system)
	}
	return phase, tree
}

// decodeSystem decodes and validates tree, which holds the settings in effect at one time.
func (b *phaseBuilder) decodeSystem(tree *config.Node) *spec.System {
	system := &spec.System{}
	isDecoded := b.decoder.Decode(tree, system)
	system.SortByName()
	hasValidReferences := b.validateReferences(tree, system)
	if !isDecoded || !hasValidReferences {
		return system
	}
	if tree == b.initialTree {
		b.immutable = validate.NewImmutableSettings(system)
	} else if b.immutable != nil {
		b.immutable.ValidateUnchanged(system, b.newReporter(tree))
	}
	return system
}

// addChange validates the set of event, if it has one, and appends it to b.changes.
func (b *phaseBuilder) addChange(event *eventTable) {
	if event.Set == nil || event.Set.Kind != config.Table {
		return
	}
	c := &change{eventTable: event, patch: b.buildEventPatch(event)}
	b.validateNoConflicts(c)
	target := b.decodeSystem(config.Merge(b.buildTree(event.At, event.At), c.patch))
	if event.Ramp > 0 && len(b.decoder.Diagnostics) == 0 {
		c.ramps = b.buildRamps(c, target)
	}
	b.changes = append(b.changes, c)
}

// buildRamps returns a ramp for each setting in c.patch, from its value just before c to its value in target.
func (b *phaseBuilder) buildRamps(c *change, target *spec.System) []ramp {
	// Starting 1ns earlier lets the ramp continue from an event that ends exactly at c.At.
	before := config.Encode(b.decodeSystem(b.buildTree(c.At-1, c.At)))
	after := config.Encode(target)
	var ramps []ramp
	for path, node := range c.patch.Leaves(hasKind) {
		if after.IsOpaque(path) { // An unregistered policy is only rendered, so its ramp needs no values.
			continue
		}
		// A constant distribution is encoded as a bare duration, so the path may extend past the encoded value.
		if ancestor, rest := after.Nearest(path); rest != "" && ancestor.Kind != config.Table {
			path = strings.TrimSuffix(path, "."+rest)
		}
		r := ramp{path: path, from: before.At(path), to: after.At(path)}
		if config.Interpolate(r.from, r.to, 0) == nil {
			b.report(node, "", "cannot ramp, because it is not a number or a duration both before and after the event",
				"give it an initial value, or set it in an event that has no ramp")
			continue
		}
		ramps = append(ramps, r)
	}
	return ramps
}

// validateNoConflicts reports each path to which c and a simultaneous event assign different values,
// since only their order in the file could decide between them.
func (b *phaseBuilder) validateNoConflicts(c *change) {
	for _, other := range b.changes {
		if other.At != c.At || other.isPartial() || c.isPartial() {
			continue
		}
		for path, node := range c.patch.Leaves(nil) {
			if otherNode := other.patch.At(path); otherNode != nil && otherNode.String() != node.String() {
				message := fmt.Sprintf("is also set, to %s, by the event %s, which starts at the same time",
					otherNode, other.Name)
				b.report(node, "", message, "start the event that should take precedence slightly later")
			}
		}
	}
}

// serviceWidePathPattern matches the paths whose value cannot differ between the tasks of a service.
var serviceWidePathPattern = regexp.MustCompile(`(?i)^(load$|client\.|service\.[^.]+\.` +
	`((route\.[^.]+\.)?(call|cache)|tasks|network|balancer|slow_start|restart|autoscale)(\.|$))`)

// buildEventPatch returns the assignments of event.Set that an event may make, and reports the others.
func (b *phaseBuilder) buildEventPatch(event *eventTable) *config.Node {
	var patch *config.Node
	for path, node := range event.Set.Leaves(nil) {
		keys := strings.SplitN(path, ".", 3) // group, name, and the rest
		group := strings.ToLower(keys[0])
		switch {
		case !slices.Contains(systemKeys, group):
			b.report(node, "", "cannot change during a run", "set load, or a path under client.NAME or service.NAME")
		case group != "load" && len(keys) > 1 && b.initialTree.At(group+"."+keys[1]).IsUnset():
			message := fmt.Sprintf("there is no %s named %q", group, keys[1])
			b.report(node, "", message, diag.Suggest(keys[1], b.initialTree.At(group).Keys()))
		case group != "load" && len(keys) < 3:
			b.report(node, "", "cannot be replaced or removed during a run",
				"set one of its keys, such as rate = 0, or use kill")
		case event.isPartial() && serviceWidePathPattern.MatchString(path):
			b.report(node, "", "cannot be set for only a share of tasks", "move it to an event that has no share")
		default:
			patch = config.Merge(patch, config.WrapAtPath(path, node))
		}
	}
	return patch
}

// buildTree returns the settings in effect at the time at, with ramps evaluated at rampTime.
// Of the changes that apply to a fraction of the tasks, it includes only partialChanges.
func (b *phaseBuilder) buildTree(at, rampTime time.Duration, partialChanges ...*change) *config.Node {
	tree := b.initialTree
	for _, c := range b.changes {
		if !c.isActiveAt(at) || c.isPartial() && !slices.Contains(partialChanges, c) {
			continue
		}
		if at >= c.At+c.Ramp {
			tree = config.Merge(tree, c.patch)
			continue
		}
		progress := min(1, float64(rampTime-c.At)/float64(c.Ramp))
		for _, r := range c.ramps {
			value := config.Interpolate(r.from, r.to, progress)
			value.Origin = c.Set.Origin
			tree = config.Merge(tree, config.WrapAtPath(r.path, value))
		}
	}
	return tree
}

// listPhaseBoundaries returns 0, each time at which a setting changes, and duration, sorted and distinct.
func (b *phaseBuilder) listPhaseBoundaries(duration time.Duration, rampStepCount int) []time.Duration {
	boundaries := []time.Duration{0, duration}
	for _, c := range b.changes {
		end := min(c.endTime(), duration)
		boundaries = append(boundaries, min(c.At, duration), end)
		// The steps divide only the part of the ramp that precedes the end of the event and of the run.
		rampLength := min(c.Ramp, end-c.At)
		if rampLength <= 0 {
			continue
		}
		for i := range rampStepCount {
			remaining := time.Duration(float64(rampLength) * float64(i) / float64(rampStepCount))
			boundaries = append(boundaries, c.At+rampLength-remaining)
		}
	}
	slices.Sort(boundaries)
	return slices.Compact(boundaries)
}
