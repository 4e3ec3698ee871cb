package policies

import (
	"math"
	"time"
)

// Never is the time of something that does not happen, such as the deadline of an attempt that has none.
const Never time.Duration = math.MaxInt64

// maxWait is about 36 years. Adding a wait of at most this length to the time cannot overflow.
const maxWait time.Duration = 1 << 60

// clampDuration converts nanoseconds to a Duration of at most maxWait. NaN converts to maxWait.
func clampDuration(nanoseconds float64) time.Duration {
	if nanoseconds < float64(maxWait) {
		return time.Duration(nanoseconds)
	}
	return maxWait
}

// addSaturating returns start + length, or Never if that would overflow.
func addSaturating(start, length time.Duration) time.Duration {
	return start + min(length, Never-start)
}
