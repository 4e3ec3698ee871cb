// Package workload generates the inputs of a run: the arrivals of requests, the schedule of phases and faults, and the
// random work, errors and network delays of the services. The simulator and the live driver both use it, so that a
// live run sees the same inputs as the simulated run with the same seed.
package workload

import (
	"time"

	"example.com/qsim/models/spec"
	"example.com/qsim/sim"
)

// Events tells a Generator how to schedule its events in the event queue of its owner.
type Events struct {
	Queue    *sim.EventQueue
	Priority sim.Priority
	// ArrivalKind is the kind of the event for an open-loop arrival. Its TargetID is the index of the client.
	// The owner must pass that to [Generator.HandleArrival].
	ArrivalKind uint8
	// ThinkDoneKind is the kind of the event for the end of a think time. Its TargetID is the index of the user.
	// The owner must pass that to [Generator.HandleThinkDone].
	ThinkDoneKind uint8
}

func (e *Events) schedule(at time.Duration, kind uint8, targetID uint32) sim.TimerID {
	return e.Queue.Schedule(at, e.Priority, sim.Event{Kind: kind, TargetID: targetID})
}

// Generator decides when each client starts a request, and from which instance. It is not safe for concurrent use.
//
// A client index refers to [spec.System.Clients]. An instance index counts the instances of all clients from 0,
// in the order of the clients.
type Generator struct {
	events  Events
	seed    sim.Seed
	clients []client
	users   []user // of all closed loops
}

// client is the workload of one client. Exactly one of openLoop and closedLoop is set.
type client struct {
	settings           *spec.Client // nil until the first ConfigureClient
	openLoop           *openLoop
	closedLoop         *closedLoop
	firstInstanceIndex int
	instanceCount      int
}

// NewGenerator returns a Generator for clients. It schedules nothing for a client until ConfigureClient is called.
func NewGenerator(clients []*spec.Client, seed sim.Seed, events Events) *Generator {
	g := &Generator{events: events, seed: seed, clients: make([]client, len(clients))}
	instanceCount := 0
	for i, settings := range clients {
		c := &g.clients[i]
		c.firstInstanceIndex = instanceCount
		c.instanceCount = settings.InstanceCount()
		instanceCount += c.instanceCount
		if settings.IsClosedLoop() {
			c.closedLoop = &closedLoop{thinkTime: Sampler{Stream: seed.Stream(settings.Path(), "think")}}
		} else {
			c.openLoop = newOpenLoop(uint32(i), settings, seed)
		}
	}
	return g
}

// ConfigureClient applies the settings of a client and the system's load factor from now on.
func (g *Generator) ConfigureClient(now time.Duration, clientIndex int, settings *spec.Client, load float64) {
	c := &g.clients[clientIndex]
	if c.closedLoop != nil {
		if c.settings != settings {
			c.closedLoop.thinkTime.Distribution = settings.Think.Build()
		}
		g.resizeClosedLoop(now, c, int(settings.RateOrUsers(load)))
	} else {
		if c.openLoop.arrivals != settings.Arrivals {
			g.setRate(now, c.openLoop, 0) // The next setRate then starts on the scale of the new process.
			c.openLoop.arrivals = settings.Arrivals
		}
		g.setRate(now, c.openLoop, settings.RateOrUsers(load))
	}
	c.settings = settings
}
