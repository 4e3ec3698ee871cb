package grpcguard

import (
	"context"
	"fmt"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"example.com/qsim/policies"
	"example.com/qsim/policies/internal/guard"
)

// Server has interceptors that decide which calls run, and when. They return RESOURCE_EXHAUSTED for a call that is
// over its quota, and UNAVAILABLE for any other that they reject. Set its fields before it serves the first call.
// Its methods are safe for concurrent use.
type Server struct {
	// TrustCriticality reports whether to honor the criticality metadata of a call. Nil trusts no call.
	// An untrusted call has the criticality of its context; see [WithCriticality].
	TrustCriticality func(context.Context) bool
	// Caller identifies the caller of a call, for the quota and any other policy that distinguishes callers.
	// Nil means the peer's IP address.
	Caller func(context.Context) string
	// Exempt reports whether a method, such as "/grpc.health.v1.Health/Check", bypasses the guard. Nil exempts none.
	Exempt func(method string) bool

	core *guard.Server
}

// NewServer returns the guard of one process. settings.Workers is the number of calls that can run at once.
// NewServer panics if settings is invalid; call settings.Validate first to get an error instead.
func NewServer(settings ServerSettings) *Server {
	core, err := guard.NewServer(settings)
	if err != nil {
		panic(fmt.Errorf("grpcguard: NewServer: %w", err))
	}
	return &Server{core: core}
}

// Unary is a [grpc.UnaryServerInterceptor].
func (s *Server) Unary(
	ctx context.Context, request any, info *grpc.UnaryServerInfo, handler grpc.UnaryHandler,
) (any, error) {
	if s.Exempt != nil && s.Exempt(info.FullMethod) {
		return handler(ctx, request)
	}
	permit, reason := s.core.Acquire(ctx, s.newArrival(ctx))
	if reason != guard.NotRejected {
		return nil, s.rejectCall(ctx, reason)
	}
	defer func() {
		queueDelay := permit.Release()
		setQueueDelayTrailer(ctx, queueDelay)
	}()
	handlerCtx, _ := permit.Context()
	return handler(handlerCtx, request)
}

// Stream is a [grpc.StreamServerInterceptor]. A stream occupies its worker until its handler returns.
func (s *Server) Stream(
	service any, stream grpc.ServerStream, info *grpc.StreamServerInfo, handler grpc.StreamHandler,
) error {
	if s.Exempt != nil && s.Exempt(info.FullMethod) {
		return handler(service, stream)
	}
	ctx := stream.Context()
	permit, reason := s.core.Acquire(ctx, s.newArrival(ctx))
	if reason != guard.NotRejected {
		return s.rejectCall(ctx, reason)
	}
	defer permit.Release()
	if handlerCtx, isDerived := permit.Context(); isDerived {
		stream = streamWithContext{ServerStream: stream, ctx: handlerCtx}
	}
	return handler(service, stream)
}

type streamWithContext struct {
	grpc.ServerStream
	ctx context.Context
}

func (s streamWithContext) Context() context.Context { return s.ctx }

// newArrival sets no RemainingTime, because gRPC has already applied grpc-timeout to ctx.
func (s *Server) newArrival(ctx context.Context) guard.Arrival {
	arrival := guard.Arrival{RemainingTime: policies.Never, Criticality: guard.Criticality(ctx)}
	if s.TrustCriticality != nil && s.TrustCriticality(ctx) {
		values := metadata.ValueFromIncomingContext(ctx, criticalityKey)
		arrival.Criticality = guard.ParseCriticality(values, arrival.Criticality)
	}
	if s.core.UsesCaller() {
		arrival.Caller = s.identifyCaller(ctx)
	}
	return arrival
}

func (s *Server) identifyCaller(ctx context.Context) string {
	if s.Caller != nil {
		return s.Caller(ctx)
	}
	if remote, ok := peer.FromContext(ctx); ok && remote.Addr != nil {
		return guard.StripPort(remote.Addr.String())
	}
	return ""
}

// rejectCall sets the trailer of a rejected call, and returns its status.
func (s *Server) rejectCall(ctx context.Context, reason guard.RejectReason) error {
	setQueueDelayTrailer(ctx, s.core.QueueDelay())
	SetPushback(ctx, s.core.RetryAfter())
	if reason == guard.OverQuota {
		return status.Error(codes.ResourceExhausted, reason.String())
	}
	return status.Error(codes.Unavailable, reason.String())
}

// Close rejects the queued calls and all later ones. Running calls continue.
// Call it before [grpc.Server.GracefulStop], so that a shutdown does not wait for the queue to drain.
func (s *Server) Close() { s.core.Close() }

// Snapshot returns the current counters and gauges.
func (s *Server) Snapshot() ServerSnapshot { return s.core.Snapshot() }

// Configure replaces the settings. Queued calls keep their positions, and policies keep their state.
// If settings is invalid, Configure keeps the old settings and returns the error of settings.Validate.
func (s *Server) Configure(settings ServerSettings) error { return s.core.Configure(settings) }
