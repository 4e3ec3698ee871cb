package policies

import (
	"math"
	"time"
)

// HasFreeWorker reports whether an attempt could start.
func (s *Server[T]) HasFreeWorker() bool { return s.busyWorkers < s.workers && !s.paused }

// BusyWorkers returns the number of workers in use.
func (s *Server[T]) BusyWorkers() int { return s.busyWorkers }

// WaitingCount returns the number of attempts that are queued or blocked.
func (s *Server[T]) WaitingCount() int { return s.queue.length + s.queue.blockedCount() }

// ResidentCount returns the number of attempts that use the task's memory: those in service or queued.
// Unlike [ServerLoad.InFlight], it excludes the blocked attempts.
func (s *Server[T]) ResidentCount() int { return s.busyWorkers - s.bypassWorkers + s.queue.length }

// MeanServiceTime returns the mean time for which recent attempts held a worker.
// Until one has finished, it returns the time that the first has taken so far.
func (s *Server[T]) MeanServiceTime(now time.Duration) time.Duration {
	if s.serviceTimeNs.sampleCount == 0 && s.busyWorkers > s.bypassWorkers {
		return now - s.firstStartTime
	}
	return clampDuration(s.serviceTimeNs.mean)
}

// QueueDelay estimates the time that it will take to dequeue every attempt that is waiting.
func (s *Server[T]) QueueDelay(now time.Duration) time.Duration {
	return clampDuration(float64(s.WaitingCount()) * s.dequeueIntervalNs(now))
}

func (s *Server[T]) dequeueIntervalNs(now time.Duration) float64 {
	return float64(s.MeanServiceTime(now)) / float64(max(1, s.workers))
}

func (s *Server[T]) currentLoad(now time.Duration) ServerLoad {
	return ServerLoad{
		Workers:           s.workers,
		BusyWorkers:       s.busyWorkers,
		WaitingCount:      s.WaitingCount(),
		InFlight:          s.ResidentCount() + s.queue.blockedCount(),
		DequeueIntervalNs: s.dequeueIntervalNs(now),
	}
}

// updateLoadSignals must be called before each change of the load, because the signals are averages over time.
// It is separate from advanceLoadSignals so that the test is inlined.
func (s *Server[T]) updateLoadSignals(now time.Duration) {
	if s.tracksLoad {
		s.advanceLoadSignals(now)
	}
}

func (s *Server[T]) advanceLoadSignals(now time.Duration) {
	load := s.currentLoad(now)
	if s.shedder != nil {
		s.shedder.signal.advance(now, load)
	}
	if s.degrader != nil {
		s.degrader.signal.advance(now, load)
	}
	if s.maxQueueDelay > 0 {
		lengthAtMaxDelay := math.Ceil(float64(s.maxQueueDelay) / load.DequeueIntervalNs)
		s.queue.limit = min(s.maxQueueLength, int(min(lengthAtMaxDelay, math.MaxInt32)))
		s.queue.admitBlocked(now)
	}
}
