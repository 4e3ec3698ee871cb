package policies

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"example.com/qsim/diag"
	"example.com/qsim/internal/percentile"
)

// HedgeConfig enables hedging: a caller sends duplicates of an attempt whose response is slow.
type HedgeConfig struct {
	// After is the delay before each hedged attempt, unless AfterRule is set.
	After time.Duration `key:"after" or:"AfterRule" is:"required,short" example:"\"p95\""`
	// AfterRule derives the delay from recent latencies. It is a percentile from "p10" to "p9999",
	// or "rtt" for TCP's retransmission timeout.
	AfterRule string
	// Copies is the maximum number of hedged attempts, in addition to the original.
	Copies int `key:"copies" is:"positive" default:"1" max:"10000"`
	// Cancel cancels the other attempts when one succeeds.
	Cancel bool `key:"cancel"`
}

var hedgeTraits = Traits{Stateful: true}

const (
	rttRule = "rtt"
	// maxHedgeProbability bounds the memory of a quantileEstimator, whose batches grow as 1/(1-probability).
	maxHedgeProbability = 0.9999
)

func (c *HedgeConfig) normalizedRule() string { return strings.ToLower(strings.TrimSpace(c.AfterRule)) }

// probability returns the probability of the percentile that AfterRule names, or 0 if it names no valid one.
// One digit is invalid, because p9 or p9.5 is probably a typo.
func (c *HedgeConfig) probability() float64 {
	rule := c.normalizedRule()
	probability, ok := percentile.Parse(rule)
	integerPart, _, _ := strings.Cut(rule, ".")
	if !ok || len(integerPart) < len("p10") || probability > maxHedgeProbability {
		return 0
	}
	return probability
}

// Validate reports an AfterRule that is neither a percentile nor "rtt".
func (c *HedgeConfig) Validate(report diag.Reporter) {
	if c.AfterRule != "" && c.normalizedRule() != rttRule && c.probability() == 0 {
		message := fmt.Sprintf("%q is not a duration, a percentile or rtt", c.AfterRule)
		report("after", message, `write "20ms", "p95" or "rtt"`)
	}
}

// HedgeDelay returns the delay before the next hedged attempt when sentCount have been sent, including the original.
// It returns Never if no more are to be sent.
func (c *Caller) HedgeDelay(sentCount int) time.Duration {
	if c.hedger == nil || sentCount > c.hedger.maxHedges {
		return Never
	}
	return c.hedger.delay(sentCount)
}

// AllowHedge reports whether a hedged attempt whose delay has passed may be sent and, if so, charges the budget.
func (c *Caller) AllowHedge(now time.Duration) bool {
	if c.hedger == nil {
		return false
	}
	if c.limiter != nil && c.hedger.usesRTT { // As in TCP, a retransmission timeout signals a loss.
		c.limiter.observe(limitSample{dropped: true})
	}
	return c.budget.policy == nil || c.budget.policy.Spend(now, TimedOut)
}

// ObserveWinnerRTT records the round-trip time of the attempt that succeeded first, measured from its own send time.
func (c *Caller) ObserveWinnerRTT(roundTrip time.Duration) {
	if c.hedger != nil && c.hedger.usesRTT {
		c.hedger.rto.observe(float64(roundTrip))
	}
}

type hedger struct {
	maxHedges  int
	fixedDelay time.Duration
	usesRTT    bool
	rto        rtoEstimator
	quantile   quantileEstimator // unused if its probability is 0
}

func (h *hedger) configure(config HedgeConfig) {
	h.maxHedges = config.Copies
	h.fixedDelay = config.After
	h.usesRTT = config.normalizedRule() == rttRule
	if probability := config.probability(); probability != h.quantile.probability {
		h.quantile = quantileEstimator{probability: probability, estimate: Never}
	}
}

func (h *hedger) delay(sentCount int) time.Duration {
	switch {
	case h.usesRTT: // The timeout doubles for each retransmission.
		return max(1, clampDuration(math.Ldexp(h.rto.timeoutNs(), sentCount-1)))
	case h.quantile.probability > 0:
		return h.quantile.estimate
	}
	return h.fixedDelay
}

// observe can use hedged latencies: hedging shortens only those above the quantile, so it does not move the quantile.
func (h *hedger) observe(now time.Duration, result AttemptResult) {
	if h.quantile.probability > 0 && (result.Outcome == Succeeded || result.Outcome == TimedOut) {
		h.quantile.observe(now - result.SendTime)
	}
}

// quantileEstimator takes a quantile of successive batches of samples. To give an early estimate, the first batch
// ends once one sample is expected above the quantile. Each batch is then twice as large, until 64 are expected.
type quantileEstimator struct {
	probability       float64
	estimate          time.Duration
	batch             []time.Duration
	previousBatchSize int
}

func (e *quantileEstimator) observe(sample time.Duration) {
	const maxTailCount, maxTailFraction = 64, 0.1
	e.batch = append(e.batch, sample)
	batchSize := len(e.batch)
	tailCount := float64(batchSize) * min(maxTailFraction, 1-e.probability)
	if tailCount >= maxTailCount || tailCount >= 1 && batchSize >= 2*e.previousBatchSize {
		slices.Sort(e.batch)
		e.estimate = e.batch[int(e.probability*float64(batchSize))]
		e.batch = e.batch[:0]
		e.previousBatchSize = batchSize
	}
}
