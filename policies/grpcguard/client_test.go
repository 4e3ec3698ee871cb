package grpcguard

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	health "google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoregistry"
	"google.golang.org/protobuf/types/descriptorpb"

	"example.com/qsim/policies"
)

var threeAttempts = policies.RetryConfig{Attempts: 3}

func TestClientRetriesByIdempotencyCodeAndPushback(t *testing.T) {
	for name, c := range map[string]struct {
		code             codes.Code
		pushback         []string
		idempotent       func(string) bool
		expectedCalls    int32
		expectedDuration time.Duration
	}{
		"not idempotent":    {codes.Unavailable, nil, nil, 1, 0},
		"unavailable":       {codes.Unavailable, nil, matchAnyMethod, 3, 0},
		"not found":         {codes.NotFound, nil, matchAnyMethod, 1, 0},
		"pushback":          {codes.ResourceExhausted, []string{"300"}, matchAnyMethod, 3, 600 * time.Millisecond},
		"negative pushback": {codes.Unavailable, []string{"-1"}, matchAnyMethod, 1, 0},
		"repeated pushback": {codes.Unavailable, []string{"1", "2"}, matchAnyMethod, 1, 0},
	} {
		synctest.Test(t, func(t *testing.T) {
			service := &fakeService{handleCheck: func(ctx context.Context, _ int32) error {
				_ = grpc.SetTrailer(ctx, metadata.MD{pushbackKey: c.pushback})
				return status.Error(c.code, "test status")
			}}
			clientGuard := NewClient(ClientSettings{Retry: threeAttempts})
			clientGuard.Idempotent = c.idempotent
			startTime := time.Now()
			_, err := startGuardedClient(t, clientGuard, service).Check(t.Context(), nil)
			assert.Equal(t, c.code, status.Code(err), name)
			assert.Equal(t, c.expectedCalls, service.callCount.Load(), name)
			assert.Equal(t, c.expectedDuration, time.Since(startTime), name)
		})
	}
}

func TestClientReturnsResponseAndHeaderOfWinningHedge(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		service := &fakeService{handleCheck: func(ctx context.Context, callNumber int32) error {
			deadline, _ := ctx.Deadline()
			if callNumber == 1 {
				<-ctx.Done()
			}
			assert.Equal(t, policies.Default, Criticality(ctx), "the server trusts no caller")
			return grpc.SetHeader(ctx, metadata.Pairs("remaining", time.Until(deadline).String()))
		}}
		clientGuard := newIdempotentClient(ClientSettings{
			Criticality: new(policies.Critical),
			Timeout:     5 * time.Second,
			Hedge:       &policies.HedgeConfig{After: time.Second, Cancel: true},
		})
		server := NewServer(ServerSettings{Workers: 2})
		client := startServer(t, server, service, grpc.WithUnaryInterceptor(clientGuard.Unary))
		var header metadata.MD
		response, err := client.Check(t.Context(), &health.HealthCheckRequest{}, grpc.Header(&header))
		require.NoError(t, err)
		synctest.Wait()
		assert.EqualValues(t, 2, response.GetStatus())
		assert.Equal(t, []string{"4s"}, header["remaining"])
		assert.Zero(t, server.Snapshot().Busy)
	})
}

func TestInvalidPushbackStopsNewAttemptsButNotRunningOnes(t *testing.T) {
	for _, firstCode := range []codes.Code{codes.OK, codes.Unavailable} {
		synctest.Test(t, func(t *testing.T) {
			service := &fakeService{handleCheck: func(ctx context.Context, callNumber int32) error {
				if callNumber == 1 {
					time.Sleep(time.Minute)
					return status.Error(firstCode, "slow attempt")
				}
				_ = grpc.SetTrailer(ctx, metadata.Pairs(pushbackKey, "invalid"))
				return status.Error(codes.Unavailable, "do not retry")
			}}
			hedge := &policies.HedgeConfig{After: time.Second, Copies: 5}
			clientGuard := newIdempotentClient(ClientSettings{Retry: threeAttempts, Hedge: hedge})
			server := NewServer(ServerSettings{Workers: 2})
			client := startServer(t, server, service, grpc.WithUnaryInterceptor(clientGuard.Unary))
			_, err := client.Check(t.Context(), &health.HealthCheckRequest{})
			assert.Equal(t, firstCode, status.Code(err))
			assert.EqualValues(t, 2, service.callCount.Load(), "no hedge or retry may follow the pushback")
		})
	}
}

// The first call makes three attempts, which open the breaker. The second call makes none.
func TestClientCallsOnFinishOncePerCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		settings := ClientSettings{Retry: threeAttempts, Breaker: &policies.BreakerConfig{MinCalls: 3}}
		client := startGuardedClient(t, newIdempotentClient(settings), newConstantService(codes.Internal))
		for range 2 {
			var finishErrors []error
			onFinish := grpc.OnFinish(func(err error) { finishErrors = append(finishErrors, err) })
			_, err := client.Check(t.Context(), nil, onFinish)
			assert.Equal(t, []error{err}, finishErrors)
		}
	})
}

func newMethodDescriptor(
	name string, level descriptorpb.MethodOptions_IdempotencyLevel,
) *descriptorpb.MethodDescriptorProto {
	return &descriptorpb.MethodDescriptorProto{
		Name:       &name,
		InputType:  new("Item"),
		OutputType: new("Item"),
		Options:    &descriptorpb.MethodOptions{IdempotencyLevel: &level},
	}
}

func TestIdempotentReadsIdempotencyLevel(t *testing.T) {
	methods := []*descriptorpb.MethodDescriptorProto{
		newMethodDescriptor("Get", descriptorpb.MethodOptions_NO_SIDE_EFFECTS),
		newMethodDescriptor("Add", descriptorpb.MethodOptions_IDEMPOTENCY_UNKNOWN),
	}
	file, err := protodesc.NewFile(&descriptorpb.FileDescriptorProto{
		Name:        new("shop.proto"),
		Package:     new("shop"),
		MessageType: []*descriptorpb.DescriptorProto{{Name: new("Item")}},
		Service:     []*descriptorpb.ServiceDescriptorProto{{Name: new("Cart"), Method: methods}},
	}, nil)
	require.NoError(t, err)
	if _, err := protoregistry.GlobalFiles.FindFileByPath(file.Path()); err != nil { // With -count=2 it is registered.
		require.NoError(t, protoregistry.GlobalFiles.RegisterFile(file))
	}
	assert.True(t, Idempotent("/shop.Cart/Get"))
	for _, method := range []string{"/shop.Cart/Add", "/shop.Cart/Missing", "/shop.Item", ""} {
		assert.False(t, Idempotent(method), method)
	}
}
