package live

import (
	"context"
	"net"
	"strings"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/emptypb"
	"google.golang.org/protobuf/types/known/wrapperspb"

	"example.com/qsim/policies"
	"example.com/qsim/policies/grpcguard"
)

// grpcProtocol has one unary method. Its request is empty, and its response is true if the attempt was degraded.
type grpcProtocol struct{}

func (grpcProtocol) String() string { return "gRPC" }

const (
	grpcServiceName = "qsim.Live"
	grpcMethodName  = "Work"
	grpcFullMethod  = "/" + grpcServiceName + "/" + grpcMethodName
)

var grpcCodeByOutcome = [...]codes.Code{
	policies.Succeeded: codes.OK,
	policies.Errored:   codes.Internal,
	policies.Rejected:  codes.Unavailable,
	policies.TimedOut:  codes.DeadlineExceeded,
}

// readMetadata returns the value of key in the incoming metadata of ctx, or "".
func readMetadata(ctx context.Context, key string) string {
	return strings.Join(metadata.ValueFromIncomingContext(ctx, key), "")
}

func (grpcProtocol) startServer(t *task, listener net.Listener) error {
	run := t.run
	guard := grpcguard.NewServer(t.service.buildSettings())
	guard.TrustCriticality = func(context.Context) bool { return true }
	guard.Caller = func(ctx context.Context) string { return readMetadata(ctx, callerIndexHeader) }
	t.guard = guard

	server := grpc.NewServer(grpc.WaitForHandlers(true))
	method := grpc.MethodDesc{MethodName: grpcMethodName, Handler: newGRPCHandler(t, guard)}
	server.RegisterService(&grpc.ServiceDesc{ServiceName: grpcServiceName, Methods: []grpc.MethodDesc{method}}, nil)
	run.goroutines.Go(func() { _ = server.Serve(listener) }) // If it stops early, its callers record the failure.
	run.cleanups = append(run.cleanups, guard.Close, server.Stop)

	conn, err := grpc.NewClient("passthrough:///"+t.address,
		grpc.WithContextDialer(run.config.network.dial), grpc.WithTransportCredentials(insecure.NewCredentials()))
	if err != nil {
		return err
	}
	conn.Connect()
	t.grpcConn = conn
	run.cleanups = append(run.cleanups, func() { _ = conn.Close() })
	return nil
}

// newGRPCHandler chains t.receiveAttempt, guard and t.handleAttempt.
func newGRPCHandler(t *task, guard *grpcguard.Server) grpc.MethodHandler {
	handleAdmitted := func(ctx context.Context, _ any) (any, error) {
		result := t.handleAttempt(ctx, grpcguard.Degraded(ctx))
		grpcguard.SetPushback(ctx, result.RetryAfter)
		err := status.Error(grpcCodeByOutcome[result.Outcome], "failure modeled by the experiment") // nil for OK
		return wrapperspb.Bool(result.isDegraded), err
	}
	//nolint:revive // grpc.MethodHandler does not take the context first.
	return func(_ any, ctx context.Context, decode func(any) error, _ grpc.UnaryServerInterceptor) (reply any, err error) {
		if err := decode(&emptypb.Empty{}); err != nil {
			return nil, err
		}
		origin := parseAttemptOrigin(readMetadata(ctx, callerIndexHeader), readMetadata(ctx, requestIDHeader))
		t.receiveAttempt(ctx, origin, func(ctx context.Context) {
			reply, err = guard.Unary(ctx, nil, &grpc.UnaryServerInfo{FullMethod: grpcFullMethod}, handleAdmitted)
		})
		return reply, err
	}
}

type grpcClient struct{ *grpcguard.Client }

func (grpcProtocol) newClient(settings grpcguard.ClientSettings) guardedClient {
	client := grpcguard.NewClient(settings)
	client.Idempotent = func(string) bool { return true }
	return grpcClient{Client: client}
}

func (c grpcClient) send(ctx context.Context, r *request) response {
	callerIndex, requestID := r.formatOrigin()
	ctx = metadata.AppendToOutgoingContext(ctx, callerIndexHeader, callerIndex, requestIDHeader, requestID)
	var isDegraded wrapperspb.BoolValue
	var trailer metadata.MD
	err := c.Unary(ctx, grpcFullMethod, &emptypb.Empty{}, &isDegraded, nil, newGRPCBalancer(r), grpc.Trailer(&trailer))
	return response{Classification: grpcguard.Judge(err, trailer), isDegraded: err == nil && isDegraded.GetValue()}
}

// newGRPCBalancer returns the invoker below the guard. It sends each attempt to the task that r selects.
func newGRPCBalancer(r *request) grpc.UnaryInvoker {
	return func(
		ctx context.Context, method string, args, reply any, _ *grpc.ClientConn, options ...grpc.CallOption,
	) error {
		t := r.startAttempt()
		defer r.finishAttempt(t)
		err := t.grpcConn.Invoke(ctx, method, args, reply, options...)
		if err != nil && t.grpcConn.GetState() == connectivity.TransientFailure {
			r.recordConnectionError(err)
		}
		return err
	}
}
