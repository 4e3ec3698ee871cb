package policies

import "math"

// Vegas estimates the queue length from latency, and adjusts the limit to keep it at a few attempts.
const Vegas LimitKind = "vegas"

type vegasLimit struct{}

func (vegasLimit) Traits() Traits              { return Traits{} }
func (v vegasLimit) NewPolicy() LimitAlgorithm { return v }

func (vegasLimit) NextLimit(limit float64, stats WindowStats) float64 {
	step := 1.0 // max(1, floor(log10(limit))), with the same bits on every processor
	for power := 100.0; power <= limit; power *= 10 {
		step++
	}
	queueLength := math.Ceil(limit * (1 - stats.NoLoadLatencyNs/stats.LatencyNs))
	switch {
	case stats.Dropped:
		return limit - step
	case stats.IsAppLimited(limit):
		return limit
	case queueLength <= step:
		return limit + float64(6*step)
	case queueLength < 3*step:
		return limit + step
	case queueLength > 6*step:
		return limit - step
	}
	return limit
}
