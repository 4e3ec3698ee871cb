package guard

import (
	"context"
	"time"

	"example.com/qsim/policies"
)

// hedgeGroup is one attempt and its hedges. Each runs in its own goroutine, which frees the response if it loses.
type hedgeGroup[R any] struct {
	*request[R]
	timeoutAt    time.Duration
	results      chan attemptResult[R]
	finished     chan struct{}        // closed once nothing receives from results
	cancelFuncs  []context.CancelFunc // one for each attempt, in the order that they were sent
	runningCount int
	hedgeTimer   <-chan time.Time // nil if no further hedge is scheduled
	isFinal      bool             // the server forbade further attempts, although a running one may still succeed
}

// attemptResult is how one attempt of a hedgeGroup ended.
type attemptResult[R any] struct {
	index          int // in cancelFuncs
	response       R
	classification Classification
	roundTripTime  time.Duration
	panicValue     any // nil unless Send panicked
}

// runHedgeGroup sends an attempt and hedges it. It returns the first success, or the last failure.
func (r *request[R]) runHedgeGroup(ctx context.Context, timeoutAt time.Duration) (R, Classification) {
	g := &hedgeGroup[R]{
		request:   r,
		timeoutAt: timeoutAt,
		results:   make(chan attemptResult[R]),
		finished:  make(chan struct{}),
	}
	defer close(g.finished)
	g.sendAttempt(ctx)
	for {
		select {
		case <-g.hedgeTimer:
			allowed := g.admitHedge(ctx)
			if allowed {
				g.sendAttempt(ctx)
			}
		case result := <-g.results:
			if result.panicValue != nil { // Panic in the caller's goroutine, where it can be recovered.
				for _, cancel := range g.cancelFuncs {
					cancel()
				}
				panic(result.panicValue)
			}
			g.runningCount--
			if result.classification.Final {
				g.isFinal = true
				g.hedgeTimer = nil
			}
			if result.classification.Outcome == policies.Succeeded || g.runningCount == 0 {
				result.classification.Final = g.isFinal
				g.finishGroup(result)
				return result.response, result.classification
			}
			go r.exchange.BufferAndClose(result.response) // A slow body must not delay the other attempts.
		}
	}
}

// admitHedge reports whether a hedge may be sent now and, if so, charges the budget for it.
func (g *hedgeGroup[R]) admitHedge(ctx context.Context) bool {
	now := g.client.lock()
	defer g.client.unlock()
	if now >= g.timeoutAt || ctx.Err() != nil {
		return false
	}
	return g.client.policy.AllowHedge(now)
}

// sendAttempt starts one attempt in a new goroutine, and sets the timer of the next hedge.
func (g *hedgeGroup[R]) sendAttempt(parent context.Context) {
	c := g.client
	index := len(g.cancelFuncs)
	ctx, cancel := c.withDeadline(parent, g.timeoutAt)
	attempt := g.recordSend(g.timeoutAt, index > 0)
	g.cancelFuncs = append(g.cancelFuncs, cancel)
	g.runningCount++

	sendTime := c.lock()
	hedgeDelay := c.policy.HedgeDelay(len(g.cancelFuncs))
	c.unlock()
	g.hedgeTimer = nil
	if hedgeDelay != policies.Never {
		g.hedgeTimer = time.After(hedgeDelay)
	}

	go func() {
		result := attemptResult[R]{index: index}
		defer func() {
			result.panicValue = recover()
			result.roundTripTime = c.now() - sendTime
			g.deliverResult(result, cancel)
		}()
		result.response, result.classification = g.exchange.Send(ctx, cancel, attempt)
	}()
}

// deliverResult passes result to runHedgeGroup, or frees the attempt if the group has already finished.
func (g *hedgeGroup[R]) deliverResult(result attemptResult[R], cancel context.CancelFunc) {
	select {
	case g.results <- result:
	case <-g.finished:
		if result.panicValue == nil {
			g.exchange.BufferAndClose(result.response)
		}
		cancel()
	}
}

// finishGroup records the result that ends the group. It cancels the other attempts if hedge.cancel is set,
// or if Configure has disabled hedging since the group started.
func (g *hedgeGroup[R]) finishGroup(result attemptResult[R]) {
	c := g.client
	c.lock()
	if result.classification.Outcome == policies.Succeeded {
		c.policy.ObserveWinnerRTT(result.roundTripTime)
	}
	cancelsLosers := c.settings.Hedge == nil || c.settings.Hedge.Cancel
	c.unlock()
	if !cancelsLosers {
		return
	}
	for i, cancel := range g.cancelFuncs {
		if i != result.index {
			cancel()
		}
	}
}
