package policies

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// RetryConfig selects when a failed request is retried. The zero value never retries.
type RetryConfig struct {
	// Attempts is the maximum number of attempts, including the first. In an experiment file it may be inf.
	Attempts int `key:"attempts" is:"positive,unbounded"`
	// Backoff is the wait before the first retry, before jitter.
	Backoff time.Duration `key:"backoff"`
	// Multiplier is the ratio of each backoff to the previous one. Zero means 2.
	Multiplier float64 `key:"multiplier" min:"1"`
	// MaxBackoff caps every backoff. Zero means no cap.
	MaxBackoff time.Duration `key:"max_backoff" is:"positive"`
	Jitter     Jitter        `key:"jitter"`
	// On lists the failures to retry. Nil means all of them.
	On []Failure `key:"on"`
	// IgnoreRetryAfter makes the caller ignore the server's retry-after hint.
	IgnoreRetryAfter bool `key:"ignore_retry_after"`
}

// Failure is an Outcome that can be retried: TimedOut, Rejected or Errored.
type Failure Outcome

// Choices lists the word for each Failure in an experiment file.
func (Failure) Choices() []string { return []string{"timeout", "rejected", "error"} }

// ShouldRetry reports whether an attempt that ends with outcome can be followed by another.
func (c RetryConfig) ShouldRetry(outcome Outcome) bool {
	return c.Attempts > 1 && outcome <= Errored && (c.On == nil || slices.Contains(c.On, Failure(outcome)))
}

// MaxWait returns the backoff before the last retry, without jitter or a retry-after hint.
func (c RetryConfig) MaxWait() time.Duration {
	if c.Attempts <= 1 || c.Backoff == 0 {
		return 0
	}
	r := newRetrier(c)
	return clampDuration(r.exponentialBackoffNs(uint32(min(c.Attempts-1, math.MaxInt32))))
}

// Jitter randomizes backoffs, so that callers that failed together do not retry together.
// The kinds are those of Marc Brooker's backoff simulator for AWS.
type Jitter uint8

const (
	// NoJitter waits for the whole backoff.
	NoJitter Jitter = iota
	// FullJitter waits for a uniform time between zero and the backoff.
	FullJitter
	// EqualJitter waits for a uniform time between half of the backoff and all of it.
	EqualJitter
	// DecorrelatedJitter waits for a uniform time between Backoff and three times the previous wait.
	// It ignores Multiplier.
	DecorrelatedJitter
)

// Choices lists the word for each Jitter in an experiment file.
func (Jitter) Choices() []string { return []string{"none", "full", "equal", "decorrelated"} }

type retrier struct {
	maxAttempts      int
	retriesOn        [outcomeCount]bool
	jitter           Jitter
	ignoreRetryAfter bool
	// The backoffs are floats because an exponentially growing Duration overflows.
	initialBackoffNs, multiplier, maxBackoffNs float64
}

func newRetrier(config RetryConfig) retrier {
	r := retrier{
		maxAttempts:      config.Attempts,
		jitter:           config.Jitter,
		ignoreRetryAfter: config.IgnoreRetryAfter,
		initialBackoffNs: float64(config.Backoff),
		multiplier:       cmp.Or(config.Multiplier, 2),
		maxBackoffNs:     float64(cmp.Or(config.MaxBackoff, maxWait)),
	}
	for outcome := range Errored + 1 {
		r.retriesOn[outcome] = config.ShouldRetry(outcome)
	}
	return r
}

func (r *retrier) shouldRetry(request *Request, outcome Outcome) bool {
	return r.retriesOn[outcome] && request.AttemptCount() < r.maxAttempts
}

// nextWait combines the backoff with the server's retryAfter. With jitter it adds the two,
// so that callers that got the same hint do not retry together.
func (r *retrier) nextWait(request *Request, retryAfter time.Duration, random Random) time.Duration {
	retryAfter = min(retryAfter, maxWait)
	backoff := r.sampleBackoff(request, random)
	switch {
	case r.ignoreRetryAfter:
		return backoff
	case r.jitter == NoJitter:
		return max(retryAfter, backoff)
	default:
		return min(maxWait, retryAfter+backoff)
	}
}

func (r *retrier) sampleBackoff(request *Request, random Random) time.Duration {
	if r.initialBackoffNs == 0 {
		return 0
	}
	var waitNs float64
	switch r.jitter {
	case NoJitter:
		waitNs = r.exponentialBackoffNs(request.attemptCount)
	case FullJitter:
		waitNs = r.exponentialBackoffNs(request.attemptCount) * random.Float64()
	case EqualJitter:
		waitNs = r.exponentialBackoffNs(request.attemptCount) * (1 + random.Float64()) / 2
	case DecorrelatedJitter:
		upperNs := float64(3 * max(r.initialBackoffNs, float64(request.lastWaitNs)))
		waitNs = min(r.maxBackoffNs, r.initialBackoffNs+float64((upperNs-r.initialBackoffNs)*random.Float64()))
		request.lastWaitNs = float32(waitNs)
	}
	return max(1, clampDuration(waitNs))
}

// exponentialBackoffNs returns the backoff before retry number retryNumber, counted from 1, without jitter.
// Exponentiation by squaring is several times faster than math.Pow, and has the same bits on every processor.
func (r *retrier) exponentialBackoffNs(retryNumber uint32) float64 {
	backoffNs, factor := r.initialBackoffNs, r.multiplier
	for exponent := retryNumber - 1; exponent > 0; exponent /= 2 {
		if exponent%2 == 1 {
			backoffNs *= factor
		}
		factor *= factor
	}
	if backoffNs > r.maxBackoffNs {
		return r.maxBackoffNs
	}
	return backoffNs
}
