package models

import (
	"time"

	"example.com/qsim/internal/slab"
	"example.com/qsim/policies"
	"example.com/qsim/sim"
)

type eventKind uint8

// The kinds are grouped by priority. Each comment says what the event's TargetID refers to.
const (
	eventScheduleStep     eventKind = iota // nothing
	eventOutOfMemory                       // task
	eventAutoscalerSample                  // service
	eventAutoscalerResize                  // service

	eventAttemptTimeout // attempt
	eventProbeTimeout   // probe

	eventWorkDone        // job
	eventSharedWorkDone  // task
	eventFanOutDone      // job
	eventJobDeadline     // job
	eventQueueTimeout    // server queue
	eventResponseArrival // message
	eventCancelArrival   // attempt
	eventRestartDone     // task

	eventOpenLoopArrival // client
	eventThinkDone       // user
	eventBackoffDone     // attempt
	eventThrottleReady   // caller instance
	eventPoolAvailable   // caller instance
	eventHedgeTimer      // attempt
	eventStageStart      // job
	eventAttemptArrival  // message
	eventProbeTimer      // task

	eventKindCount
)

// The events of one instant are handled in this order, and those of equal priority in the order of scheduling.
const (
	priorityControl sim.Priority = iota
	priorityTimeout
	priorityCompletion
	priorityArrival
)

func (k eventKind) priority() sim.Priority {
	switch {
	case k >= eventOpenLoopArrival:
		return priorityArrival
	case k >= eventWorkDone:
		return priorityCompletion
	case k >= eventAttemptTimeout:
		return priorityTimeout
	default:
		return priorityControl
	}
}

// priorityByKind tabulates eventKind.priority, which keeps scheduleEvent small enough to be inlined.
var priorityByKind = func() (priorities [eventKindCount]sim.Priority) {
	for kind := range eventKindCount {
		priorities[kind] = kind.priority()
	}
	return priorities
}()

func (s *simulator) scheduleEvent(at time.Duration, kind eventKind, targetID uint32) sim.TimerID {
	return s.events.Schedule(at, priorityByKind[kind], sim.Event{Kind: uint8(kind), TargetID: targetID})
}

// handleEvents handles at most maxCount events, and reports whether the run has ended.
//
// A timer that has fired is no longer valid, so each handler first clears the field that holds it.
func (s *simulator) handleEvents(maxCount int) (isDone bool) {
	for range maxCount {
		event := s.events.Pop()
		s.now = s.events.Now()
		index := event.TargetID
		id := slab.ID(event.TargetID)
		switch eventKind(event.Kind) {
		case eventScheduleStep:
			nextBoundary, isDone := s.closeIntervals()
			if isDone {
				return true
			}
			s.applyScheduledChanges(nextBoundary)
		case eventOutOfMemory:
			s.tasks[index].oomTimer = 0
			s.crashTask(s.tasks[index])
		case eventAutoscalerSample:
			s.sampleAutoscaler(s.services[index])
		case eventAutoscalerResize:
			s.applyAutoscalerSample(s.services[index])
		case eventAttemptTimeout:
			s.timeOutAttempt(id)
		case eventProbeTimeout:
			s.failProbe(s.probes.At(id))
		case eventWorkDone:
			s.finishWork(id, s.jobs.At(id))
		case eventSharedWorkDone:
			s.finishSharedWork(s.tasks[index])
		case eventFanOutDone, eventStageStart:
			s.startNextStage(id, s.jobs.At(id))
		case eventJobDeadline:
			s.expireJob(id, s.jobs.At(id))
		case eventQueueTimeout:
			s.queues[index].timeoutTimer = 0
			s.dispatchQueue(s.queues[index])
		case eventResponseArrival:
			s.receiveResponseMessage(id)
		case eventCancelArrival:
			s.cancelHedgedAttempt(id, s.attempts.At(id))
		case eventRestartDone:
			s.finishRestart(s.tasks[index])
		case eventOpenLoopArrival:
			instanceIndex := s.generator.HandleArrival(s.now, index)
			s.startRequest(s.callerInstances[instanceIndex], 0, policies.Default)
		case eventThinkDone:
			instanceIndex := s.generator.HandleThinkDone(index)
			s.startRequest(s.callerInstances[instanceIndex], index, policies.Default)
		case eventBackoffDone:
			a := s.attempts.At(id)
			a.timer = 0
			s.admitAttempt(s.instanceOf(a), id, a)
		case eventThrottleReady:
			s.drainThrottleQueue(s.callerInstances[index])
		case eventPoolAvailable:
			s.drainPoolQueue(s.callerInstances[index])
		case eventHedgeTimer:
			s.hedgeAttempt(id, s.attempts.At(id))
		case eventAttemptArrival:
			s.receiveAttemptMessage(id)
		case eventProbeTimer:
			s.sendProbe(s.tasks[index])
		}
	}
	return false
}
