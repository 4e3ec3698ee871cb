package cliff

import (
	"cmp"
	"fmt"
	"math"

	"example.com/qsim/models/capacity"
	"example.com/qsim/study/experiment"
)

// derivePoint returns the variant at a constant load, with no window, no warmup and no event except the trigger.
// services is the analytic estimate at load. If t is nil, the point has no trigger and lasts one horizon.
func (r *loadRunner) derivePoint(load float64, services []capacity.ServiceLoad, t *trigger) (*experiment.Point, error) {
	overrides := []experiment.Override{
		experiment.Remove("window"),
		experiment.Remove("warmup"),
		experiment.Set("load", r.toMultiplier(load)),
		experiment.Set("resolution", r.stepDuration),
	}
	for _, client := range r.point.Clients {
		if client.Arrivals.Trace != nil { // The run can be longer than the trace.
			overrides = append(overrides, experiment.Set(client.Path()+".arrivals.repeat", true))
		}
	}
	for _, service := range services {
		if taskCount := estimateSteadyTaskCount(service); taskCount > service.Tasks {
			overrides = append(overrides, experiment.Set(service.Path()+".tasks", taskCount))
		}
	}

	stepCount := horizonStepCount
	if t != nil {
		stepCount = t.endStep + (1+maxExtraHorizonCount)*horizonStepCount
	}
	overrides = append(overrides, experiment.Set("duration", r.toDuration(stepCount)))
	switch {
	case t == nil:
		overrides = append(overrides, experiment.Remove("event"))
	case r.triggerEvent == nil:
		overrides = append(overrides, r.listSpikeOverrides(t)...)
	default:
		overrides = append(overrides, r.listEventOverrides(load)...)
	}

	point, err := r.point.With(overrides...)
	if err != nil {
		return nil, err
	}
	point.Variant = fmt.Sprintf("%s, load = %.4g", r.point.Variant, r.toMultiplier(load))
	return point, nil
}

// listSpikeOverrides replaces the events of the point with the load spike of t, which lasts a quarter of a horizon.
func (r *loadRunner) listSpikeOverrides(t *trigger) []experiment.Override {
	return []experiment.Override{
		experiment.Remove("event"),
		experiment.Set("event.trigger.at", r.toDuration(t.endStep-quarterStepCount)),
		experiment.Set("event.trigger.for", r.toDuration(quarterStepCount)),
		experiment.Set("event.trigger.set.load", r.toMultiplier(t.spikeLoad)),
	}
}

// listEventOverrides removes every event except triggerEvent. If that event sets "load", and load exceeds
// configuredLoad, it scales the event's value in proportion, so that a spike does not become a dip.
func (r *loadRunner) listEventOverrides(load float64) (overrides []experiment.Override) {
	for _, event := range r.point.Events {
		if event.Name != r.triggerEvent.Name {
			overrides = append(overrides, experiment.Remove("event."+event.Name))
		}
	}
	path := "event." + r.triggerEvent.Name + ".set.load"
	if eventMultiplier, setsLoad := r.point.Tree().At(path).Number(); setsLoad && load > r.configuredLoad {
		overrides = append(overrides, experiment.Set(path, eventMultiplier*load/r.configuredLoad))
	}
	return overrides
}

// estimateSteadyTaskCount returns the number of tasks to which the autoscaler of service converges under its demand,
// or the configured number if it has none. A run that starts with fewer tasks does not start healthy.
func estimateSteadyTaskCount(service capacity.ServiceLoad) int {
	const defaultTargetUtilization = 0.8 // An autoscaler that tracks the queue has no target utilization.
	if service.Autoscale == nil || service.Tasks == 0 {
		return service.Tasks
	}
	targetUtilization := cmp.Or(service.Autoscale.Target, defaultTargetUtilization)
	desiredCount := math.Ceil(float64(service.Tasks) * service.Utilization() / targetUtilization)
	return int(min(desiredCount, float64(service.Autoscale.Max)))
}
