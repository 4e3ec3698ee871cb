package sim

import "time"

// MaxDuration is the longest delay, about 36 years. Samples saturate at MaxDuration, so adding one to the current
// time never overflows.
const MaxDuration time.Duration = 1 << 60

// DurationFromNanos rounds ns, which must not be negative, to the nearest nanosecond.
// It returns MaxDuration if ns is larger than that, or is NaN.
func DurationFromNanos(ns float64) time.Duration {
	if ns < float64(MaxDuration) {
		// After inlining, the float64 conversion stops a product in the caller from fusing with this sum.
		return time.Duration(float64(ns) + 0.5)
	}
	return MaxDuration
}
