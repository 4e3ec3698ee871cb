package policies

import (
	"cmp"
	"time"
)

// CrashLoopConfig delays the restart of a task that crashes repeatedly, as Kubernetes does. The first restart
// has no delay, the second is delayed by Initial, and each later one by twice the previous delay.
type CrashLoopConfig struct {
	Initial time.Duration `key:"initial" is:"positive,short" default:"10s"`
	// Max caps the delay. Zero means 30 times Initial.
	Max time.Duration `key:"max" is:"positive"`
	// Reset is the uptime after which a crash counts as the first again. Zero means twice Max.
	Reset time.Duration `key:"reset" is:"positive"`
}

// CrashLoop is the restart backoff of one task. The zero value is a task that has never crashed.
type CrashLoop struct{ nextDelay time.Duration }

// Delay records a crash after uptime, and returns the delay before the restart.
func (l *CrashLoop) Delay(config CrashLoopConfig, uptime time.Duration) (delay time.Duration) {
	maxDelay := cmp.Or(config.Max, clampDuration(30*float64(config.Initial)))
	if uptime < cmp.Or(config.Reset, 2*maxDelay) {
		delay = l.nextDelay
	}
	l.nextDelay = min(maxDelay, max(config.Initial, 2*delay))
	return delay
}
