package experiment

import (
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
)

// Event gives the timing of a scheduled change of settings or fault. [Point.Tree] has its effects, at event.NAME.
type Event struct {
	Name string
	// At is the start time.
	At time.Duration
	// Until is the end time, or [policies.Never] if the event lasts to the end of the run.
	// It equals At for a flush, a wake, and a kill that has no `for`.
	Until time.Duration
	// Ramp is the time that the changed settings take to reach their new values.
	Ramp time.Duration
}

// eventTable is the schema of [event.NAME].
type eventTable struct {
	Name  string         `is:"name"`
	At    time.Duration  `key:"at" is:"required" example:"\"10s\""`
	For   *time.Duration `key:"for"` // nil means until the end of the run
	Ramp  time.Duration  `key:"ramp"`
	Set   *config.Node   `key:"set"`
	Kill  string         `key:"kill"`
	Pause string         `key:"pause"`
	Flush string         `key:"flush"`
	Wake  string         `key:"wake"`
	// Fraction limits the event to that fraction of the tasks, cache keys or users.
	Fraction float64 `key:"share" default:"1" max:"1"`
}

// Validate reports an event that has no action, and a malformed set.
func (e *eventTable) Validate(report diag.Reporter) {
	switch {
	case e.Set == nil && len(e.listFaults()) == 0:
		report("", "has no action", `add set.PATH = VALUE, or one of kill, pause or flush = "SERVICE", or wake = "CLIENT"`)
	case e.Set != nil && e.Set.Kind != config.Table:
		report("set", e.Set.String()+" is not a table of paths", "write set.PATH = VALUE")
	case e.Set != nil && len(e.Set.Fields) == 0:
		report("set", "is empty", "write set.PATH = VALUE, or remove it")
	}
}

func (e *eventTable) summarize() Event {
	event := Event{Name: e.Name, At: e.At, Until: e.At, Ramp: e.Ramp}
	if e.Set != nil || e.Pause != "" || e.Kill != "" && e.For != nil {
		event.Until = e.endTime()
	}
	return event
}

// endTime returns At + For, or policies.Never if For is nil.
func (e *eventTable) endTime() time.Duration {
	if e.For == nil {
		return policies.Never
	}
	return e.At + *e.For
}

// isPartial reports whether e applies to only some of the tasks, cache keys or users.
func (e *eventTable) isPartial() bool { return e.Fraction < 1 }

func (e *eventTable) group() spec.Group { return spec.Group{Name: e.Name, Fraction: e.Fraction} }

// listFaults returns a fault for each of kill, pause, flush and wake that e has, in the order of spec.FaultKind.
func (e *eventTable) listFaults() []spec.Fault {
	targets := [...]string{spec.Kill: e.Kill, spec.Pause: e.Pause, spec.Flush: e.Flush, spec.Wake: e.Wake}
	var faults []spec.Fault
	for kind, target := range targets {
		if target == "" {
			continue
		}
		fault := spec.Fault{Kind: spec.FaultKind(kind), Target: target, At: e.At, Until: e.endTime(), Group: e.group()}
		if fault.Kind == spec.Kill && e.For == nil { // The tasks start to restart at once.
			fault.Until = e.At
		}
		faults = append(faults, fault)
	}
	return faults
}

// findUnusedSettings reports each key of e that has no effect under settings, with a path relative to e.
func (e *eventTable) findUnusedSettings(settings *Settings, report diag.Reporter) {
	if e.At >= settings.Duration {
		report("", describeOutsideRun("at", e.At, settings.Duration), "reduce at, or increase duration")
	}
	if e.Fraction == 0 {
		report("", "share is 0", "increase share")
	}
	if e.For != nil && *e.For == 0 && (len(e.listFaults()) == 0 || e.Pause != "") {
		report("", "for is 0", "increase for")
	}
	if e.Set == nil {
		report("ramp", "only the values in set can ramp", "remove it")
	}
	if e.Set == nil && e.Kill == "" && e.Pause == "" {
		report("for", "flush and wake are instantaneous", "remove it")
	}
	if i := settings.ServiceIndex(e.Flush); i >= 0 && !settings.Services[i].HasCache() {
		report("flush", "the service "+e.Flush+" has no cache", "add a cache to the service")
	}
}
