package policies

import "time"

// Throttle delays or drops the attempts of one caller instance before they are sent.
// Calls to one throttle are never concurrent.
type Throttle interface {
	// Admit returns zero if an attempt may be sent now, or Never to fail it. Any other result is a wait: a closed-loop
	// client calls Admit again after it, and other callers fail the attempt.
	// Draw random numbers only from random, so that simulations are repeatable.
	Admit(now time.Duration, criticality Criticality, random Random) (wait time.Duration)
	// Observe is called for each attempt that was sent and then succeeded, timed out, was rejected or errored.
	Observe(now time.Duration, result AttemptResult)
}

// ThrottleKind is the name under which a [Throttle] is registered.
type ThrottleKind string

// ThrottleConfig selects a [Throttle]. Each Kind reads only its own settings.
type ThrottleConfig struct {
	// Kind may be empty in Go. It then means the kind of Settings, or Adaptive if Settings is nil.
	Kind ThrottleKind `key:"kind" is:"required,short" zero:"adaptive"`

	AdaptiveThrottleConfig `kinds:"adaptive"`
	PaceConfig             `kinds:"pace"`
	// Settings configures any kind whose struct is not embedded above.
	Settings Settings[Throttle] `is:"extension"`
}

// selectSettings returns the settings of the kind, or nil if c is nil.
func (c *ThrottleConfig) selectSettings() Settings[Throttle] {
	switch {
	case c == nil:
		return nil
	case c.Kind == Adaptive:
		return &c.AdaptiveThrottleConfig
	case c.Kind == Pace:
		return &c.PaceConfig
	}
	return c.Settings
}
