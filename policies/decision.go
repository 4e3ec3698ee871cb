package policies

import "time"

// Decision is what a Server decides for an attempt, on admission or on dequeue.
type Decision uint8

const (
	// None means that no decision was made.
	None Decision = iota
	// Start means that the attempt holds a worker until [Server.Done].
	Start
	// StartDegraded is Start for the cheaper form of the work.
	StartDegraded
	// StartBypass means that an item from [Server.EnqueueBypass] holds a worker until [Server.BypassDone].
	StartBypass
	// Queued means that the attempt waits in the queue until [Server.Dequeue] returns it.
	Queued
	// Blocked means that the attempt waits for space in a full queue. [Server.RemoveIfBlocked] can remove it.
	Blocked
	// Reject means that a policy rejected the attempt.
	Reject
	// Expire means that the attempt has too little time remaining to be worth serving.
	Expire
	// ProbePassed means that a probe reached a free worker. It does not hold the worker.
	ProbePassed
)

// Admission is the result of [Server.Admit].
type Admission[T comparable] struct {
	Decision Decision
	// EvictedAs is Reject or Expire if the item Evicted was removed to make space, and otherwise None.
	EvictedAs Decision
	Evicted   T
	// Handle is set if Decision is Queued or Blocked.
	Handle QueueHandle
}

// Attempt is an entry in a Server's queue. It has at most four fields, so that the compiler keeps it in registers.
type Attempt[T comparable] struct {
	// Item is the value that was passed to [Server.Admit].
	Item                  T
	Criticality           Criticality
	ArrivalTime, Deadline time.Duration
}
