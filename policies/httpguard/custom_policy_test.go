package httpguard

import (
	"net/http"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/policies"
	"example.com/qsim/policies/internal/guardtest"
)

func loadCustomServer(t *testing.T, variant string) *Server {
	t.Helper()
	file := guardtest.WriteExperiment(t)
	settings, err := LoadServer(file, variant, "service.api", WithRegistry(guardtest.NewRegistry()))
	require.NoError(t, err)
	return NewServer(settings)
}

func loadCustomCaller(t *testing.T, variant string) policies.CallerConfig {
	t.Helper()
	file := guardtest.WriteExperiment(t)
	settings, err := LoadClient(file, variant, "client.web", WithRegistry(guardtest.NewRegistry()))
	require.NoError(t, err)
	return settings.CallerConfig
}

// serveTenants sends one request for each of tenants, in order, and returns the statuses.
func serveTenants(server *Server, tenants ...string) (statuses []int) {
	server.Caller = readTenant
	for _, tenant := range tenants {
		statuses = append(statuses, serveRequest(server, noopHandler, "Tenant", tenant).Code)
	}
	return statuses
}

func TestLoadRejectsCustomKindWithoutRegistry(t *testing.T) {
	file := guardtest.WriteExperiment(t)
	_, err := LoadServer(file, "admission", "service.api")
	require.ErrorContains(t, err, `"per_caller" is not a registered kind`)
	_, err = LoadClient(file, "throttle", "client.web")
	assert.ErrorContains(t, err, `"first_attempts" is not a registered kind`)
}

func TestServerAppliesCustomAdmissionPolicyFromFile(t *testing.T) {
	server := loadCustomServer(t, "admission")
	assert.Equal(t, []int{200, 200, 200, 503, 200}, serveTenants(server, "a", "a", "a", "a", "b"))
	assert.Equal(t, ServerSnapshot{Arrived: 5, Started: 4, Rejected: 1}, server.Snapshot())
}

// The default of max_attempts is 2.
func TestServerAppliesCustomAdmissionPolicyBuiltInGo(t *testing.T) {
	settings := ServerSettings{Admission: []policies.AdmissionConfig{{Settings: guardtest.PerCallerSettings{}}}}
	server := NewServer(settings)
	assert.Equal(t, []int{200, 200, 503}, serveTenants(server, "a", "a", "a"))

	settings.Workers = 2
	require.NoError(t, server.Configure(settings))
	assert.Equal(t, []int{503}, serveTenants(server, "a"), "a policy whose settings are unchanged must keep its state")
}

func TestServerAppliesCustomLimitAlgorithm(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := loadCustomServer(t, "limit")
		countRejections := func(concurrency int) uint64 {
			before := server.Snapshot().Rejected
			var requests sync.WaitGroup
			for range concurrency {
				requests.Go(func() {
					serveRequest(server, func(http.ResponseWriter, *http.Request) { time.Sleep(10 * time.Millisecond) })
				})
			}
			requests.Wait()
			return server.Snapshot().Rejected - before
		}
		require.Zero(t, countRejections(4), "the initial limit is 8")
		for range 200 {
			require.Zero(t, countRejections(1))
		}
		assert.EqualValues(t, 3, countRejections(4), "the algorithm lowers the limit to 1")
	})
}

func TestTransportAppliesCustomThrottle(t *testing.T) {
	transport, _ := newTestTransport(loadCustomCaller(t, "throttle"), newConstantResponder(200, 0))
	for _, expected := range []error{nil, nil, nil, ErrThrottled} {
		_, err := sendGet(t.Context(), transport)
		require.ErrorIs(t, err, expected)
	}
	assert.Equal(t, ClientSnapshot{Requests: 4, Attempts: 3, Succeeded: 3, Throttled: 1}, transport.Snapshot())
}

// The three requests make 3, 2 and 1 attempts.
func TestTransportAppliesCustomRetryBudget(t *testing.T) {
	transport, _ := newTestTransport(loadCustomCaller(t, "budget"), newConstantResponder(503, 0))
	for range 3 {
		_, err := sendGet(t.Context(), transport)
		require.NoError(t, err)
	}
	assert.Equal(t, ClientSnapshot{Requests: 3, Attempts: 6, Retries: 3, Rejected: 3}, transport.Snapshot())
}

// panickingThrottle panics on each attempt whose criticality is BestEffort.
type panickingThrottle struct{}

func (panickingThrottle) Traits() policies.Traits { return policies.Traits{} }

func (p panickingThrottle) NewPolicy() policies.Throttle { return p }

func (panickingThrottle) Admit(_ time.Duration, criticality policies.Criticality, _ policies.Random) time.Duration {
	if criticality == policies.BestEffort {
		panic("throttle panic")
	}
	return 0
}

func (panickingThrottle) Observe(time.Duration, policies.AttemptResult) {}

func TestTransportReleasesLockAfterPolicyPanic(t *testing.T) {
	config := policies.CallerConfig{Throttle: &policies.ThrottleConfig{Settings: panickingThrottle{}}}
	transport, _ := newTestTransport(config, newConstantResponder(200, 0))
	assert.PanicsWithValue(t, "throttle panic", func() {
		_, _ = sendGet(WithCriticality(t.Context(), policies.BestEffort), transport)
	})
	_, err := sendGet(t.Context(), transport)
	assert.NoError(t, err)
}
