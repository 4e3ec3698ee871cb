package policies

import (
	"cmp"
	"math"
	"time"
)

// These bound a repeated step, as a fraction of the limit. A step takes effect one window late,
// so a larger one would overshoot by more than a timeout allows.
const (
	maxIncreaseRatio           = 0.5
	maxIncreaseRatioWhenQueued = 0.1
	maxDecreaseRatio           = 0.25
)

const (
	defaultInitialLimit = 20
	defaultMaxLatency   = 5 * time.Second // as in Netflix's AIMD
)

// limiter enforces a LimitConfig, in a Server or in a Caller.
type limiter struct {
	isAdaptive                bool
	limit, minLimit, maxLimit float64
	maxLatency                time.Duration // zero to derive it from deadlines

	window             sampleWindow
	noLoadLatency      noLoadLatency
	latencyThresholdNs ewma // maxLatency, or its default averaged over recent attempts
	lastStep           float64
	algorithm          policySlot[LimitAlgorithm]
}

func (l *limiter) configure(config LimitConfig) {
	if !l.algorithm.hasKindOf(config.Settings) {
		*l = limiter{isAdaptive: config.IsAdaptive(), limit: float64(cmp.Or(config.Initial, defaultInitialLimit))}
	}
	l.algorithm.reconfigure(config.Settings)
	if l.isAdaptive {
		l.minLimit = float64(config.Min)
		l.maxLimit = float64(cmp.Or(config.Max, math.MaxInt32))
	} else {
		l.minLimit = float64(config.Limit)
		l.maxLimit = float64(config.Limit)
	}
	l.maxLatency = config.MaxLatency
	l.setLimit(l.limit)
}

func (l *limiter) setLimit(limit float64) { l.limit = min(max(limit, l.minLimit), l.maxLimit) }

func (l *limiter) hasCapacity(inFlight int) bool { return inFlight < int(l.limit) }

func (l *limiter) Admit(now time.Duration, arrival Arrival, load ServerLoad, _ Random) bool {
	l.observeDeadline(now, arrival.Deadline)
	return l.hasCapacity(load.InFlight)
}

// observeDeadline updates the latency threshold for an attempt that starts at now.
func (l *limiter) observeDeadline(now, deadline time.Duration) {
	if l.isAdaptive {
		l.latencyThresholdNs.observe(float64(cmp.Or(l.maxLatency, min((deadline-now)/4, defaultMaxLatency))))
	}
}

func (l *limiter) observe(sample limitSample) {
	if l.isAdaptive {
		l.addSample(sample)
	}
}

func (l *limiter) addSample(sample limitSample) {
	l.window.add(sample)
	if l.window.isComplete(l.limit) {
		l.updateLimit()
		l.window = sampleWindow{previousMaxInFlight: l.window.maxInFlight}
	}
}

// updateLimit runs the algorithm on the window that has just ended, unless a probe of the no-load latency is running.
func (l *limiter) updateLimit() {
	noLoad := &l.noLoadLatency
	if noLoad.isProbing() {
		l.setLimit(noLoad.continueProbe(&l.window, l.limit, l.latencyThresholdNs.mean))
		return
	}
	noLoad.update(&l.window, l.limit)
	stats := WindowStats{
		LatencyNs:       l.window.meanLatencyNs(),
		NoLoadLatencyNs: noLoad.estimateWithMargin(),
		MaxInFlight:     l.window.maxInFlight,
	}
	// High latency counts as a drop because it comes earlier: by the time attempts time out, the whole queue is late.
	isSlow := stats.LatencyNs > max(l.latencyThresholdNs.mean, 2*noLoad.estimateNs)
	stats.Dropped = l.window.hasExcessDrops() || isSlow

	previousLimit := l.limit
	if nextLimit := l.algorithm.policy.NextLimit(l.limit, stats); !math.IsNaN(nextLimit) {
		l.applyStep(nextLimit-l.limit, stats)
	}
	if l.limit <= previousLimit && l.limit < l.maxLimit && noLoad.shouldProbe(&l.window, previousLimit) {
		l.setLimit(noLoad.startProbe(&l.window, l.limit))
	}
}

// applyStep doubles the previous step while the algorithm keeps moving in one direction. Netflix's steps are sized
// for one update per attempt; at one update per window they would take minutes to fill a large worker pool.
func (l *limiter) applyStep(step float64, stats WindowStats) {
	// Queueing has begun once latency is 1% over the midpoint of the estimates with and without a margin.
	isQueueing := stats.LatencyNs > (stats.NoLoadLatencyNs+l.noLoadLatency.estimateNs)*0.505
	maxRatio := maxDecreaseRatio
	switch {
	case step > 0 && isQueueing:
		maxRatio = maxIncreaseRatioWhenQueued
	case step > 0:
		maxRatio = maxIncreaseRatio
	case !stats.Dropped: // Remove at most half of the queue.
		maxRatio = min(maxRatio, (1-stats.NoLoadLatencyNs/stats.LatencyNs)/2)
	}
	if step*l.lastStep > 0 {
		doubledStep := min(2*math.Abs(l.lastStep), maxRatio*l.limit)
		step = math.Copysign(max(math.Abs(step), doubledStep), step)
	}
	l.lastStep = step
	l.setLimit(l.limit + step)
}
