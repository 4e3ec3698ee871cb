package policies_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"example.com/qsim/policies"
)

func TestResolveReadsBuiltinKindFromSettings(t *testing.T) {
	budget := &policies.BudgetConfig{Kind: policies.RatioBudget, Settings: policies.RatioBudgetConfig{Ratio: 0.25}}
	resolved, err := policies.CallerConfig{Budget: budget}.Resolve()
	require.NoError(t, err)
	assert.InDelta(t, 0.25, resolved.Budget.Ratio, 0)
}

// scalarSettings implements Settings, but is not a struct.
type scalarSettings float64

func (scalarSettings) Traits() policies.Traits            { return policies.Traits{} }
func (scalarSettings) NewPolicy() policies.LimitAlgorithm { return constantLimit{} }

func TestResolveReportsInvalidTypeOfUnregisteredSettings(t *testing.T) {
	for expected, settings := range map[string]policies.Settings[policies.LimitAlgorithm]{
		"type uint32 is not supported": nestedSettings[uint32]{},
		"is not a struct":              scalarSettings(1),
	} {
		_, err := policies.ServerConfig{Concurrency: &policies.LimitConfig{Settings: settings}}.Resolve()
		assert.ErrorContains(t, err, expected)
	}
}

func TestDefaultsApplyAtEveryDepthOfAbsentTable(t *testing.T) {
	type inner struct {
		Count int `key:"count" is:"positive" default:"7"`
	}
	type outer struct {
		Inner inner `key:"inner"`
	}
	registry := policies.NewRegistry()
	registry.RegisterLimit("mine", nestedSettings[outer]{})
	decoded, err := decodeTOML[policies.ServerConfig](t, registry, "concurrency = { kind = 'mine', limit = 1 }")
	require.NoError(t, err)
	assert.Equal(t, 7, decoded.Concurrency.Settings.(*nestedSettings[outer]).Nested.Inner.Count)
}

type signedEnum int

func (signedEnum) Choices() []string { return []string{"off", "on"} }

func TestRegisterRejectsSettingsThatCannotBeDecoded(t *testing.T) {
	type Table struct {
		Count int `key:"count" is:"required,positive"`
	}
	type embeddedPointer struct{ *Table }
	type durationBound struct {
		Wait time.Duration `key:"wait" max:"1s"`
	}
	type recursive struct {
		Next *recursive `key:"next"`
	}
	for expected, settings := range map[string]policies.Settings[policies.LimitAlgorithm]{
		"has a Choices method":         nestedSettings[signedEnum]{},
		`has the required key "count"`: nestedSettings[Table]{},
		"an embedded pointer":          nestedSettings[embeddedPointer]{},
		`max:"1s"`:                     nestedSettings[durationBound]{},
		"contains itself":              nestedSettings[recursive]{},
	} {
		assert.Contains(t, recoverFromRegisterLimit("mine", settings), expected)
	}
}

// countingSettings admits every attempt, and counts it in *AdmitCount, which has no key.
type countingSettings struct{ AdmitCount *int }

func (countingSettings) Traits() policies.Traits               { return policies.Traits{} }
func (s countingSettings) NewPolicy() policies.AdmissionPolicy { return s }

func (s countingSettings) Admit(time.Duration, policies.Arrival, policies.ServerLoad, policies.Random) bool {
	*s.AdmitCount++
	return true
}

func resolveWithAdmission(t *testing.T, settings ...policies.Settings[policies.AdmissionPolicy]) policies.ServerConfig {
	t.Helper()
	config := policies.ServerConfig{Workers: 1000}
	for _, item := range settings {
		config.Admission = append(config.Admission, policies.AdmissionConfig{Settings: item})
	}
	resolved, err := config.Resolve()
	require.NoError(t, err)
	return resolved
}

func TestConfigureReplacesPolicyWhoseUnkeyedPointerChanges(t *testing.T) {
	var oldCount, newCount int
	server := newTestServer(resolveWithAdmission(t, countingSettings{AdmitCount: &oldCount}))
	server.Configure(0, resolveWithAdmission(t, countingSettings{AdmitCount: &newCount}))
	countAdmitted(server, 3)
	assert.Equal(t, 0, oldCount)
	assert.Equal(t, 3, newCount)
}

func TestConfigureKeepsAdmissionPolicyWhoseIndexChanges(t *testing.T) {
	server := newTestServer(resolveWithAdmission(t, everyNthSettings{N: 3}))
	assert.Equal(t, 0, countAdmitted(server, 2))
	server.Configure(0, resolveWithAdmission(t, countingSettings{AdmitCount: new(0)}, everyNthSettings{N: 3}))
	assert.Equal(t, 1, countAdmitted(server, 1), "the third arrival is admitted")
}

type wrongReconfigure struct{ constantLimit }

func (wrongReconfigure) Reconfigure(*constantLimit) {}

type wrongValidate struct{ constantLimit }

func (wrongValidate) Validate() error { return nil }

type statefulWithoutReconfigure struct{ constantLimit }

func (statefulWithoutReconfigure) Traits() policies.Traits { return policies.Traits{Stateful: true} }

func TestSettingsWithIneffectiveTagsOrMethodsAreRejected(t *testing.T) {
	type unknownFlag struct {
		Count int `key:"count" is:"optional"`
	}
	type unknownTag struct {
		Count int `key:"count" defaults:"3"`
	}
	type missingKey struct {
		Count int `toml:"count"`
	}
	for expected, settings := range map[string]policies.Settings[policies.LimitAlgorithm]{
		`unknown flag "optional"`:                                   nestedSettings[unknownFlag]{},
		`did you mean "default"?`:                                   nestedSettings[unknownTag]{},
		"no effect without a key":                                   nestedSettings[missingKey]{},
		"declare it as Reconfigure(policy policies.LimitAlgorithm)": wrongReconfigure{},
		"declare it as Validate(report diag.Reporter)":              wrongValidate{},
		"would lose its state":                                      statefulWithoutReconfigure{},
	} {
		assert.Contains(t, recoverFromRegisterLimit("mine", settings), expected)
		_, err := policies.CallerConfig{Concurrency: &policies.LimitConfig{Settings: settings}}.Resolve()
		assert.ErrorContains(t, err, expected)
	}
}

func TestResolveRejectsCustomSettingsUnderBuiltinKind(t *testing.T) {
	throttle := &policies.ThrottleConfig{Kind: policies.Adaptive, Settings: constantWait{}}
	_, err := policies.CallerConfig{Throttle: throttle}.Resolve()
	assert.ErrorContains(t, err, `throttle: Kind is the built-in "adaptive", but Settings is a`)
}
