package main

import "github.com/sarchlab/akita/v5/sim/timing"

const mm1RingSize = 4096

// mm1Model is the workload of mm1.toml, scaled to a mean service time of one second.
type mm1Model struct {
	arrivalTimes         [mm1RingSize]picoseconds
	queueHead, queueTail uint
	totalLatencySeconds  float64
}

// Handle implements timing.Handler.
func (m *mm1Model) Handle(fired timing.Event) {
	e := releaseEvent(fired)
	if e.kind == eventArrival {
		if m.queueHead == m.queueTail {
			scheduleEvent(e.time+sampleExponential(1), eventWorkDone, nil)
		}
		m.arrivalTimes[m.queueTail%mm1RingSize] = e.time
		m.queueTail++
		if m.queueTail < 1_000_000 {
			scheduleEvent(e.time+sampleExponential(0.9), eventArrival, nil)
		}
		return
	}
	m.totalLatencySeconds += float64(e.time-m.arrivalTimes[m.queueHead%mm1RingSize]) / picosPerSecond
	m.queueHead++
	if m.queueHead != m.queueTail {
		scheduleEvent(e.time+sampleExponential(1), eventWorkDone, nil)
	}
}
