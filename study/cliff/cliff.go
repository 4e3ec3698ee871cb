// Package cliff finds the load at which a system collapses, and the lower load at which it recovers.
//
// For each variant, a collapse search first raises the load on a healthy system. A recovery search then applies a
// trigger, which is a load spike or an event of the experiment, and lowers the load that follows it. Each search
// chooses its next loads from all of its runs so far, so the result does not depend on the number of processors.
// docs/cliff.md defines the terms.
package cliff

import (
	"slices"
	"time"

	"example.com/qsim/study/experiment"
	"example.com/qsim/study/outage"
)

// Behavior is the response of a system to overload. A greater value is worse.
type Behavior uint8

const (
	// Graceful means that goodput stays within 10% of its peak, from the peak load to the end of the tested range.
	Graceful Behavior = iota
	// Degrades means that goodput falls by more than that, without a collapse or a backlog.
	Degrades
	// Backlogs means that the number of unfinished requests keeps growing at the highest load.
	Backlogs
	// Collapses means that, at some load, goodput is less than half of both the offered load and the peak goodput.
	Collapses
)

var behaviorNames = []string{Graceful: "graceful", Degrades: "degrades", Backlogs: "backlogs", Collapses: "collapses"}

// String returns the verdict as it appears in cliff.csv.
func (b Behavior) String() string { return behaviorNames[b] }

// LoadUnit is the unit of every load in a [Cliff].
type LoadUnit uint8

const (
	// RequestsPerSecond is the total rate of the clients. It is used if all of them are open-loop.
	RequestsPerSecond LoadUnit = iota
	// Users is the total number of users. It is used if all clients are closed-loop.
	Users
	// LoadMultiplier is the value of the top-level setting "load". It is used if there are clients of both kinds.
	LoadMultiplier
)

// Cliff describes how one variant behaves as its load rises, and as the load falls after a trigger.
type Cliff struct {
	Point *experiment.Point
	Unit  LoadUnit
	// ConfiguredLoad is the load that the settings of Point give.
	ConfiguredLoad float64
	// Horizon is the simulated time that each run had to collapse, or to recover.
	Horizon time.Duration
	// ScopeResult is the worst element of Scopes.
	*ScopeResult
	// Scopes has the total over all clients and then, if there are several, each client of the highest criticality.
	Scopes []*ScopeResult
	// Recovery is the highest load at which the system recovers after the trigger. It is nil if no trigger was
	// applied, and its Value is 0 if the system recovered at no tested load.
	Recovery *Threshold
	// Falling has the goodput after the trigger, in increasing order of load.
	Falling []Trial
	// Outage describes a collapsed or backlogged run. It is nil if there was none.
	Outage *outage.Outage
	// RunCount is the number of runs that the two searches simulated.
	RunCount int
}

// ScopeResult is the result of the collapse search for one client, or for the total over all clients.
type ScopeResult struct {
	Scope    string
	Behavior Behavior
	// PeakGoodput is the highest median goodput at any load, in requests per second.
	PeakGoodput float64
	// PeakLoad is the lowest load whose goodput is within 2% of PeakGoodput.
	PeakLoad float64
	// Collapse is the lowest load at which the scope collapses. It is nil unless Behavior is Collapses, and its Low
	// is 0 if the scope was healthy at no tested load.
	Collapse *Threshold
	// Rising has the goodput from a healthy start, in increasing order of load.
	Rising []Trial
}

// Threshold is a load, Value, at which the majority outcome of the replications changes. Low and High are the
// nearest loads below and above it beyond which all replications had the same outcome.
type Threshold struct{ Value, Low, High float64 }

// Trial summarizes the replications at one load.
type Trial struct {
	Load float64
	// OfferedRate is the analytic estimate of the scope's requests per second at Load.
	OfferedRate float64
	// The final goodput of each replication, in requests per second, is in exactly one of these. A draining
	// replication was still reducing its backlog when it ended, and counts as recovered.
	Healthy, Draining, Collapsed []float64
}

// MedianGoodput returns the median over all replications, in requests per second.
func (t Trial) MedianGoodput() float64 {
	return computeMedian(slices.Concat(t.Healthy, t.Draining, t.Collapsed))
}

// computeMedian sorts values, which must not be empty, and returns their median.
func computeMedian(values []float64) float64 {
	slices.Sort(values)
	return (values[(len(values)-1)/2] + values[len(values)/2]) / 2
}

// HasHysteresis reports whether there is a range of loads that the system sustains from a healthy start, but at which
// it does not recover after the trigger. The range must be wider than the disagreement between replications.
func (c *Cliff) HasHysteresis() bool {
	const (
		// The recovery load must be below this fraction of the highest load that was tested after the trigger.
		maxRecoveryToHighestRatio = 0.95
		// If the intervals of the thresholds overlap, it must also be below this fraction of the collapse load.
		maxRecoveryToCollapseRatio = 0.8
	)
	if c.Recovery == nil {
		return false
	}
	highestLoad := c.Falling[len(c.Falling)-1].Load
	isBelowCollapse := c.Collapse == nil ||
		c.Recovery.High <= c.Collapse.Low ||
		c.Recovery.Value < maxRecoveryToCollapseRatio*c.Collapse.Value
	return c.Recovery.Value < maxRecoveryToHighestRatio*highestLoad && isBelowCollapse
}
