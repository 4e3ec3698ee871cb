package models

import (
	"sync"
	"time"

	"example.com/qsim/internal/slab"
	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/models/workload"
	"example.com/qsim/sim"
)

// simulator is the state of one run. An event refers to an entity by its index in one of the slices, or by its ID in
// one of the slabs.
type simulator struct {
	runSpec *spec.Spec
	seed    sim.Seed
	now     time.Duration

	callers []*caller // in the order of spec.System.Edges: the clients, then the calls
	// callerInstances starts with the instances of the clients, so the generator's instance indexes apply to it.
	callerInstances []*callerInstance
	services        []*service
	tasks           []*task
	queues          []*serverQueue

	attempts      slab.Slab[attempt]
	hedgeGroups   slab.Slab[hedgeGroup]
	messages      slab.Slab[message]
	locations     slab.Slab[attemptLocation]
	jobs          slab.Slab[job]
	fanOuts       slab.Slab[fanOut]
	childRequests slab.Slab[childRequest]
	probes        slab.Slab[probe]

	generator    *workload.Generator
	schedule     workload.Schedule
	groupMembers map[groupKey][]*task
	recorder     *metrics.Recorder
	shouldStop   func(timeline []metrics.Interval, waitingCounts []int) bool
	events       sim.EventQueue
}

// newSimulator returns a simulator whose first event applies the first phase of runSpec.
func newSimulator(runSpec *spec.Spec, seed sim.Seed) *simulator {
	s := acquireSimulator()
	s.runSpec = runSpec
	s.seed = seed
	s.schedule = workload.NewSchedule(runSpec)
	s.groupMembers = map[groupKey][]*task{}

	system := &runSpec.Phases[0].System
	var serviceStats []*metrics.ServiceStats
	for _, settings := range system.Services {
		svc := s.addService(settings)
		serviceStats = append(serviceStats, &svc.stats)
	}
	s.addCaches(system)
	var callerStats []*metrics.CallerStats
	for _, edge := range system.Edges() {
		c := s.addCaller(system, edge)
		callerStats = append(callerStats, &c.stats)
	}
	s.recorder = metrics.NewRecorder(runSpec, callerStats, serviceStats)
	s.generator = workload.NewGenerator(system.Clients, seed, workload.Events{
		Queue:         &s.events,
		Priority:      priorityArrival,
		ArrivalKind:   uint8(eventOpenLoopArrival),
		ThinkDoneKind: uint8(eventThinkDone),
	})
	s.scheduleEvent(0, eventScheduleStep, 0)
	return s
}

// simulatorPool saves each run from allocating the timing wheels of the event queue and the first pages of the slabs,
// which would be most of the cost of a short run.
var simulatorPool = sync.Pool{New: func() any { return new(simulator) }}

// acquireSimulator returns an empty simulator.
func acquireSimulator() *simulator { return simulatorPool.Get().(*simulator) }

// releaseSimulator empties s and returns it to the pool. s must not be used afterward.
func releaseSimulator(s *simulator) {
	*s = simulator{attempts: s.attempts.Reset(), jobs: s.jobs.Reset()}
	simulatorPool.Put(s)
}
