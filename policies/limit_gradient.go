package policies

// Gradient decreases the limit as latency exceeds 1.5 times the no-load latency.
const Gradient LimitKind = "gradient"

// gradientLimit is the update of Netflix's Gradient2, with two changes. The original compares latency with its
// long-run average and ignores drops, so under a lasting overload its limit increases without bound.
type gradientLimit struct{}

func (gradientLimit) Traits() Traits              { return Traits{} }
func (g gradientLimit) NewPolicy() LimitAlgorithm { return g }

func (gradientLimit) NextLimit(limit float64, stats WindowStats) float64 {
	const (
		latencyTolerance = 1.5
		minGradient      = 0.5
		queueAllowance   = 4
		smoothing        = 0.2
	)
	var targetLimit float64
	switch {
	case stats.Dropped:
		targetLimit = float64(minGradient * limit)
	case stats.IsAppLimited(limit):
		return limit
	default:
		gradient := min(max(latencyTolerance*stats.NoLoadLatencyNs/stats.LatencyNs, minGradient), 1)
		targetLimit = float64(gradient*limit) + queueAllowance
	}
	return limit + float64(smoothing*(targetLimit-limit))
}
