package grpcguard

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"

	"example.com/qsim/policies"
)

func TestConstructorsPanicWithDiagnosticsOfInvalidSettings(t *testing.T) {
	client := ClientSettings{Throttle: &policies.ThrottleConfig{Kind: policies.Pace}}
	require.ErrorContains(t, client.Validate(), "throttle.target: ")
	assert.PanicsWithError(t, "grpcguard: NewClient: "+client.Validate().Error(), func() { NewClient(client) })

	server := ServerSettings{RetryAfter: -time.Second}
	require.ErrorContains(t, server.Validate(), "retry_after: ")
	assert.PanicsWithError(t, "grpcguard: NewServer: "+server.Validate().Error(), func() { NewServer(server) })
}

func TestConfigureAppliesOnlyValidSettings(t *testing.T) {
	server := NewServer(ServerSettings{Quota: &policies.QuotaConfig{Burst: new(0)}})
	clientGuard := newIdempotentClient(ClientSettings{Retry: threeAttempts})
	client := startServer(t, server, newConstantService(codes.Internal), grpc.WithUnaryInterceptor(clientGuard.Unary))

	require.ErrorContains(t, server.Configure(ServerSettings{Workers: -1}), "workers: ")
	require.ErrorContains(t, clientGuard.Configure(ClientSettings{Timeout: -time.Second}), "timeout: ")
	assert.Equal(t, []codes.Code{codes.ResourceExhausted}, collectCodes(t.Context(), client, 1))
	assert.EqualValues(t, 3, server.Snapshot().Arrived)

	require.NoError(t, server.Configure(ServerSettings{}))
	require.NoError(t, clientGuard.Configure(ClientSettings{}))
	assert.Equal(t, []codes.Code{codes.Internal}, collectCodes(t.Context(), client, 1))
	assert.EqualValues(t, 3+1, server.Snapshot().Arrived)
}
