// Package grpcguard applies qsim's overload policies to a gRPC server or client, as interceptors.
//
// It is the gRPC counterpart of package httpguard. The two packages share their settings types and context values,
// so a deadline or a criticality propagates from a call in one protocol to a call in the other.
package grpcguard

import (
	"context"

	"example.com/qsim/policies"
	"example.com/qsim/policies/internal/guard"
)

// These types are identical to those of the same name in package httpguard, which lists their fields.
type (
	// ServerSettings configures a [Server]. It embeds a [policies.ServerConfig]. Its RetryAfter is sent as pushback.
	ServerSettings = guard.ServerSettings
	// ClientSettings configures a [Client]. It embeds a [policies.CallerConfig].
	ClientSettings = guard.ClientSettings
	// ServerSnapshot has the counters of a [Server], and its queue delay in seconds.
	ServerSnapshot = guard.ServerSnapshot
	// ClientSnapshot has the counters of a [Client].
	ClientSnapshot = guard.ClientSnapshot
	// Classification is what a status means to the policies: its Outcome, the server's QueueDelay, and its pushback
	// as RetryAfter. Final is true if the pushback forbids a retry.
	Classification = guard.Classification
	// LoadOption changes how [LoadServer] and [LoadClient] read a file.
	LoadOption = guard.LoadOption
)

// ErrThrottled is wrapped by the error of a call for which the client's own breaker or throttle allowed no attempt.
// That error has the code UNAVAILABLE.
var ErrThrottled = guard.ErrThrottled

// LoadServer reads the service table at path, such as "service.api", from the given variant of an experiment file.
// The variant "" is the unchanged file. The result's Unused lists the keys that have no effect in a guard.
// An error in the file's contents is a diag.Diagnostics.
func LoadServer(file, variant, path string, options ...LoadOption) (ServerSettings, error) {
	return guard.LoadServer(file, variant, path, options...)
}

// WithRegistry lets the file use the policy kinds in registry. Without it, only the built-in kinds are available.
func WithRegistry(registry *policies.Registry) LoadOption { return guard.WithRegistry(registry) }

// LoadClient is like [LoadServer], for the table of a client or a call, such as "client.web" or "service.api.call.db".
func LoadClient(file, variant, path string, options ...LoadOption) (ClientSettings, error) {
	return guard.LoadClient(file, variant, path, options...)
}

// Degraded reports whether the degrade policy requires the handler that owns ctx to do the cheaper form of its work.
func Degraded(ctx context.Context) bool { return guard.Degraded(ctx) }

// Criticality returns the criticality of the call that a handler serves. Calls made with ctx inherit it.
func Criticality(ctx context.Context) policies.Criticality { return guard.Criticality(ctx) }

// WithCriticality sets the criticality of the calls that are served or sent with the returned context.
func WithCriticality(ctx context.Context, criticality policies.Criticality) context.Context {
	return guard.WithCriticality(ctx, criticality)
}
