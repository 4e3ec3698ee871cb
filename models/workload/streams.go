package workload

import (
	"example.com/qsim/models/spec"
	"example.com/qsim/sim"
)

// ServiceStreams holds the random streams of one service. Each purpose has its own stream, so that a change to one
// setting does not shift the random numbers of the others.
type ServiceStreams struct {
	Work, Errors, Network, Restart, Probes, Policies, Balancer *sim.Stream
}

// NewServiceStreams returns the streams of service. Its path and the purposes are hashed into their seeds.
func NewServiceStreams(seed sim.Seed, service *spec.Service) ServiceStreams {
	path := service.Path()
	return ServiceStreams{
		Work:     seed.Stream(path, "work"),
		Errors:   seed.Stream(path, "errors"),
		Network:  seed.Stream(path, "network"),
		Restart:  seed.Stream(path, "restart"),
		Probes:   seed.Stream(path, "probes"),
		Policies: seed.Stream(path, "policies"),
		Balancer: seed.Stream(path, "balancer"),
	}
}

// NewCallerStream returns the stream that the policies of all instances of a client or a call share.
func NewCallerStream(seed sim.Seed, edge spec.Edge) *sim.Stream {
	return seed.Stream(edge.Path, "policies")
}
