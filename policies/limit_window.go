package policies

import "math"

// limitSample describes one attempt to a limiter.
type limitSample struct {
	latencyNs float64 // zero if the attempt got no response
	inFlight  int     // including this attempt
	dropped   bool
}

// sampleWindow aggregates the samples of about one round trip. If each sample were used alone,
// variation in the service time would look like queueing, and its tail like overload.
type sampleWindow struct {
	sampleCount, dropCount                      float64
	responseCount, latencySum, latencySquareSum float64

	maxInFlight, previousMaxInFlight int // in this window and the one before
}

const (
	minWindowSamples = 32  // unless a small limit would take over four round trips to send them
	maxDropRatio     = 0.1 // a window with more drops indicates overload
)

func (w *sampleWindow) add(sample limitSample) {
	w.sampleCount++
	w.maxInFlight = max(w.maxInFlight, sample.inFlight)
	if sample.dropped {
		w.dropCount++
	}
	if sample.latencyNs > 0 {
		w.responseCount++
		w.latencySum += sample.latencyNs
		w.latencySquareSum += float64(sample.latencyNs * sample.latencyNs)
	}
}

// isComplete reports whether the window has enough samples, or already has more drops than a full window may have.
func (w *sampleWindow) isComplete(limit float64) bool {
	size := max(float64(w.maxInFlight), min(minWindowSamples, 4*limit))
	return w.sampleCount >= size || w.dropCount > maxDropRatio*size
}

func (w *sampleWindow) hasExcessDrops() bool { return w.dropCount > maxDropRatio*w.sampleCount }

func (w *sampleWindow) meanLatencyNs() float64 { return w.latencySum / max(1, w.responseCount) }

// latencyCV returns the coefficient of variation of latency: its standard deviation divided by its mean.
func (w *sampleWindow) latencyCV() float64 {
	return math.Sqrt(max(0, w.responseCount*w.latencySquareSum/(w.latencySum*w.latencySum)-1))
}
