package policies

import (
	"cmp"
	"fmt"
	"math"
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/internal/deque"
)

// AutoscaleConfig sizes a service by the algorithm of Kubernetes' Horizontal Pod Autoscaler.
type AutoscaleConfig struct {
	Signal ScaleSignal `key:"signal"`
	// The signal's target is TargetDelay for QueueDelay, and the ratio Target for the other signals.
	TargetDelay time.Duration `key:"target" or:"Target" is:"required,positive" example:"0.6"`
	Target      float64
	// Min and Max bound the number of tasks.
	Min int `key:"min" is:"positive" default:"1" max:"1e6"`
	Max int `key:"max" is:"required,positive" max:"1e6" example:"100"`
	// Every is the interval between measurements.
	Every time.Duration `key:"every" is:"positive" default:"15s"`
	// Lag is the age of a measurement when the autoscaler acts on it.
	Lag time.Duration `key:"lag"`
	// Cooldown is the stabilization window: how long a recommendation prevents scaling below it.
	// Zero means 20 times Every.
	Cooldown time.Duration `key:"cooldown" is:"positive"`
}

// Validate reports a target of the wrong type for the signal, and bounds that contradict each other.
func (c *AutoscaleConfig) Validate(report diag.Reporter) {
	signalName := c.Signal.Choices()[c.Signal]
	switch {
	case c.Signal == QueueDelay && c.TargetDelay == 0:
		report("target", fmt.Sprintf("must be a duration for signal %q", signalName), `write one such as "50ms"`)
	case c.Signal != QueueDelay && (c.Target == 0 || c.Target > 1):
		report("target", fmt.Sprintf("must be a ratio up to 1 for signal %q", signalName), "write one such as 0.6")
	}
	if c.Max < c.Min {
		reportMaxBelowMin(report, c.Min, c.Max)
	}
}

// ScaleSignal is the metric that an autoscaler measures.
type ScaleSignal uint8

const (
	// Utilization is the fraction of workers that are busy.
	Utilization ScaleSignal = iota
	// CPU is the fraction of cores that are busy.
	CPU
	// QueueDelay is the queue delay in seconds.
	QueueDelay
)

// Choices lists the word for each ScaleSignal in an experiment file.
func (ScaleSignal) Choices() []string { return []string{"utilization", "cpu", "queue_delay"} }

// Autoscaler holds the recent recommendations for one service. The zero value is ready to use.
type Autoscaler struct {
	recommendations deque.Deque[recommendation] // in decreasing order of replicas, so the front is the maximum
}

type recommendation struct {
	time     time.Duration
	replicas int
}

// DesiredReplicas returns the number of tasks that a service with currentReplicas should have. signal is the mean over
// the readyReplicas tasks that were up. The others count as idle.
func (a *Autoscaler) DesiredReplicas(
	now time.Duration, config AutoscaleConfig, currentReplicas int, readyReplicas, signal float64,
) int {
	if a.recommendations.Len() == 0 {
		a.recommendations.Push(recommendation{time: now, replicas: currentReplicas})
	}
	usageRatio := signal / cmp.Or(config.Target, config.TargetDelay.Seconds())
	desired := recommendReplicas(currentReplicas, readyReplicas, usageRatio)
	for a.recommendations.Len() > 0 && a.recommendations.Back().replicas <= desired {
		a.recommendations.PopBack()
	}
	a.recommendations.Push(recommendation{time: now, replicas: desired})
	cooldown := cmp.Or(config.Cooldown, clampDuration(20*float64(config.Every)))
	for now-a.recommendations.Front().time >= cooldown {
		a.recommendations.PopFront()
	}
	desired = max(desired, min(currentReplicas, a.recommendations.Front().replicas))
	return min(max(desired, config.Min), config.Max)
}

// recommendReplicas scales by usageRatio unless it is within 10% of 1. One step adds at most 100%, or 4 tasks.
func recommendReplicas(currentReplicas int, readyReplicas, usageRatio float64) int {
	const tolerance, roundingTolerance = 0.1, 1e-9
	exceedsTolerance := math.Abs(usageRatio-1) > tolerance+roundingTolerance // false for NaN
	if readyReplicas <= 0 || !exceedsTolerance {
		return currentReplicas
	}
	requiredReplicas := float64(readyReplicas * usageRatio)
	if usageRatio > 1 && requiredReplicas <= float64(currentReplicas)*(1+tolerance) {
		return currentReplicas // The tasks that are not up yet will be enough.
	}
	maxReplicas := currentReplicas + max(4, currentReplicas)
	return int(min(math.Ceil(requiredReplicas-roundingTolerance), float64(maxReplicas)))
}
