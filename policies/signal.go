package policies

import (
	"slices"
	"time"
)

// SignalConfig defines the load signal: how a task measures its own load for shedding or degradation.
type SignalConfig struct {
	// FullDelay makes the signal the estimated queue delay divided by this value.
	// Zero makes it the worker utilization.
	FullDelay time.Duration `key:"full_delay" is:"positive"`
	// Window is the time constant of the signal's moving average. Nil means the time to dequeue 100 attempts,
	// so that random variation does not make a small worker pool look overloaded.
	Window *time.Duration `key:"window"`
	// Lag is the age of the signal when it is used.
	Lag time.Duration `key:"lag"`
}

const (
	defaultWindowAttempts = 100
	lagStepCount          = 64 // A lagged signal is sampled this many times per Lag.
)

// loadSignal is an exponential moving average of the load over time, optionally delayed.
type loadSignal struct {
	SignalConfig
	average    float64
	updateTime time.Duration
	started    bool

	history   []float64 // a ring buffer of the average at each step; nil if Lag is zero
	stepIndex int64     // of the latest entry of history, counted from time 0
}

func (s *loadSignal) configure(config SignalConfig) {
	s.SignalConfig = config
	if config.Lag == 0 {
		s.history = nil
	} else if s.history == nil {
		s.history = slices.Repeat([]float64{s.average}, lagStepCount+1)
	}
	s.stepIndex = int64(s.updateTime / s.stepLength())
}

func (s *loadSignal) stepLength() time.Duration { return max(1, s.Lag/lagStepCount) }

// advance accounts for a load that has been constant from the previous call until now.
func (s *loadSignal) advance(now time.Duration, load ServerLoad) {
	if !s.started {
		s.started = true
		s.updateTime = now
	}
	level := 1.0 // A task with no workers is fully utilized.
	if s.FullDelay > 0 {
		level = float64(load.WaitingCount) * load.DequeueIntervalNs / float64(s.FullDelay)
	} else if load.Workers > 0 {
		level = float64(load.BusyWorkers) / float64(load.Workers)
	}
	windowNs := defaultWindowAttempts * load.DequeueIntervalNs
	if s.Window != nil {
		windowNs = float64(*s.Window)
	}
	if s.history != nil {
		s.recordHistory(now, level, windowNs)
	}
	s.updateAverage(now, level, windowNs)
}

// recordHistory stores the average at each step up to now. It skips the steps that are older than Lag.
func (s *loadSignal) recordHistory(now time.Duration, level, windowNs float64) {
	stepLength := s.stepLength()
	currentStep := int64(now / stepLength)
	for s.stepIndex < currentStep {
		s.stepIndex = max(s.stepIndex+1, currentStep-lagStepCount)
		s.updateAverage(max(s.updateTime, time.Duration(s.stepIndex)*stepLength), level, windowNs)
		s.history[s.stepIndex%(lagStepCount+1)] = s.average
	}
}

func (s *loadSignal) updateAverage(now time.Duration, level, windowNs float64) {
	decay := 0.0
	if windowNs > 0 {
		// This approximates exp(-x), and unlike math.Exp has the same bits on every processor.
		x := float64(now-s.updateTime) / windowNs
		decay = 1 / (1 + float64(x*(1+float64(x*(0.5+x/6)))))
	}
	s.average = level + float64(decay*(s.average-level))
	s.updateTime = now
}

// value returns the average as it was Lag ago.
func (s *loadSignal) value() float64 {
	if s.history != nil {
		return s.history[(s.stepIndex+1)%(lagStepCount+1)]
	}
	return s.average
}
