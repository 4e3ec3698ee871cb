package live

import (
	"context"
	"sync"
	"time"

	"example.com/qsim/internal/ctxtime"
)

// maxCompensation bounds the oversleep that one sleep carries over. A longer one is caused by an overloaded host
// rather than by the timer, so it must appear in the sleepStats.
const maxCompensation = 2 * time.Millisecond

// compensatedSleeper sleeps for the work of a service's handlers. Timers on Linux fire up to a millisecond late,
// so it subtracts each oversleep from the next sleep, which keeps the mean correct. It is safe for concurrent use.
type compensatedSleeper struct {
	mutex sync.Mutex
	stats sleepStats
}

// sleepStats describes the sleeps that were not canceled.
type sleepStats struct {
	requestedTime, elapsedTime time.Duration
	// oversleep is the part of elapsedTime that later sleeps will compensate for.
	oversleep time.Duration
	// lateCount counts the sleeps that exceeded their requested time by more than lateThreshold.
	sleepCount, lateCount int
}

// sleep blocks for approximately duration. It returns false if ctx is done.
func (s *compensatedSleeper) sleep(ctx context.Context, duration time.Duration) (completed bool) {
	s.mutex.Lock()
	compensation := min(s.stats.oversleep, duration)
	s.stats.oversleep -= compensation
	s.mutex.Unlock()

	timerDuration := duration - compensation
	startTime := time.Now()
	completed = ctxtime.Sleep(ctx, timerDuration)
	elapsed := time.Since(startTime)

	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !completed {
		s.stats.oversleep += compensation
		return false
	}
	s.stats.oversleep += min(elapsed-timerDuration, maxCompensation)
	s.stats.requestedTime += duration
	s.stats.elapsedTime += elapsed
	s.stats.sleepCount++
	if elapsed > duration+lateThreshold {
		s.stats.lateCount++
	}
	return true
}

func (s *compensatedSleeper) readStats() sleepStats {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.stats
}
