// Package driver gives a live run the inputs and the measurements of a simulated run: the schedule, the arrivals,
// the random streams and the recorder. A live run therefore sees the same arrivals as the simulated run with the same
// seed, and fills the same columns with the same code. The requests themselves are up to the user of the package.
//
// The driver supports only what real servers can reproduce. It ignores faults, groups, caches, crashes and changes to
// the number of tasks, so a Spec that has them must be rejected beforehand.
package driver

import (
	"sync"
	"time"

	"example.com/qsim/models/metrics"
	"example.com/qsim/models/spec"
	"example.com/qsim/models/workload"
	"example.com/qsim/sim"
)

// Driver drives one live run. One goroutine calls NextEventTime and TakeEvent in turn.
// The other methods are safe for concurrent use.
//
// A caller index refers to [spec.System.Edges], and a service index to [spec.System.Services].
type Driver struct {
	clock    func() time.Duration
	duration time.Duration

	// randomMutex guards the policies' streams. It is separate, because policies draw while holding their own locks.
	randomMutex sync.Mutex

	mutex     sync.Mutex // guards the fields below
	now       time.Duration
	events    sim.EventQueue
	nextEvent sim.Event
	schedule  workload.Schedule
	generator *workload.Generator
	recorder  *metrics.Recorder
	callers   []*caller
	services  []*service
	// clientInstances maps the generator's instance indexes to a client and one of its instances.
	clientInstances []Request
}

// The kinds of the events in Driver.events.
const (
	eventScheduleStep uint8 = iota
	eventOpenLoopArrival
	eventThinkDone
)

// As in the simulator, a step of the schedule precedes the arrivals of the same instant.
const (
	priorityControl sim.Priority = iota
	priorityArrival
)

// Event is what the run must do at one instant. At most one field is set.
type Event struct {
	// Phase holds the settings that apply from now on.
	Phase *spec.Phase
	// Request is to be sent.
	Request *Request
	// Result ends the run.
	Result *metrics.Result
}

// Request identifies the source of a request.
type Request struct {
	CallerIndex int
	// InstanceIndex is the index among the instances of the client.
	InstanceIndex int
	userIndex     uint32
}

// New returns a Driver for one run of runSpec. clock returns the time since the start of the run.
func New(runSpec *spec.Spec, seed sim.Seed, clock func() time.Duration) *Driver {
	d := &Driver{clock: clock, duration: runSpec.Duration, schedule: workload.NewSchedule(runSpec)}
	system := &runSpec.Phases[0].System
	var serviceStats []*metrics.ServiceStats
	for _, settings := range system.Services {
		svc := newService(settings, seed)
		d.services = append(d.services, svc)
		serviceStats = append(serviceStats, &svc.stats)
	}
	var callerStats []*metrics.CallerStats
	for _, edge := range system.Edges() {
		c := newCaller(edge, d.services[system.ServiceIndex(edge.Target)], seed)
		d.callers = append(d.callers, c)
		callerStats = append(callerStats, &c.stats)
	}
	for clientIndex, client := range system.Clients {
		for instanceIndex := range client.InstanceCount() {
			d.clientInstances = append(d.clientInstances, Request{CallerIndex: clientIndex, InstanceIndex: instanceIndex})
		}
	}
	d.recorder = metrics.NewRecorder(runSpec, callerStats, serviceStats)
	d.generator = workload.NewGenerator(system.Clients, seed, workload.Events{
		Queue:         &d.events,
		Priority:      priorityArrival,
		ArrivalKind:   eventOpenLoopArrival,
		ThinkDoneKind: eventThinkDone,
	})
	d.scheduleStep(0)
	return d
}

// lock locks d.mutex and advances d.now to the clock. d.now never passes the event that is next to be taken,
// so that nothing is recorded beyond the end of an interval that is still open.
func (d *Driver) lock() {
	d.mutex.Lock()
	d.now = max(d.now, min(d.clock(), d.events.Now()))
}

func (d *Driver) unlock() { d.mutex.Unlock() }

// NextEventTime returns the time of the next event. Call TakeEvent at that time.
func (d *Driver) NextEventTime() time.Duration {
	d.lock()
	defer d.unlock()
	d.nextEvent = d.events.Pop()
	return d.events.Now()
}

// TakeEvent returns the event whose time NextEventTime returned. After an Event with a Result there are no more.
func (d *Driver) TakeEvent() Event {
	d.lock()
	defer d.unlock()
	d.now = d.events.Now()
	targetID := d.nextEvent.TargetID
	switch d.nextEvent.Kind {
	case eventOpenLoopArrival:
		request := d.clientInstances[d.generator.HandleArrival(d.now, targetID)]
		return Event{Request: &request}
	case eventThinkDone:
		request := d.clientInstances[d.generator.HandleThinkDone(targetID)]
		request.userIndex = targetID
		return Event{Request: &request}
	default:
		return d.handleScheduleStep()
	}
}

func (d *Driver) scheduleStep(at time.Duration) {
	d.events.Schedule(at, priorityControl, sim.Event{Kind: eventScheduleStep})
}

// handleScheduleStep closes the intervals that end now. It then ends the run, or applies the phases that are due.
func (d *Driver) handleScheduleStep() (event Event) {
	nextBoundary := d.recorder.CloseIntervals(d.now)
	if d.now >= d.duration {
		return Event{Result: d.recorder.Result()}
	}
	phases := d.schedule.TakeDuePhases(d.now)
	for i := range phases {
		event.Phase = &phases[i]
		d.applyPhase(event.Phase)
	}
	d.schedule.TakeDueFaults(d.now) // An ignored fault must not remain the next item of the schedule.
	d.scheduleStep(d.schedule.NextTime(nextBoundary))
	return event
}

func (d *Driver) applyPhase(phase *spec.Phase) {
	for i, client := range phase.Clients {
		d.generator.ConfigureClient(d.now, i, client, phase.Load)
	}
	for i, edge := range phase.Edges() {
		d.callers[i].slo = edge.SLO
	}
	for i, settings := range phase.Services {
		d.services[i].configure(d.now, settings)
	}
}
