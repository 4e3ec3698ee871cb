package policies

import (
	"math"
	"time"
)

// Pace limits the send rate. The limit decreases on congestion and otherwise increases.
const Pace ThrottleKind = "pace"

// PaceConfig is the [Settings] of a [Pace] throttle.
type PaceConfig struct {
	// Target is the highest queue delay that a server may report before the caller slows down. Keep it above a few
	// service times, or random queueing looks like overload, and well below the timeout.
	Target time.Duration `key:"target" is:"required,positive" example:"\"50ms\""`
}

// Traits implements [Settings].
func (PaceConfig) Traits() Traits {
	return Traits{Stateful: true, RejectsOnArrival: true, DelaysOnly: true}
}

// NewPolicy implements [Settings].
func (c PaceConfig) NewPolicy() Throttle {
	return &pacer{target: c.Target, ratePerNs: math.Inf(1), roundStartTime: -maxWait, lastDecreaseTime: -maxWait}
}

// Reconfigure implements [Reconfigurer].
func (c PaceConfig) Reconfigure(policy Throttle) { policy.(*pacer).target = c.Target }

// These constants are dimensionless guesses. The tests check that they keep 1 to 1,000 workers
// over 80% useful at up to ten times their capacity.
const (
	decreaseFactor        = 0.9  // multiplies the rate in an ordinary decrease
	minDecreaseOnDelay    = 0.1  // the lowest factor, when the server completes far fewer attempts than it is sent
	minDecreaseOnFailure  = 0.5  // the lowest factor after a failure, which says less about capacity
	increaseStepRatio     = 0.02 // the additive step, relative to the rate after a decrease
	roundsPerStepDoubling = 5    // the step doubles after this many rounds without congestion
	minBurst              = 4    // attempts
	maxTailTimeoutRatio   = 0.05 // up to this fraction of timeouts may be the tail of the service time, not congestion
)

// pacer applies additive increase and multiplicative decrease (AIMD) to the rate of a token bucket,
// once per round trip. Its rate is unlimited until the first sign of congestion.
type pacer struct {
	target time.Duration

	ratePerNs      float64
	increaseStep   float64
	tokens         float64
	lastRefillTime time.Duration

	roundStartTime    time.Duration // the last increase or sign of congestion
	lastDecreaseTime  time.Duration
	uncongestedRounds int
	wasRateLimited    bool // whether an attempt has had to wait since the last increase

	// After consecutive decreases, as in an outage, the rate doubles until it reaches slowStartThreshold, as in TCP.
	slowStartThreshold float64
	isDecreasing       bool

	roundTrip             rtoEstimator
	timeoutRatio          ewma
	sendRate, successRate rateEstimator
}

func (p *pacer) isUnlimited() bool { return math.IsInf(p.ratePerNs, 1) }

func (p *pacer) Admit(now time.Duration, _ Criticality, _ Random) time.Duration {
	if !p.isUnlimited() {
		burst := max(minBurst, p.ratePerNs*float64(p.target)) // Such a burst queues for at most the target.
		p.tokens = min(burst, p.tokens+float64(p.ratePerNs*float64(now-p.lastRefillTime)))
		p.lastRefillTime = now
		if p.tokens < 1 {
			p.wasRateLimited = true
			return 1 + clampDuration((1-p.tokens)/p.ratePerNs)
		}
		p.tokens--
	}
	p.sendRate.recordEvent(now)
	return 0
}

func (p *pacer) Observe(now time.Duration, result AttemptResult) {
	if !p.sendRate.started { // The attempt predates the pacer, which has no rate to decrease.
		return
	}
	isCongested := result.Outcome == Rejected || result.QueueDelay > p.target
	switch result.Outcome {
	case Succeeded:
		p.successRate.recordEvent(now)
		p.roundTrip.observe(float64(now - result.SendTime))
		p.timeoutRatio.observe(0)
	case TimedOut:
		p.timeoutRatio.observe(1)
		isCongested = isCongested || p.timeoutRatio.mean > maxTailTimeoutRatio
	}
	roundLength := max(p.target, clampDuration(p.roundTrip.meanNs))
	switch {
	case isCongested && result.SendTime >= p.lastDecreaseTime && now-p.lastDecreaseTime >= roundLength:
		p.decreaseRate(now, max(roundLength, now-result.SendTime), result.Outcome == Succeeded)
	case isCongested:
		p.roundStartTime = now
	case now-p.roundStartTime >= roundLength:
		p.increaseRate(now)
	}
}

// decreaseRate keeps at least one attempt per roundLength. If isResponding, the server is overloaded rather than
// down, so its success rate is its capacity, and slow start must not return to the old rate.
func (p *pacer) decreaseRate(now, roundLength time.Duration, isResponding bool) {
	sendRate := min(p.ratePerNs, p.sendRate.ratePerNs(now))
	minFactor := minDecreaseOnFailure
	if isResponding {
		minFactor = minDecreaseOnDelay
		p.slowStartThreshold = 0
	} else if !p.isDecreasing {
		p.slowStartThreshold = minDecreaseOnFailure * sendRate
	}
	p.isDecreasing = true
	if p.isUnlimited() {
		p.ratePerNs = sendRate
		p.tokens = minBurst
		p.lastRefillTime = now
	}
	targetRate := max(minFactor*sendRate, decreaseFactor*p.successRate.ratePerNs(now))
	p.ratePerNs = max(min(targetRate, decreaseFactor*p.ratePerNs), 1/float64(roundLength))
	p.increaseStep = increaseStepRatio * p.ratePerNs
	p.uncongestedRounds = 0
	p.roundStartTime = now
	p.lastDecreaseTime = now
}

func (p *pacer) increaseRate(now time.Duration) {
	p.roundStartTime = now
	p.isDecreasing = false
	if !p.wasRateLimited && p.ratePerNs > 2*p.sendRate.ratePerNs(now) {
		return // The absence of congestion at a much lower rate says nothing about this one.
	}
	p.wasRateLimited = false
	if p.ratePerNs < p.slowStartThreshold {
		p.ratePerNs = min(2*p.ratePerNs, p.slowStartThreshold)
		p.increaseStep = increaseStepRatio * p.ratePerNs
		p.timeoutRatio.mean = 0 // The timeouts of the outage no longer indicate congestion.
		return
	}
	p.uncongestedRounds++
	if p.uncongestedRounds%roundsPerStepDoubling == 0 {
		p.increaseStep *= 2
	}
	p.ratePerNs += p.increaseStep
}
