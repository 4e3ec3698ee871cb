package policies_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
	"example.com/qsim/policies"
)

// everyNthSettings admits every Nth attempt.
type everyNthSettings struct {
	N       int `key:"n" is:"positive" default:"2"`
	OnAdmit func()
}

func (everyNthSettings) Traits() policies.Traits { return policies.Traits{Stateful: true} }

func (s everyNthSettings) NewPolicy() policies.AdmissionPolicy { return &everyNth{settings: s} }

func (s everyNthSettings) Reconfigure(policy policies.AdmissionPolicy) {
	policy.(*everyNth).settings = s
}

func (s everyNthSettings) Validate(report diag.Reporter) {
	if s.N == 13 {
		report("n", "13 is not allowed", "use 12")
	}
}

type everyNth struct {
	settings     everyNthSettings
	arrivalCount int
}

func (p *everyNth) Admit(time.Duration, policies.Arrival, policies.ServerLoad, policies.Random) bool {
	p.arrivalCount++
	if p.settings.OnAdmit != nil {
		p.settings.OnAdmit()
	}
	return p.arrivalCount%p.settings.N == 0
}

// constantLimit is a LimitAlgorithm that always requests the same limit.
type constantLimit struct {
	Limit float64 `key:"limit" is:"required"`
}

func (constantLimit) Traits() policies.Traits                           { return policies.Traits{} }
func (l constantLimit) NewPolicy() policies.LimitAlgorithm              { return l }
func (l constantLimit) NextLimit(float64, policies.WindowStats) float64 { return l.Limit }

// constantWait is a Throttle that always returns the same wait. Its key is also one of the adaptive throttle's.
type constantWait struct {
	Wait time.Duration `key:"window"`
}

func (constantWait) Traits() policies.Traits                       { return policies.Traits{} }
func (w constantWait) NewPolicy() policies.Throttle                { return w }
func (constantWait) Observe(time.Duration, policies.AttemptResult) {}

func (w constantWait) Admit(time.Duration, policies.Criticality, policies.Random) time.Duration {
	return w.Wait
}

func newTestRegistry() *policies.Registry {
	registry := policies.NewRegistry()
	registry.RegisterAdmission("every_nth", everyNthSettings{})
	registry.RegisterLimit("constant", &constantLimit{})
	registry.RegisterThrottle("constant", constantWait{})
	return registry
}

func mustDecodeServer(t *testing.T, text string) policies.ServerConfig {
	t.Helper()
	decoded, err := decodeTOML[policies.ServerConfig](t, newTestRegistry(), "workers = 1000\n"+text)
	require.NoError(t, err)
	return decoded
}

func countAdmitted(server testServer, arrivalCount int) (admittedCount int) {
	for range arrivalCount {
		if server.admitItem(0, 0) == policies.Start {
			admittedCount++
		}
	}
	return admittedCount
}

func TestRegisteredAdmissionPolicyRunsFromTOML(t *testing.T) {
	for text, expected := range map[string]int{
		"admission = 'every_nth'":                                  30,
		"admission = { kind = 'Every_Nth', n = 3 }":                20,
		"admission = ['every_nth', { kind = 'every_nth', n = 3 }]": 10,
	} {
		assert.Equal(t, expected, countAdmitted(newTestServer(mustDecodeServer(t, text)), 60), text)
	}
}

func TestRegisteredKindIsValidated(t *testing.T) {
	for text, expected := range map[string]string{
		"admission = 'every_nt'":                     `did you mean "every_nth"?`,
		"admission = 'other'":                        "register it with policies.Registry",
		"admission = { kind = 'every_nth', nn = 1 }": `test.toml:1: admission.nn: unknown key; did you mean "n"?`,
		"admission = { kind = 'every_nth', n = 0 }":  "admission.n: must be more than 0",
		"admission = { kind = 'every_nth', n = 13 }": "admission.n: 13 is not allowed; use 12",
		"concurrency = 'constant'":                   "concurrency.limit: is missing",
	} {
		_, err := decodeTOML[policies.ServerConfig](t, newTestRegistry(), text)
		assert.ErrorContains(t, err, expected, text)
	}
}

func TestSettingsBuiltInGoNeedNoRegistry(t *testing.T) {
	callCount := 0
	settings := everyNthSettings{OnAdmit: func() { callCount++ }}
	admission := []policies.AdmissionConfig{{Settings: settings}}
	server := newTestServer(policies.ServerConfig{Workers: 10, Admission: admission})
	assert.Equal(t, 5, countAdmitted(server, 10), "the default applies")
	assert.Equal(t, 10, callCount, "a field with no key is kept")
}

