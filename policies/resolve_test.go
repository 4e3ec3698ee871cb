package policies_test

import (
	"math"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/internal/config"
	"example.com/qsim/policies"
)

// decodeTOML decodes text as the table of a service or a caller.
func decodeTOML[T any](t *testing.T, registry *policies.Registry, text string) (decoded T, err error) {
	t.Helper()
	tree, diagnostics := config.Parse("test.toml", []byte(text))
	require.Empty(t, diagnostics)
	decoder := config.Decoder{Kinds: registry}
	if !decoder.Decode(tree, &decoded) {
		return decoded, decoder.Diagnostics
	}
	return decoded, nil
}

// assertResolvesLikeTOML also checks that resolving is idempotent, since a guard resolves what it has loaded.
func assertResolvesLikeTOML[C interface{ Resolve() (C, error) }](t *testing.T, text string, builtInGo C) {
	t.Helper()
	expected, err := decodeTOML[C](t, nil, text)
	require.NoError(t, err, text)
	for _, source := range []C{builtInGo, expected} {
		actual, err := source.Resolve()
		require.NoError(t, err, text)
		assert.Equal(t, expected, actual, text)
	}
}

func TestServerConfigResolvesLikeTOML(t *testing.T) {
	for text, builtInGo := range map[string]policies.ServerConfig{
		"":                            {},
		"shed = {}":                   {Shed: &policies.ShedConfig{}},
		"shed.default = false":        {Shed: &policies.ShedConfig{Default: []float64{}}},
		"shed.window = '0s'":          {Shed: &policies.ShedConfig{Window: new(time.Duration(0))}},
		"queue.codel = true":          {Queue: policies.QueueConfig{CoDel: &policies.CoDelConfig{}}},
		"queue.limit = 0":             {Queue: policies.QueueConfig{Limit: new(0)}},
		"quota = {rate=0, burst=0}":   {Quota: &policies.QuotaConfig{Burst: new(0)}},
		"concurrency = 5":             {Concurrency: &policies.LimitConfig{Limit: 5}},
		"concurrency.kind = 'Vegas' ": {Concurrency: &policies.LimitConfig{Kind: policies.Vegas}},
	} {
		assertResolvesLikeTOML(t, text, builtInGo)
	}
}

func TestCallerConfigResolvesLikeTOML(t *testing.T) {
	for text, builtInGo := range map[string]policies.CallerConfig{
		"":                                   {},
		"send_deadline = false":              {SendDeadline: new(false)},
		"criticality = 'default'":            {Criticality: new(policies.Default)},
		"retry = {attempts=inf, on=[]}":      {Retry: policies.RetryConfig{Attempts: math.MaxInt, On: []policies.Failure{}}},
		"breaker = true":                     {Breaker: &policies.BreakerConfig{}},
		"budget = {kind='ratio', ratio=0.1}": {Budget: &policies.BudgetConfig{Ratio: 0.1}},
		"budget = 'tokens'":                  {Budget: &policies.BudgetConfig{Kind: policies.TokenBudget}},
		"budget = 'grpc'":                    {Budget: &policies.BudgetConfig{Kind: policies.GRPCBudget}},
		"throttle = 'adaptive'":              {Throttle: &policies.ThrottleConfig{}},
		"hedge = 'p95'":                      {Hedge: &policies.HedgeConfig{AfterRule: "p95"}},
		"hedge = '0s'":                       {Hedge: &policies.HedgeConfig{}},
	} {
		assertResolvesLikeTOML(t, text, builtInGo)
	}
}

func TestResolveAppliesDocumentedDefaults(t *testing.T) {
	actual, err := policies.ServerConfig{Shed: &policies.ShedConfig{}}.Resolve()
	require.NoError(t, err)
	assert.Equal(t, 1, actual.Workers)
	assert.Equal(t, []float64{0.85, 0.95}, actual.Shed.Default)
}

func TestInvalidServerConfigFailsAtConstruction(t *testing.T) {
	for expected, invalid := range map[string]policies.ServerConfig{
		"shed.default: expected [start, full] with start <= full, got [0.7]": {
			Shed: &policies.ShedConfig{Default: []float64{0.7}},
		},
		"concurrency.max: max (5) is less than min (10); set max to at least 10": {
			Concurrency: &policies.LimitConfig{Kind: policies.AIMD, Min: 10, Max: 5},
		},
		"concurrency.limit: is missing":          {Concurrency: &policies.LimitConfig{}},
		`"aim" is not a registered kind`:         {Concurrency: &policies.LimitConfig{Kind: "aim"}},
		"admission.kind: is missing":             {Admission: []policies.AdmissionConfig{{}}},
		"workers: -1 is too small":               {Workers: -1},
		"queue.order: 9 is not a valid choice":   {Queue: policies.QueueConfig{Order: 9}},
		`queue.max_delay: "-1s" is negative`:     {Queue: policies.QueueConfig{MaxDelay: -time.Second}},
		"quota.rate: nan is not a number; write": {Quota: &policies.QuotaConfig{Rate: math.NaN()}},
	} {
		_, err := invalid.Resolve()
		require.ErrorContains(t, err, expected)
		assert.PanicsWithError(t, err.Error(), func() { newTestServer(invalid) })
	}
}

func TestInvalidCallerConfigFailsAtConstruction(t *testing.T) {
	invalid := policies.CallerConfig{Throttle: &policies.ThrottleConfig{Kind: policies.Pace}}
	assert.PanicsWithError(t, `throttle.target: is missing; add target = "50ms"`, func() {
		policies.NewCaller(invalid, newRandom())
	})
}

func TestResolveUsesKindChangedAfterLoading(t *testing.T) {
	loaded, err := decodeTOML[policies.ServerConfig](t, nil, "concurrency = 'aimd'")
	require.NoError(t, err)
	loaded.Concurrency.Kind = policies.Vegas
	assertResolvesLikeTOML(t, "concurrency = 'vegas'", loaded)
}
