package httpguard

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"
	"time"

	"example.com/qsim/policies"
	"example.com/qsim/policies/internal/guard"
)

// Transport is an [http.RoundTripper] that applies timeouts, retries, hedging, a circuit breaker and throttling.
// Its policies track the state of one service, so create one Transport for each target. Set its fields before
// it sends the first request. Its methods are safe for concurrent use.
type Transport struct {
	// Base sends each attempt. Nil means [http.DefaultTransport].
	Base http.RoundTripper
	// Idempotent reports whether a request may be retried or hedged. Nil means the function [Idempotent].
	// Whatever it returns, a request is sent only once if it has a Trailer, or a Body without GetBody.
	Idempotent func(*http.Request) bool

	core *guard.Client
}

// NewTransport returns the guard of the requests from one process to one service.
// It panics if settings is invalid; call settings.Validate first to get an error instead.
func NewTransport(settings ClientSettings) *Transport {
	core, err := guard.NewClient(settings)
	if err != nil {
		panic(fmt.Errorf("httpguard: NewTransport: %w", err))
	}
	return &Transport{core: core}
}

// RoundTrip returns the response or the error of the last attempt, or [ErrThrottled] if no attempt was sent.
// The timeout of an attempt also covers reading its response body.
func (t *Transport) RoundTrip(r *http.Request) (*http.Response, error) {
	resendMode := t.selectResendMode(r)
	// A losing hedge can outlive this call, after which the caller may modify r.
	e := &exchange{base: t.baseOrDefault(), request: cloneRequest(r.Context(), r)}
	defer e.closeUnsentBody()
	result := guard.Do(r.Context(), t.core, e, resendMode)
	return result.response, result.err
}

func (t *Transport) selectResendMode(r *http.Request) guard.ResendMode {
	isIdempotent := t.Idempotent
	if isIdempotent == nil {
		isIdempotent = Idempotent
	}
	isReplayable := (!hasBody(r) || r.GetBody != nil) && len(r.Trailer) == 0
	if isIdempotent(r) && isReplayable {
		return guard.RetryAndHedge
	}
	return guard.NoResend
}

func (t *Transport) baseOrDefault() http.RoundTripper {
	if t.Base == nil {
		return http.DefaultTransport
	}
	return t.Base
}

// CloseIdleConnections closes the idle connections of Base, if it has such a method.
// [http.Client.CloseIdleConnections] calls it.
func (t *Transport) CloseIdleConnections() {
	client := http.Client{Transport: t.baseOrDefault()}
	client.CloseIdleConnections()
}

// Configure replaces the settings. Policies keep their state.
// If settings is invalid, Configure keeps the old settings and returns the error of settings.Validate.
func (t *Transport) Configure(settings ClientSettings) error { return t.core.Configure(settings) }

// Snapshot returns the current counters and gauges.
func (t *Transport) Snapshot() ClientSnapshot { return t.core.Snapshot() }

// Idempotent reports whether r has a method that RFC 9110 defines as idempotent, or a non-empty Idempotency-Key
// or X-Idempotency-Key header.
func Idempotent(r *http.Request) bool {
	switch r.Method {
	case "", http.MethodGet, http.MethodHead, http.MethodOptions, http.MethodTrace, http.MethodPut, http.MethodDelete:
		return true
	}
	return r.Header.Get("Idempotency-Key") != "" || r.Header.Get("X-Idempotency-Key") != ""
}

// Judge classifies the result of a round trip as a [Transport] does. The outcome is:
//
//   - Throttled for [ErrThrottled].
//   - Rejected for status 429 or 503.
//   - TimedOut for status 408 or 504, or a timeout error.
//   - Errored for any other 5xx status or error.
//   - Succeeded otherwise. That includes 404, because the server processed the request.
func Judge(response *http.Response, err error) Classification {
	switch {
	case errors.Is(err, ErrThrottled):
		return Classification{Outcome: policies.Throttled}
	case errors.Is(err, context.DeadlineExceeded) || os.IsTimeout(err):
		return Classification{Outcome: policies.TimedOut}
	case err != nil:
		return Classification{Outcome: policies.Errored}
	}
	queueDelay, _ := guard.ParseDuration(response.Header.Get(guard.QueueDelayHeader), time.Nanosecond)
	classification := Classification{Outcome: policies.Succeeded, QueueDelay: queueDelay}
	switch status := response.StatusCode; {
	case status == http.StatusTooManyRequests || status == http.StatusServiceUnavailable:
		classification.Outcome = policies.Rejected
		classification.RetryAfter = parseRetryAfter(response.Header)
	case status == http.StatusRequestTimeout || status == http.StatusGatewayTimeout:
		classification.Outcome = policies.TimedOut
	case status >= http.StatusInternalServerError:
		classification.Outcome = policies.Errored
	}
	return classification
}
