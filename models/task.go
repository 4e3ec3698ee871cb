package models

import (
	"time"

	"example.com/qsim/internal/slab"
	"example.com/qsim/models/spec"
	"example.com/qsim/models/workload"
	"example.com/qsim/policies"
	"example.com/qsim/sim"
)

// task is one replica of a service. It is either up, or down and possibly restarting.
// A task that is removed receives no more attempts, but finishes those that it has.
type task struct {
	// The fields that every attempt reads come first, here and in serverQueue, so that they share cache lines.
	profile         *workload.WorkProfile
	jobIDs          []slab.ID
	computingCount  int
	stalledWorkers  float64 // the task's contribution to the Stalled gauge
	drainingWorkers int     // busy workers above the configured number, which disappear when their jobs end
	index           uint32  // in simulator.tasks
	sharesCores     bool    // the jobs run on cpu, because they can outnumber the cores
	isSuspended     bool
	serverQueue

	indexInService int
	cpu            processorSharing

	isUp, isRemoved       bool
	setPosition           int // 1 + its index in service.available, or 0 if it is not available
	upSince               time.Duration
	killCount, pauseCount int // the faults in progress
	restartTimer          sim.TimerID
	oomTimer              sim.TimerID // an out-of-memory crash that is due in this instant
	crashLoop             policies.CrashLoop
	crashBackoffUntil     time.Duration

	// The task's contributions to the gauges Workers, Down and Cores.
	countedWorkers, countedDownWorkers int
	countedCores                       float64

	probeTimer               sim.TimerID
	consecutiveProbeFailures int
}

// initialUpSince is the start time of the tasks that exist at time 0. It makes them warm and past their slow start.
const initialUpSince = -sim.MaxDuration

// addTask appends a task to svc.tasks. The task is down and removed until resizeService starts it.
func (s *simulator) addTask(svc *service) {
	t := &task{
		index:          uint32(len(s.tasks)),
		indexInService: len(svc.tasks),
		isRemoved:      true,
		killCount:      svc.killCount,
		pauseCount:     svc.pauseCount,
	}
	s.initQueue(&t.serverQueue, svc, t)
	t.SetPaused(t.pauseCount > 0)
	svc.tasks = append(svc.tasks, t)
	s.tasks = append(s.tasks, t)
	for _, c := range svc.calls {
		s.addCallerInstance(c.caller)
	}
	s.configureTask(t, svc.settings, svc.profile)
}

// configureTask applies settings, whose work is profile. Jobs in progress keep their remaining work.
func (s *simulator) configureTask(t *task, settings *spec.Service, profile *workload.WorkProfile) {
	previous := t.settings
	if previous == settings {
		return
	}
	changesCPU := previous == nil || previous.Cores != settings.Cores ||
		(settings.Cores > 0 && previous.Workers != settings.Workers)
	if changesCPU {
		s.suspendJobs(t)
	}
	s.configureQueue(&t.serverQueue, settings)
	t.profile = profile
	if changesCPU && t.pauseCount == 0 {
		s.resumeJobs(t)
	}
	s.configureProbes(t)
	s.updateWorkerGauges(t)
	s.dispatchToTask(t)
	if settings.Crash.MaxInFlight > 0 {
		s.checkTaskMemory(t)
	}
}

func (s *simulator) markTaskUp(t *task, upSince time.Duration) {
	t.isUp = true
	t.isRemoved = false
	t.upSince = upSince
	t.restartTimer = 0
	t.service.stats.TasksUp.Add(s.now, 1)
	s.updateWorkerGauges(t)
	t.updateAvailability()
	s.dispatchToTask(t)
}

// markTaskDown makes t unavailable, and cancels its restart and its probes. It does not affect the attempts at t.
func (s *simulator) markTaskDown(t *task) {
	s.events.Cancel(&t.restartTimer)
	s.events.Cancel(&t.probeTimer)
	t.consecutiveProbeFailures = 0
	if t.isUp {
		t.isUp = false
		t.service.stats.TasksUp.Add(s.now, -1)
		t.updateAvailability()
	}
}

// scheduleRestart starts t after its crash backoff and its restart time, unless it is killed or removed.
func (s *simulator) scheduleRestart(t *task) {
	if t.killCount == 0 && !t.isRemoved {
		at := max(s.now, t.crashBackoffUntil) + t.service.restartTime.Sample()
		t.restartTimer = s.scheduleEvent(at, eventRestartDone, t.index)
	}
}

