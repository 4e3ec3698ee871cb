package policies

import "math"

// noLoadLatency estimates the mean latency with no queueing. The minimum observed latency is not a usable estimate:
// sampling noise or a service that has become slower makes it too low, and a service that was overloaded from
// the start makes it too high. So the limiter sometimes probes: it halves the limit and measures the latency.
type noLoadLatency struct {
	estimateNs float64
	latencyCV  float64 // a moving average of sampleWindow.latencyCV

	peakLimit        float64 // the highest limit that was fully used since the last probe
	windowsAtLimit   int     // since the last probe
	stableProbeCount int     // consecutive probes that left the estimate about unchanged

	probePhase         probePhase
	limitBeforeProbe   float64
	latencyBeforeProbe float64
}

const (
	minProbeInterval    = 8 // windows; each stable probe multiplies the interval by 4
	maxStableProbeCount = 3
	smoothingWindows    = 8 // the inverse of the smoothing factor of the moving averages
)

// probePhase counts down, one window per phase. Each change of the limit needs one window to take effect.
type probePhase uint8

const (
	notProbing probePhase = iota
	probeResuming
	probeMeasuring
	probeDraining
)

// estimateWithMargin allows for the sampling error in comparing one window's mean with the estimate.
func (n *noLoadLatency) estimateWithMargin() float64 {
	return n.estimateNs * (1 + float64(0.3*n.latencyCV))
}

// upperConfidenceBound returns a latency that the true mean of window is unlikely to exceed. It is higher while
// the number in flight grows, because the fast attempts then finish first and bias the mean low.
func (n *noLoadLatency) upperConfidenceBound(window *sampleWindow) float64 {
	growth := max(0, 1-float64(window.previousMaxInFlight)/float64(window.maxInFlight))
	return window.meanLatencyNs() * (1 + float64(n.latencyCV*(growth+2/math.Sqrt(window.responseCount))))
}

// update accounts for a window outside a probe.
func (n *noLoadLatency) update(window *sampleWindow, limit float64) {
	if window.hasExcessDrops() {
		return
	}
	if n.estimateNs == 0 {
		n.latencyCV = window.latencyCV()
		n.estimateNs = n.upperConfidenceBound(window)
	}
	n.latencyCV += float64((window.latencyCV() - n.latencyCV) / smoothingWindows)
	if stats := (WindowStats{MaxInFlight: window.maxInFlight}); stats.IsAppLimited(limit) {
		n.estimateNs += float64((window.meanLatencyNs() - n.estimateNs) / smoothingWindows)
	}
	n.estimateNs = min(n.estimateNs, n.upperConfidenceBound(window))
}

// shouldProbe must be called after each window that did not raise the limit, because it counts them.
// It returns true after enough windows at the limit, or once the limit has fallen to half of its peak.
func (n *noLoadLatency) shouldProbe(window *sampleWindow, limit float64) bool {
	if window.maxInFlight < int(limit) {
		return false
	}
	n.peakLimit = max(n.peakLimit, limit)
	if window.hasExcessDrops() {
		return false
	}
	n.windowsAtLimit++
	return n.windowsAtLimit >= minProbeInterval<<(2*n.stableProbeCount) || 2*limit <= n.peakLimit
}

func (n *noLoadLatency) isProbing() bool { return n.probePhase != notProbing }

// startProbe returns the limit to use during the probe.
func (n *noLoadLatency) startProbe(window *sampleWindow, limit float64) float64 {
	n.probePhase = probeDraining
	n.limitBeforeProbe = limit
	n.latencyBeforeProbe = window.meanLatencyNs()
	return math.Floor(limit / 2)
}

// continueProbe accounts for a window of a probe, and returns the limit for the next. Excess drops abort the probe.
func (n *noLoadLatency) continueProbe(window *sampleWindow, limit, latencyThresholdNs float64) float64 {
	n.probePhase--
	if window.hasExcessDrops() {
		n.probePhase = notProbing
	}
	if n.probePhase != probeResuming {
		return limit
	}
	n.applyMeasurement(window, latencyThresholdNs)
	return n.limitBeforeProbe
}

// applyMeasurement updates the estimate from the window that was measured at half of the limit.
func (n *noLoadLatency) applyMeasurement(window *sampleWindow, latencyThresholdNs float64) {
	previousNs, measuredNs := n.estimateNs, window.meanLatencyNs()
	switch {
	case measuredNs < 0.75*n.latencyBeforeProbe: // Halving the limit removed queueing.
		n.estimateNs = min(previousNs, n.upperConfidenceBound(window))
	case 2*n.limitBeforeProbe <= n.peakLimit || n.limitBeforeProbe < 2: // No decrease helped: it is the service time.
		n.estimateNs = measuredNs
	case measuredNs > 1.25*n.estimateWithMargin(): // It may be a queue that other callers sustain, so cap the increase.
		n.estimateNs = max(previousNs, min(measuredNs, latencyThresholdNs/2))
	}
	n.stableProbeCount = min(n.stableProbeCount+1, maxStableProbeCount)
	if math.Abs(n.estimateNs-previousNs) > previousNs/4 {
		n.stableProbeCount = 0
	}
	n.windowsAtLimit = 0
	n.peakLimit = 0
}
