package guard

import (
	"context"
	"errors"
	"time"

	"example.com/qsim/policies"
)

// ErrThrottled is the error of a request for which the client's own breaker or throttle allowed no attempt.
var ErrThrottled = errors.New("request not sent: the client's circuit breaker or throttle rejected it")

// Exchange sends the attempts of one request in some protocol. R is the response or the error of one attempt.
// If the request is hedged, the methods are called concurrently.
type Exchange[R any] interface {
	// Send makes one attempt. cancel cancels ctx, and must be called once the response is no longer in use.
	Send(ctx context.Context, cancel context.CancelFunc, attempt Attempt) (R, Classification)
	// BufferAndClose frees the resources of response, and returns a response with the part that is still readable.
	BufferAndClose(response R) R
	// NewFailure returns the response of an attempt that failed with err at the client.
	NewFailure(err error) R
}

// Attempt is the metadata that one attempt sends to the server.
type Attempt struct {
	// RemainingTime is how long the caller will wait for the response. It is positive, or Never to send no deadline.
	RemainingTime time.Duration
	Criticality   policies.Criticality
	// RequestsQueueDelay is true if the attempt should carry WantQueueDelayHeader.
	RequestsQueueDelay bool
}

// Classification is what a response means to the caller's policies.
type Classification struct {
	Outcome policies.Outcome
	// RetryAfter is the server's retry hint, and QueueDelay its reported queue delay. Each is zero if it is absent.
	RetryAfter, QueueDelay time.Duration
	// Final is true if the server asked the caller not to retry.
	Final bool
}

// ResendMode says whether it is safe to send a request more than once.
type ResendMode uint8

const (
	// NoResend allows only one attempt.
	NoResend ResendMode = iota
	// RetryOnly allows consecutive attempts.
	RetryOnly
	// RetryAndHedge also allows concurrent attempts.
	RetryAndHedge
)
