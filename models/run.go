// Package models is the discrete-event simulator of clients that call services. [Run] takes a [spec.Spec] and a seed,
// and returns a [metrics.Result] that depends on nothing else. The simulator provides time, the content of the queues
// and the accounting; package policies makes every decision.
//
// A request consists of one or more attempts. An attempt that has a worker is a job. A caller is a client, or a call
// from one service to another. A task is one replica of a service. Start reading at request.go, which follows a request
// from start to finish.
//
// The subpackages are:
//   - spec, the description of a system;
//   - validate, its errors and unused settings;
//   - capacity, its analytic demand and capacity;
//   - workload, the arrivals, the schedule and the other random inputs;
//   - metrics, the measurements.
package models

import (
	"context"
	"errors"
	"time"

	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/sim"
)

// Options controls how a run is observed and limited. No option changes a measured value.
//
// A run that must wait for memory restarts from time 0, and so repeats its calls of OnProgress and ShouldStop.
type Options struct {
	// OnProgress, if not nil, is called with the simulated time every few milliseconds of wall-clock time.
	OnProgress func(now time.Duration)
	// MemoryBudget limits this run together with the others that share it.
	// If it is nil, the run has a budget of DefaultMemoryLimit to itself.
	MemoryBudget *MemoryBudget
	// ShouldStop, if not nil, is called after each step of the timeline, and ends the run by returning true.
	// The windows that are still open then have no rows. waitingCounts holds the number of attempts that wait for each
	// service, either in its queues or at its callers.
	ShouldStop func(timeline []metrics.Interval, waitingCounts []int) bool
}

// Run simulates one replication of runSpec, which must be valid. It returns a *LimitError if simulated time stops
// advancing or the run exceeds the memory limit, and the context's error if ctx is done.
func Run(ctx context.Context, runSpec *spec.Spec, seed sim.Seed, options Options) (*metrics.Result, error) {
	if options.MemoryBudget == nil {
		options.MemoryBudget = NewMemoryBudget(DefaultMemoryLimit, 1)
	}
	budget := options.MemoryBudget
	fixedBytes, largestItem := estimateFixedBytes(runSpec)
	if fixedBytes > budget.limitBytes {
		return nil, newFixedMemoryError(budget, fixedBytes, largestItem)
	}
	leaseBytes := fixedBytes + fixedBytes/8
	for {
		memory, err := budget.acquireLease(ctx, leaseBytes)
		if err != nil {
			return nil, err
		}
		monitor := watchdog{options: options, lease: memory, fixedBytes: fixedBytes}
		result, err := monitor.runSimulation(ctx, runSpec, seed)
		if !errors.Is(err, errMemoryContended) {
			return result, err
		}
		leaseBytes = 4 * monitor.usedBytes // Leave room to grow, so that restarts are few.
	}
}
