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
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"example.com/qsim/policies"
)

// The stream occupies the only worker, and the quota has tokens for the first three calls.
func TestServerReturnsUnavailableForOverloadAndResourceExhaustedForQuota(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := NewServer(ServerSettings{
			RetryAfter: 1500 * time.Microsecond,
			Queue:      policies.QueueConfig{Limit: new(0)},
			Quota:      &policies.QuotaConfig{Burst: new(3)},
		})
		server.TrustCriticality = func(context.Context) bool { return true }
		client := startServer(t, server, newConstantService(codes.OK))

		ctx, disconnect := context.WithCancel(metadata.AppendToOutgoingContext(t.Context(), "criticality", "best_effort"))
		stream, err := client.Watch(ctx, nil)
		require.NoError(t, err)
		firstMessage, err := stream.Recv()
		require.NoError(t, err)
		assert.EqualValues(t, policies.BestEffort, firstMessage.GetStatus())

		stream, err = client.Watch(t.Context(), nil)
		require.NoError(t, err)
		_, err = stream.Recv()
		assert.Equal(t, codes.Unavailable, status.Code(err))
		for _, expected := range []codes.Code{codes.Unavailable, codes.ResourceExhausted} {
			var trailer metadata.MD
			_, err = client.Check(t.Context(), nil, grpc.Trailer(&trailer))
			assert.Equal(t, expected, status.Code(err))
			assert.Equal(t, []string{"2"}, trailer["grpc-retry-pushback-ms"])
		}
		server.Exempt = matchAnyMethod
		_, err = client.Check(t.Context(), nil)
		require.NoError(t, err)
		disconnect()
		synctest.Wait()
		assert.Equal(t, ServerSnapshot{Arrived: 4, Started: 1, Rejected: 2, OverQuota: 1}, server.Snapshot())
	})
}

func TestServerPushbackDelaysBuiltInGRPCRetries(t *testing.T) {
	const serviceConfig = `{"methodConfig": [{"name": [{}], "retryPolicy": {
		"maxAttempts": 3, "initialBackoff": "1s", "maxBackoff": "1s", "backoffMultiplier": 1,
		"retryableStatusCodes": ["UNAVAILABLE"]}}]}`
	synctest.Test(t, func(t *testing.T) {
		server := NewServer(ServerSettings{RetryAfter: 7 * time.Second})
		server.Close()
		client := startServer(t, server, &fakeService{}, grpc.WithDefaultServiceConfig(serviceConfig))
		startTime := time.Now()
		_, err := client.Check(t.Context(), nil)
		assert.Equal(t, codes.Unavailable, status.Code(err))
		assert.Equal(t, 14*time.Second, time.Since(startTime))
	})
}

func TestServerReleasesWorkerAfterHandlerPanic(t *testing.T) {
	server := NewServer(ServerSettings{})
	handler := func(context.Context, any) (any, error) { panic("handler panic") }
	assert.Panics(t, func() { _, _ = server.Unary(t.Context(), nil, &grpc.UnaryServerInfo{}, handler) })
	assert.Equal(t, ServerSnapshot{Arrived: 1, Started: 1}, server.Snapshot())
}
