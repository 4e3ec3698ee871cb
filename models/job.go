package models

import (
	"time"

	"example.com/qsim/internal/slab"
	"example.com/qsim/models/metrics"
	"example.com/qsim/policies"
	"example.com/qsim/sim"
)

// job is an attempt that has a worker, either to be served or to be rejected at a cost.
type job struct {
	attemptID     slab.ID
	fanOutID      slab.ID // 0 until the job waits for calls
	taskIndex     uint32  // in simulator.tasks
	endpointIndex uint32
	indexInTask   uint32      // in task.jobIDs
	heapIndex     uint32      // in processorSharing.entries
	timer         sim.TimerID // for the end of its work, or for its next stage
	deadlineTimer sim.TimerID

	decision              policies.Decision // Start, StartDegraded, or StartBypass for a rejection
	isComputing           bool              // its own work has not ended, even if it is suspended
	isPausedBetweenStages bool
	coldFraction          float32 // of its work, that a warm task would not need

	arrivalTime, startTime, deadline time.Duration
	workEndTime                      time.Duration // when it began to wait for calls, or Never
	remainingWork                    time.Duration // valid while it is suspended
}

func (j *job) isDegraded() bool { return j.decision == policies.StartDegraded }

func (j *job) timing() metrics.JobTiming {
	return metrics.JobTiming{StartTime: j.startTime, WorkEndTime: j.workEndTime, ColdFraction: j.coldFraction}
}

// applyColdStart returns work multiplied by the task's current slowdown, and sets j.coldFraction.
// The task must have cold-start settings.
func (t *task) applyColdStart(now time.Duration, j *job, work time.Duration) time.Duration {
	cold := t.settings.Cold
	uptime := now - t.upSince
	if uptime >= cold.Duration {
		return work
	}
	remainingFraction := 1 - float64(uptime)/float64(cold.Duration)
	slowdown := 1 + float64(remainingFraction*(cold.Slowdown-1))
	j.coldFraction = float32(1 - 1/slowdown)
	return sim.DurationFromNanos(float64(work) * slowdown)
}

// releaseJob frees a job and its worker. isOverloaded tells the task's policies that the job missed its deadline,
// or that one of its calls met overload.
func (s *simulator) releaseJob(t *task, jobID slab.ID, j *job, isOverloaded bool) {
	if j.decision == policies.StartBypass {
		t.inboundQueue().BypassDone(s.now)
	} else {
		t.inboundQueue().Done(s.now, j.arrivalTime, j.startTime, isOverloaded)
	}
	if t.service.sharedQueue != nil {
		t.BypassDone(s.now) // See assignWorker.
	}
	s.events.Cancel(&j.deadlineTimer)

	lastIndex := len(t.jobIDs) - 1
	movedID := t.jobIDs[lastIndex]
	t.jobIDs[j.indexInTask] = movedID
	s.jobs.At(movedID).indexInTask = j.indexInTask
	t.jobIDs = t.jobIDs[:lastIndex]

	s.jobs.Free(jobID)
	t.service.stats.Busy.Add(s.now, -1)
	s.updateStalled(t)
}

// abortJob stops a job's work and calls, counts its time as wasted, and releases it.
// The caller must then respond to the job's attempt, or free it.
func (s *simulator) abortJob(t *task, jobID slab.ID, j *job) {
	if j.isComputing {
		s.stopComputing(t, j)
		t.computingCount--
	}
	s.events.Cancel(&j.timer)
	isPastDeadline := s.now >= j.deadline
	if j.fanOutID != 0 {
		outcome := policies.Errored
		if isPastDeadline {
			outcome = policies.TimedOut
		}
		s.cancelFanOut(j, outcome)
	}
	category := metrics.TimeFailed
	if j.decision == policies.StartBypass {
		category = metrics.TimeRejecting
	} else if isPastDeadline || s.attempts.At(j.attemptID).isAbandoned {
		category = metrics.TimeAbandoned
	}
	t.service.stats.RecordAborted(s.now, j.timing(), category)
	s.releaseJob(t, jobID, j, isPastDeadline)
}

// expireJob aborts a job at its deadline, and responds with a timeout.
func (s *simulator) expireJob(jobID slab.ID, j *job) {
	t := s.tasks[j.taskIndex]
	id := j.attemptID
	j.deadlineTimer = 0
	t.service.stats.RecordExpiry()
	s.abortJob(t, jobID, j)
	s.sendResponse(t.service, t.inboundQueue(), id, response{outcome: policies.TimedOut})
	s.dispatchToTask(t)
}
