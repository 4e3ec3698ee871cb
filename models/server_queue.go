package models

import (
	"example.com/qsim/internal/slab"
	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
	"example.com/qsim/sim"
)

// serverQueue is a queue of attempts, with the server policies that guard it. Every task has one.
// If the service has a shared queue, a task's own queue only holds its probes and counts its workers.
type serverQueue struct {
	service  *service
	task     *task // nil for a shared queue
	settings *spec.Service
	// needsDispatchOnArrival is true if an arrival can leave something to dequeue, at once or at a queue timeout.
	// It stays true after a change of settings, because the queue may still hold such entries.
	needsDispatchOnArrival bool
	timeoutTimer           sim.TimerID
	index                  uint32 // in simulator.queues
	policies.Server[slab.ID]
}

// initQueue initializes the zero value at q as a queue of t, or as the shared queue of svc if t is nil.
func (s *simulator) initQueue(q *serverQueue, svc *service, t *task) {
	q.service = svc
	q.task = t
	q.index = uint32(len(s.queues))
	q.Init(policies.ServerConfig{}, svc.streams.Policies)
	s.queues = append(s.queues, q)
}

func (s *simulator) configureQueue(q *serverQueue, settings *spec.Service) {
	config := settings.Config()
	if q.task != nil && q.service.sharedQueue != nil {
		config = policies.ServerConfig{Workers: settings.Workers}
	}
	q.Configure(s.now, config)
	q.settings = settings
	if settings.RejectCost > 0 || config.Queue.CoDel != nil {
		q.needsDispatchOnArrival = true
	}
}

// inboundQueue returns the queue in which the attempts of t wait.
func (t *task) inboundQueue() *serverQueue {
	if shared := t.service.sharedQueue; shared != nil {
		return shared
	}
	return &t.serverQueue
}

// selectQueue returns the shared queue of svc, or else the queue of an available task, or else nil.
func (s *simulator) selectQueue(svc *service, id slab.ID, a *attempt) *serverQueue {
	tasks := svc.available.tasks
	switch {
	case svc.sharedQueue != nil || len(tasks) == 0:
		return svc.sharedQueue
	case len(tasks) == 1:
		return &tasks[0].serverQueue
	default:
		return &s.pickTask(svc, id, a).serverQueue
	}
}

// pickTask asks the balancer for one of the available tasks. There must be at least one.
func (s *simulator) pickTask(svc *service, id slab.ID, a *attempt) *task {
	tasks := svc.available.tasks
	if a.isHedged && !a.isAbandoned && len(tasks) > 1 {
		return s.pickTaskForHedge(svc, id, a)
	}
	return tasks[svc.balancer.Pick(len(tasks))]
}

// assignWorker picks a task for an attempt that the shared queue has started, and takes one of its workers.
// The attempt bypasses the task's own queue.
func (s *simulator) assignWorker(svc *service, id slab.ID, a *attempt) *task {
	t := s.pickTask(svc, id, a)
	t.EnqueueBypass(id)
	t.Dequeue(s.now)
	if t.settings.Crash.MaxInFlight > 0 {
		s.checkTaskMemory(t)
	}
	t.updateAvailability()
	return t
}

// updateAvailability adds t to the tasks that the balancer can pick, or removes it. With a shared queue, a task needs
// a free worker to be available, and the queue is paused while no task is.
func (t *task) updateAvailability() {
	svc := t.service
	if t.isUp && (svc.sharedQueue == nil || t.HasFreeWorker()) {
		svc.available.add(t)
	} else {
		svc.available.remove(t)
	}
	if svc.sharedQueue != nil {
		svc.sharedQueue.SetPaused(len(svc.available.tasks) == 0)
	}
}

// dispatchToTask gives the free workers of t to waiting attempts, from its own queue and then from the shared one.
func (s *simulator) dispatchToTask(t *task) {
	s.dispatchQueue(&t.serverQueue)
	if t.drainingWorkers > 0 {
		s.updateWorkerGauges(t)
	}
	if shared := t.service.sharedQueue; shared != nil {
		t.updateAvailability()
		s.dispatchQueue(shared)
	}
}

func (s *simulator) dispatchAfterArrival(q *serverQueue) {
	if q.needsDispatchOnArrival {
		s.dispatchQueue(q)
	}
}

// scheduleQueueTimeout moves q.timeoutTimer earlier if NextQueueTimeout precedes it. It never moves the timer later:
// a spurious wakeup is cheaper than rescheduling on every dequeue.
func (s *simulator) scheduleQueueTimeout(q *serverQueue) {
	at := q.NextQueueTimeout()
	if at == policies.Never {
		return
	}
	if q.timeoutTimer == 0 || at < s.events.ScheduledTime(q.timeoutTimer) {
		s.events.Cancel(&q.timeoutTimer)
		q.timeoutTimer = s.scheduleEvent(at, eventQueueTimeout, q.index)
	}
}

// taskSet is an unordered set with constant-time insertion and removal. A task can be in only one set.
type taskSet struct{ tasks []*task }

func (s *taskSet) add(t *task) {
	if t.setPosition == 0 {
		s.tasks = append(s.tasks, t)
		t.setPosition = len(s.tasks)
	}
}

func (s *taskSet) remove(t *task) {
	if t.setPosition == 0 {
		return
	}
	lastIndex := len(s.tasks) - 1
	moved := s.tasks[lastIndex]
	s.tasks[t.setPosition-1] = moved
	moved.setPosition = t.setPosition
	s.tasks = s.tasks[:lastIndex]
	t.setPosition = 0
}
