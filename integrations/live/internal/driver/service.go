package driver

import (
	"cmp"
	"time"

	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/models/workload"
	"example.com/qsim/policies"
	"example.com/qsim/sim"
)

// service is a fixed number of tasks that are always up.
type service struct {
	settings       *spec.Service
	profile        *workload.WorkProfile
	network        workload.Network
	streams        workload.ServiceStreams
	balancer       policies.Balancer
	inFlightByTask []int // the attempts that have arrived and not ended
	stats          metrics.ServiceStats
}

func newService(settings *spec.Service, seed sim.Seed) *service {
	streams := workload.NewServiceStreams(seed, settings)
	s := &service{
		network:        workload.NewNetwork(streams.Network),
		streams:        streams,
		inFlightByTask: make([]int, settings.Tasks),
	}
	s.balancer = policies.Balancer{
		Random: streams.Balancer,
		Load:   func(taskIndex int) int { return s.inFlightByTask[taskIndex] },
		Age:    func(int) time.Duration { return sim.MaxDuration }, // Every task is past its slow start.
	}
	s.configure(0, settings)
	return s
}

// configure applies settings from now on.
func (s *service) configure(now time.Duration, settings *spec.Service) {
	if s.settings == settings {
		return
	}
	s.settings = settings
	s.profile = workload.NewWorkProfile(settings)
	s.network.Configure(&settings.Network)
	s.balancer.Kind = settings.Balancer
	s.balancer.SlowStart = settings.SlowStart

	taskCount := float64(len(s.inFlightByTask))
	workersPerTask := float64(settings.Workers)
	s.stats.TasksUp.Set(now, taskCount)
	s.stats.Workers.Set(now, taskCount*workersPerTask)
	s.stats.Cores.Set(now, taskCount*cmp.Or(settings.Cores, workersPerTask))
}

// SampleNetworkDelay draws the one-way network delay of a message to or from a service.
func (d *Driver) SampleNetworkDelay(serviceIndex int) time.Duration {
	d.lock()
	defer d.unlock()
	return d.services[serviceIndex].network.TakeDelay()
}
