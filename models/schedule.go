package models

import (
	"time"

	"example.com/qsim/models/spec"
)

// closeIntervals ends the steps and windows that end now. It returns the next such time, and whether the run has
// ended. It must precede applyScheduledChanges, because an interval includes its start.
func (s *simulator) closeIntervals() (nextBoundary time.Duration, isDone bool) {
	result := s.recorder.Result()
	previousStepCount := len(result.Timeline)
	nextBoundary = s.recorder.CloseIntervals(s.now)
	if s.shouldStop != nil && len(result.Timeline) > previousStepCount {
		isDone = s.shouldStop(result.Timeline, s.countWaitingAttempts())
	}
	return nextBoundary, isDone || s.now >= s.runSpec.Duration
}

// countWaitingAttempts returns the number of attempts that wait for each service, in its queues or at its callers.
func (s *simulator) countWaitingAttempts() []int {
	counts := make([]int, len(s.services))
	for i, svc := range s.services {
		counts[i] = int(svc.stats.Waiting.Level())
	}
	for _, instance := range s.callerInstances {
		counts[instance.target.service.index] += instance.throttleQueue.Len() + instance.poolQueue.Len()
	}
	return counts
}

// applyScheduledChanges applies the phases and then the fault transitions that are due. It schedules the next
// eventScheduleStep for the next change, or for nextBoundary if that is earlier.
func (s *simulator) applyScheduledChanges(nextBoundary time.Duration) {
	phases := s.schedule.TakeDuePhases(s.now)
	for i := range phases {
		s.applyPhase(&phases[i])
	}
	for _, transition := range s.schedule.TakeDueFaults(s.now) {
		s.applyFault(transition)
	}
	s.scheduleEvent(s.schedule.NextTime(nextBoundary), eventScheduleStep, 0)
}

func (s *simulator) applyPhase(phase *spec.Phase) {
	for i, client := range phase.Clients {
		s.configureCaller(s.callers[i], &client.Caller)
		s.generator.ConfigureClient(s.now, i, client, phase.Load)
	}
	for _, svc := range s.services {
		s.configureService(svc, phase)
	}
}
