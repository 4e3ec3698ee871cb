package policies

import "time"

// BreakerConfig enables a circuit breaker, which stops a caller from sending while too many of its attempts fail.
// The defaults are those of Hystrix.
type BreakerConfig struct {
	// A failure opens the breaker if the last Window has at least MinCalls results,
	// and at least FailureRatio of them are failures.
	FailureRatio float64       `key:"failure_ratio" is:"positive" default:"0.5" max:"1"`
	MinCalls     int           `key:"min_calls" is:"positive" default:"20"`
	Window       time.Duration `key:"window" is:"positive" default:"10s"`
	// After OpenFor the breaker is half-open, and allows Probes attempts.
	// It closes if they all succeed, and otherwise opens again.
	OpenFor time.Duration `key:"open_for" is:"positive" default:"5s"`
	Probes  int           `key:"probes" is:"positive" default:"1"`
}

var breakerTraits = Traits{Stateful: true, RejectsOnArrival: true}

type breakerState uint8

const (
	breakerClosed breakerState = iota
	breakerOpen
	breakerHalfOpen
)

type breaker struct {
	BreakerConfig
	state             breakerState
	stateSince        time.Duration
	lastProbeTime     time.Duration
	results           slidingWindow // failures over results
	probeCount        int
	probeSuccessCount int
}

func (b *breaker) configure(config BreakerConfig) { b.BreakerConfig = config }

// setState also resets every counter.
func (b *breaker) setState(state breakerState, now time.Duration) {
	*b = breaker{BreakerConfig: b.BreakerConfig, state: state, stateSince: now}
}

// allow reports whether an attempt may be sent. If hasNoTimeout, a probe may never end,
// so a half-open breaker then allows another probe every OpenFor.
func (b *breaker) allow(now time.Duration, hasNoTimeout bool) bool {
	if b.state == breakerOpen && now-b.stateSince >= b.OpenFor {
		b.setState(breakerHalfOpen, now)
	}
	if b.state == breakerHalfOpen {
		return b.probeCount < b.Probes || hasNoTimeout && now-b.lastProbeTime >= b.OpenFor
	}
	return b.state == breakerClosed
}

// recordProbe counts an attempt that is sent while the breaker is half-open.
func (b *breaker) recordProbe(now time.Duration) {
	if b.state == breakerHalfOpen {
		b.probeCount++
		b.lastProbeTime = now
	}
}

func (b *breaker) observe(now time.Duration, result AttemptResult) {
	switch {
	case b.state == breakerOpen || result.SendTime < b.stateSince: // The attempt was sent in an earlier state.
	case result.Outcome.isInconclusive():
		b.probeCount = max(0, b.probeCount-1)
	case b.state == breakerHalfOpen && result.Outcome != Succeeded:
		b.setState(breakerOpen, now)
	case b.state == breakerHalfOpen:
		b.probeSuccessCount++
		if b.probeSuccessCount >= b.Probes {
			b.setState(breakerClosed, now)
		}
	case result.Outcome == Succeeded:
		b.results.advance(now, b.Window)
		b.results.add(windowCounts{denominator: 1})
	default:
		b.recordFailure(now)
	}
}

func (b *breaker) recordFailure(now time.Duration) {
	b.results.advance(now, b.Window)
	b.results.add(windowCounts{numerator: 1, denominator: 1})
	failureCount, resultCount := b.results.total.numerator, b.results.total.denominator
	if resultCount >= b.MinCalls && float64(failureCount)/float64(resultCount) >= b.FailureRatio {
		b.setState(breakerOpen, now)
	}
}
