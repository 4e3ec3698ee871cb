package models

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"example.com/qsim/internal/format"
	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/sim"
)

const (
	eventsPerLimitCheck = 1 << 14

	// A run is stuck if one instant has more events than maxEventsPerInstant, plus maxEventsPerEntity for each user and
	// each attempt.
	maxEventsPerInstant = 30_000_000
	maxEventsPerEntity  = 20
)

// LimitError reports a run that was stopped because simulated time did not advance, or because it exceeded the
// memory limit.
type LimitError struct {
	// Path is that of the client, service or setting that most likely caused the error.
	Path string
	// Message says what happened, and Hint how to avoid it.
	Message, Hint string
}

// Error formats e as "PATH: message; hint".
func (e *LimitError) Error() string { return fmt.Sprintf("%s: %s; %s", e.Path, e.Message, e.Hint) }

// errMemoryContended means that a run is within the limit, but must restart with a larger lease.
var errMemoryContended = errors.New("other runs hold the required memory")

// watchdog runs one simulation, and checks its limits between batches of events.
type watchdog struct {
	options    Options
	lease      *lease
	fixedBytes int64
	usedBytes  int64 // at the last check, including fixedBytes

	lastCheckTime     time.Duration // in simulated time
	instantEventCount int           // since a check first saw lastCheckTime
}

// runSimulation simulates runSpec until it ends or fails a check, and then releases w.lease.
func (w *watchdog) runSimulation(ctx context.Context, runSpec *spec.Spec, seed sim.Seed) (*metrics.Result, error) {
	defer w.lease.release()
	s := newSimulator(runSpec, seed)
	s.shouldStop = w.options.ShouldStop
	batchSize := computeBatchSize(runSpec)
	for {
		isDone := s.handleEvents(batchSize)
		if isDone {
			result := s.recorder.Result()
			releaseSimulator(s)
			return result, nil
		}
		if w.options.OnProgress != nil {
			w.options.OnProgress(s.now)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		if err := w.checkTimeAdvances(s, batchSize); err != nil {
			return nil, err
		}
		if err := w.checkMemory(s); err != nil {
			return nil, err
		}
	}
}

// computeBatchSize returns the number of events between checks. It is smaller if one event can start many requests.
func computeBatchSize(runSpec *spec.Spec) int {
	const requestsPerEvent = 4 // the fan-out that eventsPerLimitCheck allows for
	maxFanOut := 0
	for _, phase := range runSpec.Phases {
		for _, service := range phase.Services {
			for _, endpoint := range service.Endpoints() {
				requestCount := 0
				for _, call := range endpoint.Calls {
					requestCount += call.Count
				}
				maxFanOut = max(maxFanOut, requestCount)
			}
		}
	}
	divisor := max(1, maxFanOut/requestsPerEvent)
	return max(1, eventsPerLimitCheck/divisor)
}

// checkTimeAdvances detects the zero-delay loops that validation cannot rule out.
// eventCount is the number of events since the previous check.
func (w *watchdog) checkTimeAdvances(s *simulator, eventCount int) error {
	if s.now != w.lastCheckTime {
		w.lastCheckTime = s.now
		w.instantEventCount = 0
		return nil
	}
	w.instantEventCount += eventCount
	entityCount := s.generator.UserCount() + s.attempts.Len()
	if w.instantEventCount <= maxEventsPerInstant+maxEventsPerEntity*entityCount {
		return nil
	}
	busiest := slices.MaxFunc(s.callers, func(a, b *caller) int {
		return cmp.Compare(a.stats.RecentAttemptCount(), b.stats.RecentAttemptCount())
	})
	return &LimitError{
		Path:    busiest.path,
		Message: fmt.Sprintf("its requests loop with zero delay, so simulated time cannot advance past %v", s.now),
		Hint:    "set a think time or a backoff, or set a network delay on its target",
	}
}

// checkMemory extends the lease to the current estimate. It returns a *LimitError or errMemoryContended if it cannot.
func (w *watchdog) checkMemory(s *simulator) error {
	budget := w.lease.budget
	w.usedBytes = w.fixedBytes + s.estimateVariableBytes()
	if w.usedBytes > budget.limitBytes {
		return s.newMemoryLimitError(budget)
	}
	isCovered := w.lease.tryGrow(w.usedBytes)
	if !isCovered {
		return errMemoryContended
	}
	return nil
}

// newMemoryLimitError names the service with the most attempts, or else the caller with the most open requests,
// if it has more than twice as many.
func (s *simulator) newMemoryLimitError(budget *MemoryBudget) error {
	countAttempts := func(svc *service) float64 { return svc.stats.Waiting.Level() + svc.stats.Busy.Level() }
	svc := slices.MaxFunc(s.services, func(a, b *service) int { return cmp.Compare(countAttempts(a), countAttempts(b)) })
	c := slices.MaxFunc(s.callers, func(a, b *caller) int { return cmp.Compare(a.stats.OpenCount(), b.stats.OpenCount()) })
	waitingCount := int(svc.stats.Waiting.Level())
	busyCount := int(svc.stats.Busy.Level())

	var path, backlog, hint string
	switch {
	case c.stats.OpenCount() > 2*(waitingCount+busyCount):
		path = c.path
		backlog = format.Plural(c.stats.OpenCount(), "request") + " open"
		hint = "limit its retries"
	case waitingCount >= busyCount:
		path = svc.settings.Path()
		backlog = format.Plural(waitingCount, "attempt") + " waiting"
		hint = "set queue.limit"
	default:
		path = svc.settings.Path()
		backlog = format.Plural(busyCount, "attempt") + " in service"
		hint = "set fewer workers"
	}
	return &LimitError{
		Path: path,
		Message: fmt.Sprintf("has %s at %v of simulated time, which reaches the memory limit of %s",
			backlog, s.now.Round(time.Millisecond), budget),
		Hint: hint + ", lower the load, shorten the duration, or raise --max-memory",
	}
}

// newFixedMemoryError reports a run whose fixedBytes alone exceed budget.
func newFixedMemoryError(budget *MemoryBudget, fixedBytes int64, largestItem memoryItem) error {
	return &LimitError{
		Path: largestItem.path,
		Message: fmt.Sprintf("a run needs %s before it starts, over the memory limit of %s",
			humanize.Bytes(uint64(fixedBytes)), budget),
		Hint: "reduce the size of the model, or raise --max-memory",
	}
}
