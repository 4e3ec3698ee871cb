package models

import (
	"cmp"
	"slices"
	"time"

	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/models/workload"
	"example.com/qsim/policies"
)

// service is a fleet of tasks behind a load balancer.
type service struct {
	index     uint32 // in simulator.services
	settings  *spec.Service
	profile   *workload.WorkProfile
	endpoints []*endpoint
	calls     []*call // in the order of spec.System.Edges

	tasks             []*task // those from index taskCount on are removed
	taskCount         int
	hasGroupOverrides bool         // some tasks may have other settings
	available         taskSet      // the tasks that the balancer can pick
	sharedQueue       *serverQueue // nil if attempts wait at their tasks
	balancer          policies.Balancer
	autoscaler        autoscaler

	network     workload.Network
	restartTime workload.Sampler
	streams     workload.ServiceStreams

	killCount, pauseCount int // the faults in progress on all tasks, including those that are added later

	stats metrics.ServiceStats
}

// endpoint is a service's own endpoint, or one of its routes.
type endpoint struct {
	service *service
	index   uint32  // in service.endpoints
	calls   []*call // in order of stage
	cache   *cache  // nil if it has none
}

// addService adds a service with no tasks and empty settings. The first configureService starts its tasks.
func (s *simulator) addService(settings *spec.Service) *service {
	streams := workload.NewServiceStreams(s.seed, settings)
	svc := &service{
		index:       uint32(len(s.services)),
		settings:    &spec.Service{},
		network:     workload.NewNetwork(streams.Network),
		restartTime: workload.Sampler{Stream: streams.Restart},
		streams:     streams,
	}
	svc.balancer = policies.Balancer{
		Random: streams.Balancer,
		Load: func(i int) int {
			t := svc.available.tasks[i]
			return t.BusyWorkers() + t.WaitingCount()
		},
		Age: func(i int) time.Duration { return s.now - svc.available.tasks[i].upSince },
	}
	for i := range settings.Endpoints() {
		svc.endpoints = append(svc.endpoints, &endpoint{service: svc, index: uint32(i)})
	}
	if settings.Queue.Shared {
		svc.sharedQueue = &serverQueue{}
		s.initQueue(svc.sharedQueue, svc, nil)
	}
	s.services = append(s.services, svc)
	return svc
}

// addCall makes c the caller of the call at edge.
func (svc *service) addCall(edge spec.Edge, c *caller) {
	c.call = &call{caller: c, settings: edge.Call}
	svc.calls = append(svc.calls, c.call)
	e := svc.endpoints[edge.EndpointIndex]
	e.calls = append(e.calls, c.call)
	slices.SortStableFunc(e.calls, func(a, b *call) int { return cmp.Compare(a.settings.Stage, b.settings.Stage) })
}

// configureService applies the settings that phase has for svc.
func (s *simulator) configureService(svc *service, phase *spec.Phase) {
	previous := svc.settings
	settings := phase.Services[svc.index]
	if previous == settings && !svc.hasGroupOverrides && len(phase.Groups) == 0 {
		return
	}
	svc.settings = settings
	svc.profile = workload.NewWorkProfile(settings)
	svc.hasGroupOverrides = len(phase.Groups) > 0
	svc.balancer.Kind = settings.Balancer
	svc.balancer.SlowStart = settings.SlowStart
	svc.network.Configure(&settings.Network)
	svc.restartTime.Distribution = settings.Restart.Build()
	s.configureEndpoints(svc)
	if svc.sharedQueue != nil {
		s.configureQueue(svc.sharedQueue, settings)
		s.updateSharedWorkers(svc)
	}
	if previous.Tasks != settings.Tasks { // Otherwise keep the size that the autoscaler chose.
		s.resizeService(svc, settings.Tasks)
	}
	s.configureTasks(svc, phase)
	s.configureAutoscaler(svc)
}

// configureEndpoints applies svc.settings to the caches and the calls.
func (s *simulator) configureEndpoints(svc *service) {
	callIndex := 0
	for i, settings := range svc.settings.Endpoints() {
		if settings.Cache != nil {
			svc.endpoints[i].cache.settings = settings.Cache
		}
		for _, callSettings := range settings.Calls {
			c := svc.calls[callIndex]
			c.settings = callSettings
			s.configureCaller(c.caller, &callSettings.Caller)
			callIndex++
		}
	}
}

// configureTasks gives each task the settings for the combination of groups that it belongs to.
func (s *simulator) configureTasks(svc *service, phase *spec.Phase) {
	groupMasks := make([]int, len(svc.tasks))
	for groupIndex, group := range phase.Groups {
		for _, t := range s.selectGroupTasks(group, svc) {
			groupMasks[t.indexInService] |= 1 << groupIndex
		}
	}
	profiles := map[*spec.Service]*workload.WorkProfile{svc.settings: svc.profile}
	for i, t := range svc.tasks {
		settings := svc.settings
		if groupMasks[i] > 0 {
			settings = phase.GroupOverrides[groupMasks[i]-1].Services[svc.index]
		}
		if profiles[settings] == nil {
			profiles[settings] = workload.NewWorkProfile(settings)
		}
		s.configureTask(t, settings, profiles[settings])
	}
}

// resizeService removes the tasks with the highest indexes, or adds tasks.
// An added task is up after its restart time, or at once at the start of the run.
func (s *simulator) resizeService(svc *service, taskCount int) {
	for ; svc.taskCount > taskCount; svc.taskCount-- {
		t := svc.tasks[svc.taskCount-1]
		t.isRemoved = true
		s.markTaskDown(t)
		s.updateWorkerGauges(t)
	}
	isStartOfRun := svc.taskCount == 0
	for ; svc.taskCount < taskCount; svc.taskCount++ {
		if svc.taskCount == len(svc.tasks) {
			s.addTask(svc)
		}
		t := svc.tasks[svc.taskCount]
		t.isRemoved = false
		if isStartOfRun {
			s.markTaskUp(t, initialUpSince)
			s.configureProbes(t)
		} else {
			s.scheduleRestart(t)
			s.updateWorkerGauges(t)
		}
	}
}
