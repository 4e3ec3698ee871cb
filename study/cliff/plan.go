package cliff

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"example.com/qsim/diag"
	"example.com/qsim/policies"
	"example.com/qsim/study/experiment"
	"example.com/qsim/study/runner"
)

// Plan is an experiment that has been validated for a cliff search. It has one point for each variant.
type Plan struct {
	*experiment.Plan
	// Event is the name of the event that is the trigger. It is empty if the trigger is a load spike.
	Event string
}

// Results is the outcome of [Plan.Run].
type Results struct {
	*Plan
	// Cliffs has one element for each of Plan.Points.
	Cliffs []*Cliff
}

// NewPlan plans e without its sweep and checks. event names the trigger, or is empty for a load spike.
// The error is a [diag.Diagnostics].
func NewPlan(e *experiment.Experiment, event string) (*Plan, error) {
	plan, err := e.PlanWithoutSweep()
	if err != nil {
		return nil, err
	}
	var diagnostics diag.Diagnostics
	for _, point := range plan.Points {
		diagnostics = append(diagnostics, validatePoint(point, event)...)
	}
	if len(diagnostics) > 0 {
		return nil, diagnostics.SortAndDeduplicate()
	}
	return &Plan{Plan: plan, Event: event}, nil
}

// validatePoint reports a point that has no load, and an event that cannot be its trigger.
func validatePoint(point *experiment.Point, event string) (diagnostics diag.Diagnostics) {
	if event != "" {
		diagnostics = validateTrigger(point, event)
	}
	if len(point.ActiveClients()) > 0 {
		return diagnostics
	}
	firstClient := point.Clients[0]
	path := firstClient.Path() + ".rate"
	if point.Load == 0 {
		path = "load"
	} else if firstClient.IsClosedLoop() {
		path = firstClient.Path() + ".users"
	}
	const (
		message = "gives a total load of 0, because qsim cliff ignores the events and the sweep"
		hint    = "set it to its steady-state value, in the file or with --set"
	)
	return append(diagnostics, point.NewDiagnostic(path, message, hint))
}

// validateTrigger reports an event that point does not have, or that never ends.
func validateTrigger(point *experiment.Point, name string) diag.Diagnostics {
	event := findEvent(point, name)
	if event == nil {
		eventNames := point.Tree().At("event").Keys()
		hint := diag.Suggest(name, eventNames)
		if len(eventNames) == 0 {
			hint = "add [event." + name + "], or omit --event to use a load spike"
		}
		message := fmt.Sprintf("the variant %s has no such event", point.Variant)
		return diag.Diagnostics{{File: "--event", Path: name, Message: message, Hint: hint}}
	}
	if event.Until == policies.Never {
		const message = "is missing, but a trigger must end"
		return diag.Diagnostics{point.NewDiagnostic("event."+name+".for", message, `add for = "10s"`)}
	}
	return nil
}

// findEvent returns the event of point that has name in any letter case, or nil.
func findEvent(point *experiment.Point, name string) *experiment.Event {
	for i, event := range point.Events {
		if strings.EqualFold(event.Name, name) {
			return &point.Events[i]
		}
	}
	return nil
}

// Run calls [Find] for all variants concurrently, except for those that options.Store supplies. A variant that the
// store leaves to another shard has only its Point set. Run ignores options.Observers.
func (p *Plan) Run(ctx context.Context, options runner.Options) (*Results, error) {
	results := &Results{Plan: p, Cliffs: make([]*Cliff, len(p.Points))}
	pool := runner.NewPool(options)
	var progress func(increment float64)
	if options.Progress != nil {
		progress = func(increment float64) { options.Progress(increment / float64(len(p.Points))) }
	}
	group, ctx := errgroup.WithContext(ctx)
	for i, point := range p.Points {
		cliff := &Cliff{Point: point}
		results.Cliffs[i] = cliff
		computeCliff := func() error {
			found, err := Find(ctx, pool, point, p.Event, progress)
			if err != nil {
				return err
			}
			*cliff = *found
			return nil
		}
		key := runner.CacheKey{Index: i, Variant: point.Variant}
		group.Go(func() error { return runner.LoadOrCompute(options.Store, key, cliffJSON{Cliff: cliff}, computeCliff) })
	}
	return results, group.Wait()
}

// HasFailure reports whether the baseline collapses or backlogs or, if the plan excludes it, whether any variant does.
func (r *Results) HasFailure() bool {
	isFailure := func(c *Cliff) bool { return c.Behavior >= Backlogs }
	for _, cliff := range r.Cliffs {
		if cliff.Point.Variant == experiment.Baseline {
			return isFailure(cliff)
		}
	}
	return slices.ContainsFunc(r.Cliffs, isFailure)
}
