package grpcguard

import (
	"context"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"

	"example.com/qsim/internal/ctxtime"
	"example.com/qsim/policies"
	"example.com/qsim/policies/internal/guard"
)

// pushbackKey is the trailer that carries a retry hint, as defined by gRFC A6.
const pushbackKey = "grpc-retry-pushback-ms"

// Metadata keys are in lower case.
var (
	criticalityKey    = strings.ToLower(guard.CriticalityHeader)
	wantQueueDelayKey = strings.ToLower(guard.WantQueueDelayHeader)
	queueDelayKey     = strings.ToLower(guard.QueueDelayHeader)
)

// withAttemptMetadata returns the context in which to send attempt. It replaces any criticality in the outgoing
// metadata. gRPC itself sends the context's deadline as grpc-timeout, so the deadline is hidden if attempt has none.
func withAttemptMetadata(ctx context.Context, attempt guard.Attempt) context.Context {
	if attempt.RemainingTime == policies.Never {
		ctx = ctxtime.WithoutDeadline(ctx)
	}
	outgoing, ok := metadata.FromOutgoingContext(ctx)
	if !ok {
		outgoing = metadata.MD{}
	}
	outgoing.Delete(criticalityKey)
	if attempt.Criticality != policies.Default {
		outgoing.Set(criticalityKey, guard.FormatCriticality(attempt.Criticality))
	}
	if attempt.RequestsQueueDelay {
		outgoing.Set(wantQueueDelayKey, "1")
	}
	return metadata.NewOutgoingContext(ctx, outgoing)
}

// SetPushback adds a retry hint to the trailer of the call that ctx belongs to, as a [Server] does when it rejects
// a call. It adds none unless hint is positive, because gRPC's own retries skip their backoff after a pushback of 0.
func SetPushback(ctx context.Context, hint time.Duration) {
	if hint > 0 {
		setTrailer(ctx, pushbackKey, guard.FormatDuration(hint, time.Millisecond))
	}
}

// setQueueDelayTrailer reports a positive queueDelay to a caller that requested it.
func setQueueDelayTrailer(ctx context.Context, queueDelay time.Duration) {
	if queueDelay > 0 && metadata.ValueFromIncomingContext(ctx, wantQueueDelayKey) != nil {
		setTrailer(ctx, queueDelayKey, guard.FormatDuration(queueDelay, time.Nanosecond))
	}
}

func setTrailer(ctx context.Context, key, value string) {
	_ = grpc.SetTrailer(ctx, metadata.Pairs(key, value)) // It fails only if the caller has disconnected.
}

// parseDurationTrailer parses values as one count of unit. ok is false if there is not exactly one valid count.
func parseDurationTrailer(values []string, unit time.Duration) (duration time.Duration, ok bool) {
	if len(values) != 1 {
		return 0, false
	}
	return guard.ParseDuration(values[0], unit)
}
