package live

import (
	"context"
	"slices"
	"strconv"
	"sync"

	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
	"example.com/qsim/policies/httpguard"
)

// caller is a client or a call.
type caller struct {
	run           *replication
	index         int // in run.callers
	target        *service
	endpointIndex int               // in target
	instances     []*callerInstance // one for each instance of a client, or for each task that makes a call
}

// callerInstance is one process of a caller, with its own guard.
type callerInstance struct {
	client guardedClient

	mutex        sync.Mutex
	lastSnapshot httpguard.ClientSnapshot // as of the last call to takeResendCounts
}

// takeResendCounts returns the retries and the hedges that the guard has sent since the previous call.
// Only the guard knows which attempts those are.
func (i *callerInstance) takeResendCounts() (retryCount, hedgeCount int) {
	i.mutex.Lock()
	defer i.mutex.Unlock()
	previous := i.lastSnapshot
	i.lastSnapshot = i.client.Snapshot()
	return int(i.lastSnapshot.Retries - previous.Retries), int(i.lastSnapshot.Hedges - previous.Hedges)
}

// addCaller creates the caller of edge, which is at index in spec.System.Edges. The services must have started.
func (r *replication) addCaller(index int, edge spec.Edge) {
	phase := r.phase.Load()
	target := r.services[phase.ServiceIndex(edge.Target)]
	c := &caller{run: r, index: index, target: target, endpointIndex: target.currentSpec().EndpointIndex(edge.Route)}
	var instanceCount int
	if edge.Client != nil {
		instanceCount = edge.Client.Instances
	} else {
		instanceCount = edge.From.Tasks
		source := r.services[phase.ServiceIndex(edge.From.Name)]
		source.callersByEndpoint[edge.EndpointIndex] = append(source.callersByEndpoint[edge.EndpointIndex], c)
	}
	settings := c.buildSettings(edge)
	for range instanceCount {
		c.instances = append(c.instances, &callerInstance{client: r.config.Protocol.newClient(settings)})
	}
	r.callers = append(r.callers, c)
}

func (c *caller) buildSettings(edge spec.Edge) httpguard.ClientSettings {
	return httpguard.ClientSettings{
		CallerConfig: edge.CallerConfig,
		WaitTurn:     edge.Client != nil && edge.Client.IsClosedLoop(),
		Optional:     edge.Call != nil && edge.Call.Optional,
		Random:       c.run.driver.CallerRandom(c.index),
	}
}

// configureGuards applies the settings of edge to every instance.
func (c *caller) configureGuards(edge spec.Edge) error {
	settings := c.buildSettings(edge)
	for _, instance := range c.instances {
		if err := instance.client.Configure(settings); err != nil {
			return err
		}
	}
	return nil
}

// sendRequest sends one request from the instance at instanceIndex, and records its outcome and its latency.
func (c *caller) sendRequest(ctx context.Context, instanceIndex int) response {
	run := c.run
	run.monitor.openCount.Add(1)
	defer run.monitor.openCount.Add(-1)
	r := &request{caller: c, instance: c.instances[instanceIndex], id: run.lastRequestID.Add(1)}
	startTime := run.now()
	run.openRequestIDs.Store(r.id, struct{}{})
	run.driver.RecordRequestStart(c.index)

	result := r.instance.client.send(ctx, r)
	if result.Outcome != policies.Succeeded && ctx.Err() != nil {
		result.Outcome = policies.TimedOut
	}
	run.openRequestIDs.Delete(r.id)
	run.driver.RecordRequestEnd(c.index, result.Outcome, result.isDegraded, run.now()-startTime)
	return result
}

// request is the state of one request below its guard. It selects a task for each attempt, as a load balancer does.
type request struct {
	caller   *caller
	instance *callerInstance
	id       uint64 // counts from 1

	mutex             sync.Mutex
	activeTaskIndexes []int // the task of each attempt in flight, which a hedge avoids
}

// formatOrigin returns the values of callerIndexHeader and requestIDHeader.
func (r *request) formatOrigin() (callerIndex, requestID string) {
	return strconv.Itoa(r.caller.index), strconv.FormatUint(r.id, 10)
}

// startAttempt records an attempt and selects its task. Call finishAttempt with that task when the attempt ends.
func (r *request) startAttempt() *task {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	c := r.caller
	hasActiveAttempt := func(taskIndex int) bool { return slices.Contains(r.activeTaskIndexes, taskIndex) }
	taskIndex := c.run.driver.RouteAttempt(c.index, hasActiveAttempt)
	r.activeTaskIndexes = append(r.activeTaskIndexes, taskIndex)
	retryCount, hedgeCount := r.instance.takeResendCounts()
	c.run.driver.RecordResends(c.index, retryCount, hedgeCount)
	return c.target.tasks[taskIndex]
}

func (r *request) finishAttempt(t *task) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	i := slices.Index(r.activeTaskIndexes, t.index)
	r.activeTaskIndexes = slices.Delete(r.activeTaskIndexes, i, i+1)
}

// recordConnectionError reports err as a failure of the host, unless the run has ended and closed its connections.
func (r *request) recordConnectionError(err error) {
	if run := r.caller.run; run.ctx.Err() == nil {
		run.monitor.recordFailure(err.Error())
	}
}
