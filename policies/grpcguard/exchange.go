package grpcguard

import (
	"context"
	"errors"
	"slices"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"example.com/qsim/policies/internal/guard"
)

// exchange implements [guard.Exchange] for one unary call.
type exchange struct {
	method            string
	request, response any
	responseType      protoreflect.MessageType // nil unless each attempt needs its own response message
	conn              *grpc.ClientConn
	invoke            grpc.UnaryInvoker
	inputOptions      []grpc.CallOption // passed to every attempt
	outputOptions     []grpc.CallOption // receive the result of the last attempt only
}

// callResult is the result of one attempt.
type callResult struct {
	err             error
	message         proto.Message // nil if the attempt decoded directly into exchange.response
	header, trailer metadata.MD
	peer            peer.Peer
}

// splitOptions separates the options that configure a call from those that receive its result.
func splitOptions(options []grpc.CallOption) (inputs, outputs []grpc.CallOption) {
	for _, option := range options {
		switch option.(type) {
		case grpc.HeaderCallOption, grpc.TrailerCallOption, grpc.PeerCallOption, grpc.OnFinishCallOption:
			outputs = append(outputs, option)
		default:
			inputs = append(inputs, option)
		}
	}
	return inputs, outputs
}

func (e *exchange) Send(
	ctx context.Context, cancel context.CancelFunc, attempt guard.Attempt,
) (*callResult, Classification) {
	defer cancel()
	result := &callResult{}
	response := e.response
	if e.responseType != nil {
		result.message = e.responseType.New().Interface()
		response = result.message
	}
	options := slices.Clip(e.inputOptions) // Concurrent attempts must not append to one array.
	options = append(options, grpc.Header(&result.header), grpc.Trailer(&result.trailer), grpc.Peer(&result.peer))
	result.err = e.invoke(withAttemptMetadata(ctx, attempt), e.method, e.request, response, e.conn, options...)
	return result, Judge(result.err, result.trailer)
}

// BufferAndClose returns result unchanged, because a unary call that has returned holds no resources.
func (*exchange) BufferAndClose(result *callResult) *callResult { return result }

// NewFailure converts err, which is ErrThrottled or the error of a context, to a gRPC status.
func (*exchange) NewFailure(err error) *callResult {
	if errors.Is(err, ErrThrottled) {
		return &callResult{err: throttledError{}}
	}
	return &callResult{err: status.FromContextError(err).Err()}
}

// deliverResult copies result to the caller's response message and output options.
func (e *exchange) deliverResult(result *callResult) {
	for _, option := range e.outputOptions {
		switch option := option.(type) {
		case grpc.HeaderCallOption:
			*option.HeaderAddr = result.header
		case grpc.TrailerCallOption:
			*option.TrailerAddr = result.trailer
		case grpc.PeerCallOption:
			*option.PeerAddr = result.peer
		case grpc.OnFinishCallOption:
			defer option.OnFinish(result.err) // The callback may read the response and the other outputs.
		}
	}
	if response, ok := e.response.(proto.Message); ok && result.message != nil && result.err == nil {
		proto.Reset(response)
		proto.Merge(response, result.message)
	}
}

// throttledError is ErrThrottled with the status code UNAVAILABLE.
type throttledError struct{}

func (throttledError) Error() string { return ErrThrottled.Error() }

func (throttledError) Unwrap() error { return ErrThrottled }

func (e throttledError) GRPCStatus() *status.Status { return status.New(codes.Unavailable, e.Error()) }
