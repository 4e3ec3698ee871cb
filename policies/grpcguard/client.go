package grpcguard

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"example.com/qsim/policies"
	"example.com/qsim/policies/internal/guard"
)

// Client has an interceptor that applies timeouts, retries, hedging, a circuit breaker and throttling.
// Its policies track the state of one service, so create one Client for each target. Set its fields before
// it sends the first call. Its methods are safe for concurrent use.
type Client struct {
	// Idempotent reports whether calls of a method may be retried or hedged. Nil means the function [Idempotent].
	Idempotent func(method string) bool

	core *guard.Client
}

// NewClient returns the guard of the calls from one process to one service.
// It panics if settings is invalid; call settings.Validate first to get an error instead.
func NewClient(settings ClientSettings) *Client {
	core, err := guard.NewClient(settings)
	if err != nil {
		panic(fmt.Errorf("grpcguard: NewClient: %w", err))
	}
	return &Client{core: core}
}

// Unary is a [grpc.UnaryClientInterceptor]. It returns the error of the last attempt. It hedges a call only if
// request and response are protobuf messages, because concurrent attempts need their own copies.
func (c *Client) Unary(
	ctx context.Context, method string, request, response any,
	conn *grpc.ClientConn, invoke grpc.UnaryInvoker, options ...grpc.CallOption,
) error {
	e := &exchange{method: method, request: request, response: response, conn: conn, invoke: invoke}
	e.inputOptions, e.outputOptions = splitOptions(options)
	resendMode := c.selectResendMode(method, request, response)
	if resendMode == guard.RetryAndHedge {
		// A losing hedge can outlive this call, after which the caller may modify request and response.
		e.request = proto.Clone(request.(proto.Message))
		e.responseType = response.(proto.Message).ProtoReflect().Type()
	}
	result := guard.Do(ctx, c.core, e, resendMode)
	e.deliverResult(result)
	return result.err
}

// selectResendMode returns RetryAndHedge only if both request and response are a [proto.Message].
func (c *Client) selectResendMode(method string, request, response any) guard.ResendMode {
	isIdempotent := c.Idempotent
	if isIdempotent == nil {
		isIdempotent = Idempotent
	}
	if !isIdempotent(method) {
		return guard.NoResend
	}
	_, isProtoRequest := request.(proto.Message)
	_, isProtoResponse := response.(proto.Message)
	if isProtoRequest && isProtoResponse && c.core.HasHedging() {
		return guard.RetryAndHedge
	}
	return guard.RetryOnly
}

// Snapshot returns the current counters and gauges.
func (c *Client) Snapshot() ClientSnapshot { return c.core.Snapshot() }

// Configure replaces the settings. Policies keep their state.
// If settings is invalid, Configure keeps the old settings and returns the error of settings.Validate.
func (c *Client) Configure(settings ClientSettings) error { return c.core.Configure(settings) }

// Idempotent reports whether method, such as "/shop.Cart/Get", has an idempotency_level in its .proto file.
// It returns false for a method that is not in the global protobuf registry.
func Idempotent(method string) bool {
	fullName := strings.ReplaceAll(strings.TrimPrefix(method, "/"), "/", ".")
	descriptor, err := protoregistry.GlobalFiles.FindDescriptorByName(protoreflect.FullName(fullName))
	if err != nil {
		return false
	}
	options, _ := descriptor.Options().(*descriptorpb.MethodOptions)
	return options.GetIdempotencyLevel() != descriptorpb.MethodOptions_IDEMPOTENCY_UNKNOWN
}

// Judge classifies the error and the trailer of a call as a [Client] does. The outcome is:
//
//   - Throttled for [ErrThrottled].
//   - Rejected for UNAVAILABLE or RESOURCE_EXHAUSTED.
//   - TimedOut for DEADLINE_EXCEEDED.
//   - Errored for UNKNOWN, INTERNAL, DATA_LOSS, ABORTED or CANCELED.
//   - Succeeded otherwise. That includes codes such as NOT_FOUND, because the server processed the call.
func Judge(err error, trailer metadata.MD) Classification {
	if errors.Is(err, ErrThrottled) {
		return Classification{Outcome: policies.Throttled}
	}
	queueDelay, _ := parseDurationTrailer(trailer[queueDelayKey], time.Nanosecond)
	classification := Classification{Outcome: classifyCode(status.Code(err)), QueueDelay: queueDelay}
	if pushback := trailer[pushbackKey]; pushback != nil {
		hint, isValid := parseDurationTrailer(pushback, time.Millisecond)
		classification.RetryAfter = hint
		classification.Final = !isValid // In gRFC A6, an invalid pushback means "do not retry".
	}
	return classification
}

func classifyCode(code codes.Code) policies.Outcome {
	switch code {
	case codes.Unavailable, codes.ResourceExhausted:
		return policies.Rejected
	case codes.DeadlineExceeded:
		return policies.TimedOut
	case codes.Unknown, codes.Internal, codes.DataLoss, codes.Aborted, codes.Canceled:
		return policies.Errored
	default:
		return policies.Succeeded
	}
}
