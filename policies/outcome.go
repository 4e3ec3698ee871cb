package policies

import "time"

// Outcome is how an attempt or a request ended.
type Outcome uint8

const (
	// TimedOut means that no response arrived in time.
	TimedOut Outcome = iota
	// Rejected means that the server rejected the attempt because of load.
	Rejected
	// Errored means that the attempt failed for any other reason.
	Errored
	// Throttled means that the caller's own breaker or throttle did not send the request.
	Throttled
	// Succeeded means that a successful response arrived in time.
	Succeeded
	// Canceled means that the caller abandoned the attempt for a reason that says nothing about the server.
	Canceled
	// NoOutcome is the previous outcome of a request's first attempt.
	NoOutcome
	outcomeCount
)

// isInconclusive reports whether o says nothing about the state of the server.
func (o Outcome) isInconclusive() bool { return o == Throttled || o == Canceled }

// AttemptResult describes an attempt that has ended.
type AttemptResult struct {
	Outcome Outcome
	// PreviousOutcome is the outcome of the request's previous attempt, or NoOutcome.
	PreviousOutcome Outcome
	Criticality     Criticality
	// Unsent is true if the attempt ended before [Caller.Acquire] returned true for it.
	Unsent   bool
	SendTime time.Duration
	// QueueDelay is the queue delay that the server reported, or zero if it reported none.
	QueueDelay time.Duration
}
