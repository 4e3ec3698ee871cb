package guard

import (
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/diag"
	"example.com/qsim/policies"
	"example.com/qsim/policies/internal/guardtest"
)

func listInvalidPaths(t *testing.T, err error) (paths []string) {
	t.Helper()
	diagnostics, ok := errors.AsType[diag.Diagnostics](err)
	require.True(t, ok, "expected diag.Diagnostics, got %v", err)
	for _, diagnostic := range diagnostics {
		paths = append(paths, diagnostic.Path)
	}
	return paths
}

func TestServerSettingsValidateNamesInvalidKey(t *testing.T) {
	require.NoError(t, ServerSettings{}.Validate())
	custom := []policies.AdmissionConfig{{Settings: guardtest.PerCallerSettings{MaxAttempts: 101}}}
	for path, settings := range map[string]ServerSettings{
		"workers":                {Workers: -1},
		"retry_after":            {RetryAfter: -time.Second},
		"shed.default":           {Shed: &policies.ShedConfig{Default: []float64{0.7}}},
		"concurrency.limit":      {Concurrency: &policies.LimitConfig{}},
		"admission.max_attempts": {Admission: custom},
	} {
		assert.Equal(t, []string{path}, listInvalidPaths(t, settings.Validate()))
		_, err := NewServer(settings)
		assert.Equal(t, settings.Validate(), err, path)
	}
	twoErrors := ServerSettings{Workers: -1, RetryAfter: -time.Second}
	assert.Equal(t, []string{"workers", "retry_after"}, listInvalidPaths(t, twoErrors.Validate()))
}

func TestClientSettingsValidateNamesInvalidKey(t *testing.T) {
	require.NoError(t, ClientSettings{}.Validate())
	for path, settings := range map[string]ClientSettings{
		"timeout":           {Timeout: -time.Second},
		"criticality":       {Criticality: new(policies.BestEffort + 1)},
		"throttle.target":   {Throttle: &policies.ThrottleConfig{Kind: policies.Pace}},
		"concurrency.limit": {Concurrency: &policies.LimitConfig{}},
	} {
		assert.Equal(t, []string{path}, listInvalidPaths(t, settings.Validate()))
		_, err := NewClient(settings)
		assert.Equal(t, settings.Validate(), err, path)
	}
}

func TestSettingsBuiltInGoGetDefaultsOfFile(t *testing.T) {
	file := writeExperiment(t, `[client.web]
breaker = {}
budget.kind = "grpc"
[service.api]
shed = {}
concurrency.kind = "aimd"
`)
	expectedServer, err := LoadServer(file, "", "service.api")
	require.NoError(t, err)
	actualServer, err := ServerSettings{
		Shed: &policies.ShedConfig{}, Concurrency: &policies.LimitConfig{Kind: policies.AIMD},
	}.resolveSettings()
	require.NoError(t, err)
	assert.Equal(t, expectedServer, actualServer)

	expectedClient, err := LoadClient(file, "", "client.web")
	require.NoError(t, err)
	actualClient, err := ClientSettings{
		Breaker: &policies.BreakerConfig{}, Budget: &policies.BudgetConfig{Kind: policies.GRPCBudget},
	}.resolveSettings()
	require.NoError(t, err)
	assert.Equal(t, expectedClient, actualClient)
}

func TestRepeatedResolveIsMemoizedAndStillCopies(t *testing.T) {
	settings, err := LoadClient(writeExperiment(t, "client.web.breaker.min_calls = 7"), "", "client.web")
	require.NoError(t, err)
	first, err := settings.resolveSettings()
	require.NoError(t, err)
	second, err := settings.resolveSettings()
	require.NoError(t, err)
	assert.Same(t, first.Breaker, second.Breaker)

	settings.Breaker.MinCalls = -1
	assert.Equal(t, 7, second.Breaker.MinCalls)
	assert.Equal(t, []string{"breaker.min_calls"}, listInvalidPaths(t, settings.Validate()))
}

// observedBudget allows no retry, and counts requests in *RequestCount, which has no key.
type observedBudget struct{ RequestCount *int }

func (observedBudget) Traits() policies.Traits                    { return policies.Traits{} }
func (b observedBudget) NewPolicy() policies.RetryBudget          { return b }
func (b observedBudget) StartRequest(time.Duration)               { *b.RequestCount++ }
func (observedBudget) Observe(policies.AttemptResult)             {}
func (observedBudget) Spend(time.Duration, policies.Outcome) bool { return false }

func TestClientsDoNotShareUnkeyedFieldsOfEqualSettings(t *testing.T) {
	for range 2 {
		requestCount := new(0)
		budget := &policies.BudgetConfig{Kind: "observed", Settings: &observedBudget{RequestCount: requestCount}}
		client, err := NewClient(ClientSettings{Budget: budget})
		require.NoError(t, err)
		assert.Same(t, requestCount, client.settings.Budget.Settings.(*observedBudget).RequestCount)
	}
}