func (s *simulator) finishRestart(t *task) {
	s.markTaskUp(t, s.now)
	if settings := t.settings.Crash.Probe; settings != nil {
		t.probeTimer = s.scheduleEvent(s.now+settings.Every, eventProbeTimer, t.index)
	}
}

// checkTaskMemory schedules a crash if t holds more than MaxInFlight attempts, which must be positive.
// The crash is a separate event, so that a task never goes down in the middle of a step of a request.
func (s *simulator) checkTaskMemory(t *task) {
	inFlight := t.ResidentCount()
	if t.service.sharedQueue != nil {
		inFlight = t.BusyWorkers()
	}
	if inFlight > t.settings.Crash.MaxInFlight && t.oomTimer == 0 {
		t.oomTimer = s.scheduleEvent(s.now, eventOutOfMemory, t.index)
	}
}

// crashTask fails every attempt at t, discards its policy state and its cache entries, and schedules its restart.
func (s *simulator) crashTask(t *task) {
	svc := t.service
	if t.isUp {
		svc.stats.RecordCrash()
		if backoff := t.settings.Crash.Backoff; backoff != nil {
			t.crashBackoffUntil = s.now + t.crashLoop.Delay(*backoff, s.now-t.upSince)
		}
		for _, e := range svc.endpoints {
			if e.cache != nil {
				e.cache.deleteShard(t.indexInService, svc.taskCount)
			}
		}
	}
	s.events.Cancel(&t.oomTimer)
	s.markTaskDown(t)
	s.failAllAttempts(t)
	for _, c := range svc.calls {
		c.caller.instances[t.indexInService].resetPolicies()
	}
	s.updateWorkerGauges(t)
	s.scheduleRestart(t)
}

// failAllAttempts responds with an error to the jobs of t and to the attempts in its own queue, and resets that queue.
func (s *simulator) failAllAttempts(t *task) {
	failAttempt := func(id slab.ID) { s.sendResponse(t.service, nil, id, response{outcome: policies.Errored}) }
	for len(t.jobIDs) > 0 {
		jobID := t.jobIDs[len(t.jobIDs)-1]
		j := s.jobs.At(jobID)
		id := j.attemptID
		s.abortJob(t, jobID, j)
		failAttempt(id)
	}
	t.Reset(s.now, func(id slab.ID, state policies.Decision) {
		switch state {
		case policies.ProbePassed:
			s.freeProbe(id)
		case policies.StartBypass:
			failAttempt(id)
		default:
			t.service.stats.Waiting.Add(s.now, -1)
			failAttempt(id)
		}
	})
}

// updateWorkerGauges updates the contributions of t to the gauges Workers, Cores and Down.
// A worker that has been removed counts for as long as it is busy, so that utilization never exceeds 1.
func (s *simulator) updateWorkerGauges(t *task) {
	var configuredWorkers, downWorkers int
	if t.isUp {
		configuredWorkers = t.settings.Workers
	} else if !t.isRemoved {
		downWorkers = t.settings.Workers
	}
	workers := max(configuredWorkers, len(t.jobIDs))
	cores := float64(workers)
	if t.settings.Cores > 0 && workers > 0 {
		cores = t.settings.Cores
	}

	svc := t.service
	svc.stats.Down.Add(s.now, float64(downWorkers-t.countedDownWorkers))
	svc.stats.Workers.Add(s.now, float64(workers-t.countedWorkers))
	svc.stats.Cores.Add(s.now, cores-t.countedCores)
	t.countedDownWorkers = downWorkers
	t.countedWorkers = workers
	t.countedCores = cores
	t.drainingWorkers = workers - configuredWorkers
	if svc.stats.Workers.Level() == 0 {
		svc.stats.Cores.Set(s.now, 0) // Discard the rounding error of fractional cores.
	}
	s.updateSharedWorkers(svc)
}

// updateSharedWorkers gives the shared queue of svc, if it has one, the workers of all its tasks.
func (s *simulator) updateSharedWorkers(svc *service) {
	if svc.sharedQueue != nil {
		svc.sharedQueue.SetWorkers(s.now, int(svc.stats.Workers.Level()))
	}
}
