package grpcguard

import (
	"context"
	"strings"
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

	"example.com/qsim/policies/internal/guardtest"
)

// startCustomVariant loads both guards from a variant of guardtest's experiment, and connects them to service.
// The server identifies a caller by its tenant metadata.
func startCustomVariant(t *testing.T, variant string, service *fakeService) health.HealthClient {
	t.Helper()
	file, option := guardtest.WriteExperiment(t), WithRegistry(guardtest.NewRegistry())
	serverSettings, err := LoadServer(file, variant, "service.api", option)
	require.NoError(t, err)
	clientSettings, err := LoadClient(file, variant, "client.web", option)
	require.NoError(t, err)
	server := NewServer(serverSettings)
	server.Caller = func(ctx context.Context) string {
		return strings.Join(metadata.ValueFromIncomingContext(ctx, "tenant"), "")
	}
	return startServer(t, server, service, grpc.WithUnaryInterceptor(newIdempotentClient(clientSettings).Unary))
}

func TestServerAppliesCustomAdmissionPolicy(t *testing.T) {
	client := startCustomVariant(t, "admission", newConstantService(codes.OK))
	for _, tenant := range []string{"a", "b"} {
		ctx := metadata.AppendToOutgoingContext(t.Context(), "tenant", tenant)
		assert.Equal(t, []codes.Code{codes.OK, codes.OK, codes.OK, codes.Unavailable}, collectCodes(ctx, client, 4))
	}
}

func TestServerAppliesCustomLimitAlgorithm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		client := startCustomVariant(t, "limit", &fakeService{handleCheck: func(context.Context, int32) error {
			time.Sleep(10 * time.Millisecond)
			return nil
		}})
		overlapCalls := func() (secondCode codes.Code) {
			go collectCodes(t.Context(), client, 1)
			synctest.Wait()
			secondCode = collectCodes(t.Context(), client, 1)[0]
			time.Sleep(time.Second)
			return secondCode
		}
		require.Equal(t, codes.OK, overlapCalls(), "the initial limit is 8")
		require.NotContains(t, collectCodes(t.Context(), client, 200), codes.Unavailable)
		assert.Equal(t, codes.Unavailable, overlapCalls(), "the algorithm lowers the limit to 1")
	})
}

func TestClientAppliesCustomThrottle(t *testing.T) {
	service := newConstantService(codes.OK)
	client := startCustomVariant(t, "throttle", service)
	assert.Equal(t, []codes.Code{codes.OK, codes.OK, codes.OK}, collectCodes(t.Context(), client, 3))
	_, err := client.Check(t.Context(), nil)
	require.ErrorIs(t, err, ErrThrottled)
	assert.Equal(t, codes.Unavailable, status.Code(err))
	assert.EqualValues(t, 3, service.callCount.Load())
}

func TestClientAppliesCustomRetryBudget(t *testing.T) {
	service := newConstantService(codes.Unavailable)
	collectCodes(t.Context(), startCustomVariant(t, "budget", service), 3)
	assert.EqualValues(t, 3+2+1, service.callCount.Load())
}
