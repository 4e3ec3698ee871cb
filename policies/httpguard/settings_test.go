package httpguard

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/policies"
)

func TestConstructorsPanicWithDiagnosticsOfInvalidSettings(t *testing.T) {
	server := ServerSettings{Shed: &policies.ShedConfig{Default: []float64{0.7}}}
	require.ErrorContains(t, server.Validate(), "shed.default: ")
	assert.PanicsWithError(t, "httpguard: NewServer: "+server.Validate().Error(), func() { NewServer(server) })

	client := ClientSettings{Concurrency: &policies.LimitConfig{}}
	require.ErrorContains(t, client.Validate(), "concurrency.limit: ")
	assert.PanicsWithError(t, "httpguard: NewTransport: "+client.Validate().Error(), func() { NewTransport(client) })
}

func TestServerConfigureAppliesOnlyValidSettings(t *testing.T) {
	rejectAll := &policies.QuotaConfig{Burst: new(0)}
	server := NewServer(ServerSettings{Quota: rejectAll, RetryAfter: 3 * time.Second})

	require.ErrorContains(t, server.Configure(ServerSettings{Workers: -1, RetryAfter: time.Minute}), "workers: ")
	recorder := serveRequest(server, noopHandler)
	assert.Equal(t, http.StatusTooManyRequests, recorder.Code)
	assert.Equal(t, "3", recorder.Header().Get("Retry-After"))

	require.NoError(t, server.Configure(ServerSettings{}))
	assert.Equal(t, http.StatusOK, serveRequest(server, noopHandler).Code)
}

func TestTransportConfigureAppliesOnlyValidSettings(t *testing.T) {
	transport, backend := newTestTransport(policies.CallerConfig{Retry: threeAttempts}, newConstantResponder(503, 0))

	require.ErrorContains(t, transport.Configure(ClientSettings{Timeout: -time.Second}), "timeout: ")
	_, err := sendGet(t.Context(), transport)
	require.NoError(t, err)
	assert.EqualValues(t, 3, backend.attemptCount.Load())

	require.NoError(t, transport.Configure(ClientSettings{}))
	_, err = sendGet(t.Context(), transport)
	require.NoError(t, err)
	assert.EqualValues(t, 3+1, backend.attemptCount.Load())
}

func TestNewTransportCopiesSettings(t *testing.T) {
	criticality := policies.Critical
	transport, _ := newTestTransport(policies.CallerConfig{Criticality: &criticality}, newConstantResponder(200, 0))
	criticality = policies.BestEffort
	response, err := sendGet(t.Context(), transport)
	require.NoError(t, err)
	assert.Equal(t, "critical", response.Request.Header.Get("Criticality"))
}
