package policies

import "math"

// AIMD increases the limit by 1 until attempts are dropped or slow, and then decreases it by a tenth.
const AIMD LimitKind = "aimd"

type aimdLimit struct{}

func (aimdLimit) Traits() Traits              { return Traits{} }
func (a aimdLimit) NewPolicy() LimitAlgorithm { return a }

func (aimdLimit) NextLimit(limit float64, stats WindowStats) float64 {
	switch {
	case stats.Dropped:
		return math.Floor(limit * 9 / 10)
	case stats.IsAppLimited(limit):
		return limit
	}
	return limit + 1
}