func TestConfigureKeepsStateOfRegisteredPolicy(t *testing.T) {
	server := newTestServer(mustDecodeServer(t, "admission = { kind = 'every_nth', n = 3 }"))
	assert.Equal(t, 0, countAdmitted(server, 2))
	server.Configure(0, mustDecodeServer(t, "admission = { kind = 'every_nth', n = 3 }\nqueue.limit = 1"))
	assert.Equal(t, 1, countAdmitted(server, 2), "the third arrival is admitted")
	server.Configure(0, mustDecodeServer(t, "admission = { kind = 'every_nth', n = 5 }"))
	assert.Equal(t, 1, countAdmitted(server, 1), "the fifth arrival is admitted")
}

func TestConfigureKeepsStateOfReconfigurer(t *testing.T) {
	caller := newBudgetCaller(policies.BudgetConfig{Kind: policies.TokenBudget})
	caller.exhaustBudget(0, policies.Errored)
	larger, err := decodeTOML[policies.CallerConfig](t, nil, "retry.attempts = 2\nbudget = {kind='tokens', size=550}")
	require.NoError(t, err)
	caller.Configure(larger)
	assert.Equal(t, 10, caller.exhaustBudget(0, policies.Errored))
}

func TestRegisteredLimitAlgorithmIsBoundedByMax(t *testing.T) {
	server := newTestServer(mustDecodeServer(t, "concurrency = { kind = 'constant', limit = 90, initial = 1, max = 7 }"))
	for now := range time.Duration(100) {
		server.admitItem(now*ms, 0)
		server.Done((now+1)*ms, now*ms, now*ms, false)
	}
	assert.Equal(t, 7, countAdmitted(server, 100))
}

func TestRegisteredThrottleRunsFromTOML(t *testing.T) {
	decoded, err := decodeTOML[policies.CallerConfig](t, newTestRegistry(), "throttle = {kind='constant', window='3ms'}")
	require.NoError(t, err)
	assert.Equal(t, 3*ms, policies.NewCaller(decoded, newRandom()).Admit(0, policies.Default))
}

func TestPlaceholdersAcceptUnknownKinds(t *testing.T) {
	registry := policies.NewRegistry().WithPlaceholders()
	text := "admission = { kind = 'other', wait = '1s' }\nconcurrency = { kind = 'another', max = 5, gain = 2 }"
	decoded, err := decodeTOML[policies.ServerConfig](t, registry, text)
	require.NoError(t, err)
	encoded := config.Encode(&decoded)
	assert.Equal(t, `{ kind = "other", wait = "1s" }`, encoded.At("admission").String())
	assert.Equal(t, `{ kind = "another", min = 1, max = 5, gain = 2 }`, encoded.At("concurrency").String())
}

type nestedSettings[T any] struct {
	constantLimit
	Nested T `key:"nested"`
}

type reservedKeySettings struct {
	constantLimit
	Max int `key:"max"`
}

func TestRegisterRejectsInvalidKindsAndSettings(t *testing.T) {
	type ambiguousZero struct {
		N int `key:"n" default:"5"`
	}
	type defaultWithoutUnit struct {
		Wait time.Duration `key:"wait" is:"positive" default:"5"`
	}
	for _, c := range []struct {
		kind     policies.LimitKind
		settings policies.Settings[policies.LimitAlgorithm]
		expected string
	}{
		{"aimd", constantLimit{}, "is already registered"},
		{"My Limit", constantLimit{}, "does not match"},
		{"mine", reservedKeySettings{}, `key "max" is reserved`},
		{"mine", nestedSettings[uint32]{}, "type uint32 is not supported"},
		{"mine", nestedSettings[ambiguousZero]{}, "zero could be a value or the default 5"},
		{"mine", nestedSettings[defaultWithoutUnit]{}, "default 5 is not a valid value"},
	} {
		assert.Contains(t, recoverFromRegisterLimit(c.kind, c.settings), c.expected)
	}
}

// recoverFromRegisterLimit returns the value with which RegisterLimit panics, or nil.
func recoverFromRegisterLimit(
	kind policies.LimitKind, settings policies.Settings[policies.LimitAlgorithm],
) (recovered any) {
	defer func() { recovered = recover() }()
	policies.NewRegistry().RegisterLimit(kind, settings)
	return nil
}

func TestKeysOfAdmissionListCannotBeSetByPath(t *testing.T) {
	base, _ := config.Parse("base", []byte("admission = ['every_nth', 'every_nth']"))
	patch, _ := config.Parse("patch", []byte("admission.n = 3"))
	decoder := config.Decoder{Kinds: newTestRegistry()}
	require.False(t, decoder.Decode(config.Merge(base, patch), &policies.ServerConfig{}))
	assert.ErrorContains(t, decoder.Diagnostics, "set the whole list")
}
