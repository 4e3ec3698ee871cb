// Package httpguard applies qsim's overload policies to a net/http server or client, so that production runs
// the same policy code as the simulator.
//
// A [Server] is middleware, and a [Transport] is an [http.RoundTripper]. Given the same settings, both make the same
// decisions as the simulator. A guard therefore protects a service only as far as its settings say: a request whose
// caller has disconnected stays in the queue and is served, unless a policy such as drop_expired removes it.
//
// Read the settings from an experiment file with [LoadServer] and [LoadClient], or build them in Go.
// Both ways have the same defaults and the same validation.
package httpguard

import (
	"context"

	"example.com/qsim/policies"
	"example.com/qsim/policies/internal/guard"
)

// These types are identical to those of the same name in package grpcguard.
type (
	// ServerSettings configures a [Server]. It embeds a [policies.ServerConfig], and adds:
	//
	//	RetryAfter time.Duration    // the retry hint of each rejection; zero means none
	//	Random     policies.Random  // nil means a randomly seeded generator
	//	Unused     diag.Diagnostics // the loaded keys that have no effect in a guard
	//
	// Its Validate method returns nil, or a diag.Diagnostics that names the key of each invalid setting.
	ServerSettings = guard.ServerSettings

	// ClientSettings configures a [Transport]. It embeds a [policies.CallerConfig], and adds:
	//
	//	WaitTurn bool             // wait when a throttle delays a request, instead of failing it
	//	Optional bool             // a failure is not overload for the guarded server that sends the request
	//	Random   policies.Random  // nil means a randomly seeded generator
	//	Unused   diag.Diagnostics // the loaded keys that have no effect in a guard
	//
	// Its Validate method returns nil, or a diag.Diagnostics that names the key of each invalid setting.
	ClientSettings = guard.ClientSettings

	// ServerSnapshot has the counters Arrived, Started, Degraded, Rejected, OverQuota and Expired,
	// and the gauges Busy, Waiting and QueueDelaySeconds.
	ServerSnapshot = guard.ServerSnapshot

	// ClientSnapshot has the counters Requests, Attempts, Retries and Hedges, a counter of requests for each outcome
	// (Succeeded, TimedOut, Rejected, Errored, Throttled, Canceled), and the gauges InFlight and Waiting.
	ClientSnapshot = guard.ClientSnapshot

	// Classification is what a response means to the policies: its Outcome, and the RetryAfter and QueueDelay
	// that the server reported.
	Classification = guard.Classification

	// LoadOption changes how [LoadServer] and [LoadClient] read a file.
	LoadOption = guard.LoadOption
)

// ErrThrottled is the error of a request for which the client's own breaker or throttle allowed no attempt.
var ErrThrottled = guard.ErrThrottled

// LoadServer reads the service table at path, such as "service.api", from the given variant of an experiment file.
// The variant "" is the unchanged file. The result's Unused lists the keys that have no effect in a guard.
// An error in the file's contents is a diag.Diagnostics.
func LoadServer(file, variant, path string, options ...LoadOption) (ServerSettings, error) {
	return guard.LoadServer(file, variant, path, options...)
}

// LoadClient is like [LoadServer], for the table of a client or a call, such as "client.web" or "service.api.call.db".
func LoadClient(file, variant, path string, options ...LoadOption) (ClientSettings, error) {
	return guard.LoadClient(file, variant, path, options...)
}

// WithRegistry lets the file use the policy kinds in registry. Without it, only the built-in kinds are available.
func WithRegistry(registry *policies.Registry) LoadOption { return guard.WithRegistry(registry) }

// WithCriticality sets the criticality of the requests that are served or sent with the returned context.
func WithCriticality(ctx context.Context, criticality policies.Criticality) context.Context {
	return guard.WithCriticality(ctx, criticality)
}

// Criticality returns the criticality of the request that a handler serves. Requests sent with ctx inherit it.
func Criticality(ctx context.Context) policies.Criticality { return guard.Criticality(ctx) }

// Degraded reports whether the degrade policy requires the handler that owns ctx to do the cheaper form of its work.
func Degraded(ctx context.Context) bool { return guard.Degraded(ctx) }
