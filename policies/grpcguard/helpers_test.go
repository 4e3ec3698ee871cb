package grpcguard

import (
	"context"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials/insecure"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"
)

// fakeService implements the health service, which has one unary method and one stream, and needs no generated code.
// It uses the Status of a response to return a number to the test.
type fakeService struct {
	health.UnimplementedHealthServer
	callCount atomic.Int32
	// handleCheck returns the error of Check. callNumber counts from 1.
	handleCheck func(ctx context.Context, callNumber int32) error
}

// newConstantService returns a service whose Check always returns code.
func newConstantService(code codes.Code) *fakeService {
	return &fakeService{handleCheck: func(context.Context, int32) error { return status.Error(code, "test status") }}
}

// Check responds with the number of the call.
func (s *fakeService) Check(ctx context.Context, _ *health.HealthCheckRequest) (*health.HealthCheckResponse, error) {
	callNumber := s.callCount.Add(1)
	response := &health.HealthCheckResponse{Status: health.HealthCheckResponse_ServingStatus(callNumber)}
	return response, s.handleCheck(ctx, callNumber)
}

// Watch sends the criticality of the stream, and then blocks until the stream is canceled.
func (s *fakeService) Watch(_ *health.HealthCheckRequest, stream health.Health_WatchServer) error {
	criticality := Criticality(stream.Context())
	response := &health.HealthCheckResponse{Status: health.HealthCheckResponse_ServingStatus(criticality)}
	if err := stream.Send(response); err != nil {
		return err
	}
	<-stream.Context().Done()
	return nil
}

// startServer serves service behind serverGuard on an in-memory listener, and returns a client of it.
func startServer(
	t *testing.T, serverGuard *Server, service *fakeService, options ...grpc.DialOption,
) health.HealthClient {
	t.Helper()
	listener := bufconn.Listen(1 << 16)
	server := grpc.NewServer(
		grpc.UnaryInterceptor(serverGuard.Unary), grpc.StreamInterceptor(serverGuard.Stream), grpc.WaitForHandlers(true),
	)
	health.RegisterHealthServer(server, service)
	go func() { _ = server.Serve(listener) }()

	dial := func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }
	options = append(options, grpc.WithTransportCredentials(insecure.NewCredentials()), grpc.WithContextDialer(dial))
	conn, err := grpc.NewClient("passthrough:///memory", options...)
	require.NoError(t, err)
	t.Cleanup(func() {
		assert.NoError(t, conn.Close())
		server.Stop()
	})
	return health.NewHealthClient(conn)
}

// startGuardedClient is startServer with default server settings, and with clientGuard in the client.
func startGuardedClient(t *testing.T, clientGuard *Client, service *fakeService) health.HealthClient {
	t.Helper()
	return startServer(t, NewServer(ServerSettings{}), service, grpc.WithUnaryInterceptor(clientGuard.Unary))
}

func matchAnyMethod(string) bool { return true }

// newIdempotentClient returns a Client that may retry and hedge every method.
func newIdempotentClient(settings ClientSettings) *Client {
	client := NewClient(settings)
	client.Idempotent = matchAnyMethod
	return client
}

// collectCodes makes callCount consecutive calls, and returns their status codes.
func collectCodes(ctx context.Context, client health.HealthClient, callCount int) (actual []codes.Code) {
	for range callCount {
		_, err := client.Check(ctx, &health.HealthCheckRequest{})
		actual = append(actual, status.Code(err))
	}
	return actual
}
