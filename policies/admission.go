package policies

import "time"

// AdmissionPolicy decides whether a task accepts an attempt. Calls to one policy are never concurrent.
type AdmissionPolicy interface {
	// Admit reports whether the attempt that arrives at now may start or queue. load does not include that attempt.
	// Draw random numbers only from random, so that simulations are repeatable.
	Admit(now time.Duration, arrival Arrival, load ServerLoad, random Random) bool
}

// AdmissionConfig selects an [AdmissionPolicy].
type AdmissionConfig struct {
	// Kind is the name under which Settings is registered. In Go it may be empty.
	Kind     string                    `key:"kind" is:"required,short"`
	Settings Settings[AdmissionPolicy] `is:"extension"`
}

// Arrival describes an attempt as it reaches a Server.
type Arrival struct {
	// Deadline is the time at which the caller stops waiting, or Never if the caller sent none.
	Deadline time.Duration
	// Caller is any number that identifies the caller. A guard sets it only if a policy has [Traits.UsesCaller].
	Caller      uint32
	Criticality Criticality
}

// ServerLoad is the state of a task at one instant.
type ServerLoad struct {
	Workers, BusyWorkers int
	// WaitingCount is the number of attempts that are queued or blocked.
	WaitingCount int
	// InFlight is the number of attempts that are in service, queued or blocked.
	InFlight int
	// DequeueIntervalNs is the estimated time between dequeues: the mean service time divided by Workers.
	DequeueIntervalNs float64
}
