package models

import (
	"time"

	"example.com/qsim/internal/slab"
	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
)

// call is a caller inside a service.
type call struct {
	caller   *caller
	settings *spec.Call
}

// fanOut is the state of the calls of one job. The calls run in stages, and the job keeps its worker throughout.
type fanOut struct {
	result        response // combines the child requests that have ended
	isOverloaded  bool     // a required call timed out, was rejected or was throttled
	cacheKey      uint32   // the key that missed, if the endpoint has a cache
	nextCallIndex int      // in endpoint.calls
	pendingCount  int
	firstChildID  slab.ID // heads the linked list of the current stage's child requests
}

// childRequest is one request of a fanOut.
type childRequest struct {
	jobID, nextID slab.ID
	attemptID     slab.ID // 0 after the request has ended
}

// isDone reports whether f has failed, or has started all of calls.
func (f *fanOut) isDone(calls []*call) bool {
	return f.nextCallIndex == len(calls) || f.result.outcome != policies.Succeeded
}

// childRequestOf returns the child request of an attempt that belongs to a call and is not hedged.
func (s *simulator) childRequestOf(a *attempt) *childRequest {
	return s.childRequests.At(slab.ID(a.ownerID))
}

// inheritedDeadline returns the deadline of the job that made a call with InheritDeadline, and otherwise Never.
func (s *simulator) inheritedDeadline(from *callerInstance, a *attempt) time.Duration {
	if from.call == nil || !from.call.settings.InheritDeadline {
		return policies.Never
	}
	return s.jobs.At(s.childRequestOf(a).jobID).deadline
}

// startFanOut blocks a job on its calls, and schedules the first stage for this instant.
func (s *simulator) startFanOut(t *task, jobID slab.ID, j *job, cacheKey uint32) {
	t.service.stats.Blocked.Add(s.now, 1)
	j.workEndTime = s.now
	var f *fanOut
	j.fanOutID, f = s.fanOuts.New()
	*f = fanOut{result: response{outcome: policies.Succeeded, degraded: j.isDegraded()}, cacheKey: cacheKey}
	s.updateStalled(t)
	j.timer = s.scheduleEvent(s.now, eventStageStart, uint32(jobID))
}

// startNextStage starts the requests of a job's next stage, or finishes the job if its fan-out is done.
// If the task is paused, resumeJobs repeats the event.
func (s *simulator) startNextStage(jobID slab.ID, j *job) {
	t := s.tasks[j.taskIndex]
	j.timer = 0
	j.isPausedBetweenStages = t.pauseCount > 0
	if j.isPausedBetweenStages {
		return
	}
	f := s.fanOuts.At(j.fanOutID)
	s.freeChildRequests(f)
	calls := t.service.endpoints[j.endpointIndex].calls
	if f.isDone(calls) {
		s.finishJob(t, jobID, j, f.result)
		return
	}
	f.pendingCount = 1 // The extra count keeps a request that ends synchronously from ending the stage.
	stage := calls[f.nextCallIndex].settings.Stage
	for ; f.nextCallIndex < len(calls) && calls[f.nextCallIndex].settings.Stage == stage; f.nextCallIndex++ {
		c := calls[f.nextCallIndex]
		if c.settings.Optional && j.isDegraded() {
			continue
		}
		for range c.settings.Count {
			childID, child := s.childRequests.New()
			*child = childRequest{jobID: jobID, nextID: f.firstChildID}
			f.firstChildID = childID
			f.pendingCount++
			s.startRequest(c.caller.instances[t.indexInService], uint32(childID), s.attempts.At(j.attemptID).criticality)
		}
	}
	s.decrementPending(jobID, j, f)
}

// finishChildRequest merges the result of one request of c into its fan-out.
func (s *simulator) finishChildRequest(c *call, child *childRequest, result response) {
	j := s.jobs.At(child.jobID)
	f := s.fanOuts.At(j.fanOutID)
	child.attemptID = 0
	failed := result.outcome != policies.Succeeded
	if failed && result.outcome != policies.Errored && !c.settings.Optional {
		f.isOverloaded = true
	}
	switch {
	case f.result.outcome != policies.Succeeded: // The first failure determines the result.
	case !failed || c.settings.Optional:
		f.result.degraded = f.result.degraded || result.degraded || failed
	case !c.settings.PassFailure:
		f.result = response{outcome: policies.Errored}
	case result.outcome == policies.Throttled: // The upstream caller sees a throttled call as a rejection.
		f.result = response{outcome: policies.Rejected}
	default:
		f.result = response{outcome: result.outcome, retryAfter: result.retryAfter}
	}
	s.decrementPending(child.jobID, j, f)
}

// decrementPending schedules startNextStage when the count reaches 0. The end of a fan-out has the priority of a
// completion, and the start of another stage that of an arrival.
func (s *simulator) decrementPending(jobID slab.ID, j *job, f *fanOut) {
	f.pendingCount--
	if f.pendingCount > 0 {
		return
	}
	kind := eventStageStart
	if f.isDone(s.tasks[j.taskIndex].service.endpoints[j.endpointIndex].calls) {
		kind = eventFanOutDone
	}
	j.timer = s.scheduleEvent(s.now, kind, uint32(jobID))
}

// finishFanOut frees a job's fan-out, and returns the job's final result. If e has a cache, a success that is not
// degraded is stored in it, and a stale entry can replace a failed call with a degraded success.
func (s *simulator) finishFanOut(e *endpoint, j *job, result response) response {
	f := s.fanOuts.At(j.fanOutID)
	switch {
	case e.cache == nil:
	case result.outcome == policies.Succeeded && !result.degraded:
		e.cache.storeEntry(s.now, f.cacheKey)
	case f.result.outcome != policies.Succeeded && e.cache.canServeStale(f.cacheKey):
		result = response{outcome: policies.Succeeded, degraded: true}
	}
	s.freeFanOut(j)
	return result
}

// cancelFanOut ends the open child requests of an aborted job with outcome. Their services are not notified.
func (s *simulator) cancelFanOut(j *job, outcome policies.Outcome) {
	f := s.fanOuts.At(j.fanOutID)
	f.pendingCount++ // The extra count keeps the last request from starting another stage.
	for childID := f.firstChildID; childID != 0; childID = s.childRequests.At(childID).nextID {
		child := s.childRequests.At(childID)
		if child.attemptID == 0 {
			continue
		}
		id, a := s.detachAttempt(child.attemptID, s.attempts.At(child.attemptID))
		from := s.instanceOf(a)
		if a.state != stateBackoff {
			s.observeAttempt(from, a, response{outcome: policies.Canceled})
		}
		s.finishRequest(from, id, a, response{outcome: outcome})
	}
	s.freeChildRequests(f)
	s.freeFanOut(j)
}

func (s *simulator) freeFanOut(j *job) {
	s.tasks[j.taskIndex].service.stats.Blocked.Add(s.now, -1)
	s.fanOuts.Free(j.fanOutID)
}

func (s *simulator) freeChildRequests(f *fanOut) {
	for f.firstChildID != 0 {
		childID := f.firstChildID
		f.firstChildID = s.childRequests.At(childID).nextID
		s.childRequests.Free(childID)
	}
}
