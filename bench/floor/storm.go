package main

import "math/rand/v2"

const nanosPerSecond = 1e9

const (
	eventArrival  = iota
	eventWorkDone // The payload is the index of the attempt.
	eventTimeout  // The payload is the index of the attempt.
	eventRetry    // The payload is the number of the attempt to send, from 2.
)

// simulateStorm runs the workload of storm.toml.
func simulateStorm(random *rand.Rand) (attemptCount, successCount int) {
	var (
		// attemptNumbers is a ring of the admitted attempts. A number counts from 1, and is 0 once the attempt ends.
		attemptNumbers       [indexMask + 1]uint8
		queueTail, queueHead uint16
		busyWorkerCount      int
		nowNs                int64
	)
	wheel := &timingWheel{freeHead: 1}
	for index := range uint16(indexMask) {
		wheel.events[index].next = index + 1
	}
	scheduleEvent := func(delaySeconds float64, kind uint8, payload uint16) {
		wheel.push(nowNs+int64(delaySeconds*nanosPerSecond), kind, payload)
	}
	scheduleRetry := func(attemptNumber uint8) {
		if attemptNumber < 3 {
			scheduleEvent(random.Float64()*0.1*float64(attemptNumber), eventRetry, uint16(attemptNumber)+1)
		}
	}
	dispatchQueued := func() {
		if busyWorkerCount < 100 && queueHead != queueTail {
			scheduleEvent(random.ExpFloat64()*0.01, eventWorkDone, queueHead&indexMask)
			queueHead++
			busyWorkerCount++
		}
	}
	sendAttempt := func(attemptNumber uint8) {
		attemptCount++
		if queueTail-queueHead >= 5000 {
			scheduleRetry(attemptNumber)
			return
		}
		attemptNumbers[queueTail&indexMask] = attemptNumber
		scheduleEvent(0.25, eventTimeout, queueTail&indexMask)
		queueTail++
		dispatchQueued()
	}
	scheduleEvent(0, eventArrival, 0)
	for {
		current := wheel.pop()
		nowNs = current.timeNs
		if nowNs >= 60*nanosPerSecond {
			return attemptCount, successCount
		}
		attemptNumber := &attemptNumbers[current.payload&indexMask]
		switch current.kind {
		case eventArrival:
			sendAttempt(1)
			meanIntervalSeconds := 1 / 9000.0
			if 10*nanosPerSecond <= nowNs && nowNs < 15*nanosPerSecond {
				meanIntervalSeconds = 1 / 15000.0
			}
			scheduleEvent(random.ExpFloat64()*meanIntervalSeconds, eventArrival, 0)
		case eventWorkDone:
			if *attemptNumber != 0 {
				*attemptNumber = 0
				successCount++
			}
			busyWorkerCount--
			dispatchQueued()
		case eventTimeout:
			if *attemptNumber != 0 {
				scheduleRetry(*attemptNumber)
				*attemptNumber = 0
			}
		case eventRetry:
			sendAttempt(uint8(current.payload))
		}
	}
}
