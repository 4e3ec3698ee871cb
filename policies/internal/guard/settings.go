package guard

import (
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/internal/config"
	"example.com/qsim/policies"
)

// ServerSettings holds the keys of a service's table that a server guard applies.
type ServerSettings struct {
	policies.ServerConfig
	// RetryAfter is the retry hint that each rejection carries. Zero means no hint.
	RetryAfter time.Duration
	// Random is the policies' source of randomness. Nil means a randomly seeded generator. Configure ignores it.
	Random policies.Random
	// Unused lists each key of a loaded table that has no effect in a guard, with the reason.
	Unused diag.Diagnostics
}

// Validate applies the validation of an experiment file to s. It returns nil, or a [diag.Diagnostics] that names
// the key of each invalid setting.
func (s ServerSettings) Validate() error {
	_, err := s.resolveSettings()
	return err
}

// resolveSettings returns a validated deep copy of s, with defaults in place of the zero values.
func (s ServerSettings) resolveSettings() (ServerSettings, error) {
	resolved, err := s.Resolve()
	diagnostics, _ := errors.AsType[diag.Diagnostics](err)
	_, hintDiagnostics := config.Resolve(&retryHintTable{RetryAfter: s.RetryAfter}, nil)
	diagnostics = append(diagnostics, hintDiagnostics...)
	if len(diagnostics) > 0 {
		return ServerSettings{}, diagnostics
	}
	s.ServerConfig = resolved
	return s, nil
}

// ClientSettings holds the keys of a client's or a call's table that a client guard applies.
type ClientSettings struct {
	policies.CallerConfig
	// WaitTurn makes a request wait when a throttle such as pace delays it, as the user of a closed loop does.
	// If it is false, the request fails with ErrThrottled.
	WaitTurn bool
	// Optional keeps a failed request from counting as overload in the guarded server whose handler sent it.
	Optional bool
	// Random is the policies' source of randomness. Nil means a randomly seeded generator. Configure ignores it.
	Random policies.Random
	// Unused lists each key of a loaded table that has no effect in a guard, with the reason.
	Unused diag.Diagnostics
}

// Validate applies the validation of an experiment file to s. It returns nil, or a [diag.Diagnostics] that names
// the key of each invalid setting.
func (s ClientSettings) Validate() error {
	_, err := s.resolveSettings()
	return err
}

// lastResolvedCaller memoizes [policies.CallerConfig.Resolve], and its target is never modified. Resolving takes
// about 15 microseconds, which would stall a program that applies one loaded config to thousands of clients.
var lastResolvedCaller atomic.Pointer[policies.CallerConfig]

// resolveSettings returns a validated deep copy of s, with defaults in place of the zero values.
func (s ClientSettings) resolveSettings() (ClientSettings, error) {
	// Resolve is idempotent, so a config that equals one of its results resolves to that result.
	if last := lastResolvedCaller.Load(); last != nil && config.Equal(*last, s.CallerConfig) {
		s.CallerConfig = *last
		return s, nil
	}
	resolved, err := s.Resolve()
	if err != nil {
		return ClientSettings{}, err
	}
	lastResolvedCaller.Store(&resolved)
	s.CallerConfig = resolved
	return s, nil
}

func randomOrDefault(random policies.Random) policies.Random {
	if random == nil {
		return rand.New(rand.NewPCG(rand.Uint64(), rand.Uint64()))
	}
	return random
}
