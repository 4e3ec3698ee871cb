// Package spectest builds specs from TOML for the tests of models and its subpackages.
package spectest

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"example.com/qsim/internal/config"
	"example.com/qsim/models/spec"
	"example.com/qsim/policies"
)

// DecodeSystem decodes the client and service tables in text, with the built-in policies. It fails t on any error.
func DecodeSystem(t testing.TB, text string) *spec.System {
	t.Helper()
	root, diagnostics := config.Parse("test.toml", []byte(text))
	require.Empty(t, diagnostics)
	system := &spec.System{}
	decoder := config.Decoder{Kinds: policies.NewRegistry()}
	isValid := decoder.Decode(root, system)
	require.True(t, isValid, "%v\n%s", decoder.Diagnostics, text)
	return system
}

// NewSpec returns a Spec of one phase, decoded from text, whose timeline is one step of duration.
func NewSpec(t testing.TB, duration time.Duration, text string) *spec.Spec {
	t.Helper()
	return &spec.Spec{Duration: duration, Resolution: duration, Phases: []spec.Phase{{System: *DecodeSystem(t, text)}}}
}
