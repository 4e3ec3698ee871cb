package policies

import "time"

// Adaptive drops attempts at random when the server accepts too few, as in chapter 21 of Google's SRE book.
const Adaptive ThrottleKind = "adaptive"

// AdaptiveThrottleConfig is the [Settings] of an [Adaptive] throttle.
type AdaptiveThrottleConfig struct {
	// K is the number of attempts to send for each one that the server accepted in the last Window.
	K      float64       `key:"k" min:"1" default:"2"`
	Window time.Duration `key:"window" is:"positive" default:"2m"`
}

// Traits implements [Settings].
func (AdaptiveThrottleConfig) Traits() Traits { return Traits{Stateful: true, RejectsOnArrival: true} }

// NewPolicy implements [Settings].
func (c AdaptiveThrottleConfig) NewPolicy() Throttle { return &adaptiveThrottle{config: c} }

// Reconfigure implements [Reconfigurer].
func (c AdaptiveThrottleConfig) Reconfigure(policy Throttle) { policy.(*adaptiveThrottle).config = c }

// adaptiveThrottle counts an attempt when it ends, so that attempts in flight do not count as rejected.
type adaptiveThrottle struct {
	config AdaptiveThrottleConfig
	recent [criticalityCount]slidingWindow // accepted attempts over all attempts, including those dropped here
}

func (t *adaptiveThrottle) Admit(now time.Duration, criticality Criticality, random Random) time.Duration {
	recent := &t.recent[criticality]
	recent.advance(now, t.config.Window)
	acceptCount, attemptCount := float64(recent.total.numerator), float64(recent.total.denominator)
	excess := attemptCount - float64(t.config.K*acceptCount)
	if excess > 0 && random.Float64() < excess/(attemptCount+1) {
		recent.add(windowCounts{denominator: 1})
		return Never
	}
	return 0
}

func (t *adaptiveThrottle) Observe(now time.Duration, result AttemptResult) {
	counts := windowCounts{denominator: 1}
	if result.Outcome == Succeeded || result.Outcome == Errored {
		counts.numerator = 1
	}
	recent := &t.recent[result.Criticality]
	recent.advance(now, t.config.Window)
	recent.add(counts)
}
