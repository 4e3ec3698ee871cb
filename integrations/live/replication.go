package live

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"example.com/qsim/integrations/live/internal/driver"
	"example.com/qsim/internal/ctxtime"
	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/sim"
)

// replication is the state of one live run.
type replication struct {
	config  Config
	ctx     context.Context // canceled when the run ends
	runSpec *spec.Spec
	seed    sim.Seed
	driver  *driver.Driver
	phase   atomic.Pointer[spec.Phase] // the current settings

	// With a load generator, the schedule starts at its first request, which then waits for the first phase.
	firstRequest, started latch
	startTime             time.Time

	services []*service // in the order of spec.System.Services
	callers  []*caller  // in the order of spec.System.Edges

	lastRequestID  atomic.Uint64
	openRequestIDs sync.Map // the set of requests that have not ended
	monitor        hostMonitor

	cleanups   []func()
	goroutines sync.WaitGroup
}

// runReplication runs runSpec, which must have passed validateSpec, for its whole duration. It returns
// a hostOverloadError if it aborts the run. Every server and goroutine has stopped when it returns.
func (c Config) runReplication(
	ctx context.Context, runSpec *spec.Spec, seed sim.Seed,
) (result *metrics.Result, lag schedulingLag, err error) {
	if c.network == nil {
		c.network = loopbackNetwork{}
	}
	runCtx, cancel := context.WithCancel(ctx)
	r := &replication{config: c, ctx: runCtx, runSpec: runSpec, seed: seed, firstRequest: newLatch(), started: newLatch()}
	r.driver = driver.New(runSpec, seed, r.now)
	r.phase.Store(&runSpec.Phases[0])
	defer func() {
		cancel()
		for _, cleanup := range r.cleanups {
			cleanup()
		}
		r.goroutines.Wait()
		lag = r.monitor.summarizeLag() // It is complete only after the last request has recorded its lag.
	}()

	if err := r.startSystem(); err != nil {
		return nil, lag, err
	}
	if c.LoadGenerator != nil {
		result, err = r.runWithLoadGenerator()
	} else {
		result, err = r.runSchedule()
	}
	return result, lag, errors.Join(err, ctx.Err())
}

// now returns the time since the start of the schedule.
func (r *replication) now() time.Duration { return time.Since(r.startTime) }

// startSystem starts the server of every task, and creates the guard of every caller instance.
func (r *replication) startSystem() error {
	system := &r.runSpec.Phases[0].System
	for i := range system.Services {
		if err := r.startService(i); err != nil {
			return err
		}
	}
	for i, edge := range system.Edges() {
		r.addCaller(i, edge)
	}
	return nil
}

// runSchedule executes each event of the driver at its time, until the last one gives the result. Each request runs
// in its own goroutine, so a slow response cannot delay the next arrival.
func (r *replication) runSchedule() (*metrics.Result, error) {
	r.startTime = time.Now()
	for {
		eventTime := r.driver.NextEventTime()
		completed := ctxtime.Sleep(r.ctx, eventTime-r.now())
		if !completed {
			return nil, nil // runReplication reports the error of the context.
		}
		if err := r.monitor.checkAbortLimits(r.now() - eventTime); err != nil {
			return nil, err
		}
		event := r.driver.TakeEvent()
		switch {
		case event.Result != nil:
			return event.Result, nil
		case event.Phase != nil:
			if err := r.applyPhase(event.Phase); err != nil {
				return nil, err
			}
			r.started.fire()
		case event.Request != nil && r.config.LoadGenerator == nil:
			r.goroutines.Go(func() { r.runUser(*event.Request, eventTime) })
		}
	}
}

// runUser sends the request that is due at scheduledTime. For a closed-loop client, it then alternates between
// thinking and sending until the user is disabled or the run ends.
func (r *replication) runUser(request driver.Request, scheduledTime time.Duration) {
	for {
		r.monitor.recordArrival(r.now() - scheduledTime)
		r.callers[request.CallerIndex].sendRequest(r.ctx, request.InstanceIndex)
		thinkTime, isClosedLoop := r.driver.SampleThinkTime(request)
		if !isClosedLoop {
			return
		}
		scheduledTime = r.now() + thinkTime
		completed := ctxtime.Sleep(r.ctx, thinkTime)
		if !completed {
			return
		}
		resumed := r.driver.ResumeUser(request)
		if !resumed {
			return
		}
	}
}

// applyPhase makes phase current, and reconfigures the guards whose settings differ from those of the previous phase.
func (r *replication) applyPhase(phase *spec.Phase) error {
	previous := r.phase.Swap(phase)
	for i, service := range phase.Services {
		if service == previous.Services[i] {
			continue
		}
		if err := r.services[i].configureGuards(); err != nil {
			return fmt.Errorf("configuring %s: %w", service.Path(), err)
		}
	}
	previousEdges := previous.Edges()
	for i, edge := range phase.Edges() {
		if edge.Caller == previousEdges[i].Caller {
			continue
		}
		if err := r.callers[i].configureGuards(edge); err != nil {
			return fmt.Errorf("configuring %s: %w", edge.Path, err)
		}
	}
	return nil
}

// awaitStart signals that a request has arrived, and blocks until the schedule has started or the run has ended.
func (r *replication) awaitStart() {
	r.firstRequest.fire()
	select {
	case <-r.started.fired:
	case <-r.ctx.Done():
	}
}

// latch is a one-time event. The first call to fire closes fired, and later calls do nothing.
type latch struct {
	fired <-chan struct{}
	fire  func()
}

func newLatch() latch {
	fired := make(chan struct{})
	return latch{fired: fired, fire: sync.OnceFunc(func() { close(fired) })}
}
